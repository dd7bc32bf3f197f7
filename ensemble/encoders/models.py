"""Find an encoder's files, in a local folder or on the Hugging Face hub.

Only a configuration, a tokeniser and ONNX or safetensors weights are ever fetched or read: no code and no pickle.
"""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ensemble.encoders import INSTALL_NEURAL, EncoderError, has_neural_extra, hub
from ensemble.encoders.families import architecture_of

CONFIG, TOKENISER = "config.json", "tokenizer.json"
SAFETENSORS, SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
ONNX = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_WEIGHTS = (SAFETENSORS, SHARD_INDEX, *ONNX)
"""In order of preference."""
_SHARD = re.compile(r"\w[\w.-]*\.safetensors")


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    weights: str

    @cached_property
    def config(self) -> dict[str, Any]:
        return _read_json(self.name, self.folder / CONFIG)

    @cached_property
    def weight_files(self) -> list[Path]:
        """The one file, or the shards that the index lists."""
        if self.weights != SHARD_INDEX:
            return [self.folder / self.weights]
        places = _read_json(self.name, self.folder / SHARD_INDEX).get("weight_map")
        shards = sorted(set(map(str, places.values()))) if isinstance(places, dict) else []
        if not shards or not all(map(_SHARD.fullmatch, shards)):
            raise EncoderError(f"The {SHARD_INDEX} of the encoder “{self.name}” must list safetensors beside it.")
        return [self.folder / shard for shard in shards]

    @cached_property
    def identity(self) -> str:
        """Differs whenever the weights may: a hub model's folder is named after its commit."""
        if not is_folder(self.name):
            return f"{self.name} {self.folder.name} {self.weights}"
        stats = [file.stat() for file in self._all_files()]
        return hashlib.sha256(repr([(stat.st_size, stat.st_mtime_ns) for stat in stats]).encode()).hexdigest()

    def equivalents(self) -> list["ModelFiles"]:
        """The files of this very model that a run may have recorded: these, its ONNX export, or another commit's."""
        exports = ONNX if architecture_of(self.config) else ()
        if is_folder(self.name):
            return [self, *(replace(self, weights=file) for file in exports if (self.folder / file).is_file())]
        # The hub's cache links the equal files of several commits to one.
        contents = [file.resolve() for file in self._all_files()]
        commits = [
            folder
            for folder in self.folder.parent.iterdir()
            if [(folder / file.relative_to(self.folder)).resolve() for file in self._all_files()] == contents
        ]
        return [replace(self, folder=folder, weights=file) for folder in commits for file in (self.weights, *exports)]

    def _all_files(self) -> list[Path]:
        return [self.folder / CONFIG, self.folder / TOKENISER, *self.weight_files]


def why_unavailable(name: str) -> str:
    """Empty if the encoder is on disk or can be downloaded; otherwise the reason, for the user."""
    try:
        if not _on_disk(name):
            listing = hub.list_model(name, hub.LAUNCH_SECONDS)
            # If the hub doesn't tell the architecture, the download checks it before it fetches any weights.
            _choose_weights(name, listing.files, {"model_type": "bert"} | listing.config)
    except EncoderError as error:
        return str(error)
    return ""


def is_local(name: str) -> bool:
    """Whether it can be loaded with no download."""
    try:
        return _on_disk(name) is not None
    except EncoderError:
        return False


def download(name: str, progress: Callable[[float], None]) -> None:
    """Fetch the encoder unless it is on disk. `progress` is told the share done, from 0 to 1."""
    if not _on_disk(name):
        offered = hub.list_model(name, hub.DOWNLOAD_SECONDS).files
        _require_companions(name, offered)
        config = hub.fetch(name, CONFIG)
        files = ModelFiles(name, config.parent, _choose_weights(name, offered, _read_json(name, config)))
        # The rest come from the same commit, even if the model is updated meanwhile.
        commit = files.folder.name
        hub.fetch(name, TOKENISER, commit)
        if files.weights == SHARD_INDEX:
            hub.fetch(name, SHARD_INDEX, commit)

        def report(files_done: int, share: float) -> None:
            progress((files_done + share) / len(files.weight_files))

        for number, file in enumerate(files.weight_files):
            hub.fetch(name, file.relative_to(files.folder).as_posix(), commit, partial(report, number))
    progress(1.0)


def locate(name: str) -> ModelFiles:
    """The encoder's files, downloaded if need be, as on a worker whose machine has not seen it yet."""
    if not (files := _on_disk(name)):
        download(name, lambda _: None)
        files = _on_disk(name)
    if not files:
        raise EncoderError(f"The encoder “{name}” changed while it was being downloaded. Try again.")
    return files


def is_folder(name: str) -> bool:
    try:
        return bool(name) and Path(name).expanduser().is_dir()
    except (OSError, RuntimeError):
        return False


def _on_disk(name: str) -> ModelFiles | None:
    """Raises only for a folder that won't do, or for a name that is neither a folder's nor a model's."""
    if is_folder(name):
        return _in_folder(name, Path(name).expanduser())
    config = hub.cached_file(name, CONFIG)
    try:
        return _in_folder(name, config.parent) if config else None
    except EncoderError:  # the hub may have what is missing
        return None


def _in_folder(name: str, folder: Path) -> ModelFiles:
    present = [file for file in (CONFIG, TOKENISER, *_WEIGHTS) if (folder / file).is_file()]
    _require_companions(name, present)
    files = ModelFiles(name, folder, _choose_weights(name, present, _read_json(name, folder / CONFIG)))
    if missing := [file for file in files.weight_files if not file.is_file()]:
        raise EncoderError(f"The encoder “{name}” has no {missing[0].name}, which its {SHARD_INDEX} lists.")
    return files


def _require_companions(name: str, files: Collection[str]) -> None:
    for needed in (CONFIG, TOKENISER):
        if needed not in files:
            raise EncoderError(f"The encoder “{name}” has no {needed}.")


def _choose_weights(name: str, files: Collection[str], config: Mapping[str, Any]) -> str:
    """The best of the model's files of weights that can be run here."""
    _require_companions(name, files)
    if config.get("is_encoder_decoder"):
        raise EncoderError(f"“{name}” is a sequence-to-sequence model. Choose an encoder, such as a BERT.")
    offered = [file for file in _WEIGHTS if file in files]
    if not offered:
        raise EncoderError(
            f"The encoder “{name}” has neither {SAFETENSORS} nor an ONNX file. Pickles are never loaded."
        )
    has_own_code = "auto_map" in config
    if not has_own_code and (architecture_of(config) or has_neural_extra()):
        return offered[0]
    if exports := [file for file in offered if file in ONNX]:
        return exports[0]
    if has_own_code:
        raise EncoderError(f"The encoder “{name}” comes with code of its own, which is never run.")
    raise EncoderError(f"The encoder “{name}” is not of the BERT family, so it needs PyTorch. {INSTALL_NEURAL}")


def _read_json(name: str, file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, TypeError, ValueError) as error:
        raise EncoderError(f"The {file.name} of the encoder “{name}” can't be read.") from error
