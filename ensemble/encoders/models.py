"""Find an encoder's files, in a local folder or on the Hugging Face hub.

Only a configuration, a tokeniser and ONNX or safetensors weights are ever fetched or read: no code and no pickle.
"""

import hashlib
import io
import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ensemble.encoders import INSTALL_NEURAL, EncoderError, has_neural_extra
from ensemble.encoders.families import architecture_of

CONFIG, TOKENISER, SAFETENSORS = "config.json", "tokenizer.json", "model.safetensors"
ONNX = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""In order of preference."""
LAUNCH_SECONDS, DOWNLOAD_SECONDS = 4, 60
"""How long the hub has to answer. Someone is waiting for a launch, but not for a job."""


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    weights: str

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / CONFIG).read_bytes()))
        except (OSError, TypeError, ValueError) as error:
            raise EncoderError(f"The {CONFIG} of the encoder “{self.name}” can't be read.") from error

    @property
    def weight_files(self) -> list[Path]:
        return [self.folder / self.weights]

    @cached_property
    def identity(self) -> str:
        """Differs whenever the weights may: a hub model's folder is named after its commit."""
        if not is_folder(self.name):
            return f"{self.name} {self.folder.name} {self.weights}"
        stats = [(self.folder / file).stat() for file in (CONFIG, TOKENISER, self.weights)]
        return hashlib.sha256(repr([(stat.st_size, stat.st_mtime_ns) for stat in stats]).encode()).hexdigest()


def why_unavailable(name: str) -> str:
    """Empty if the encoder is on disk or can be downloaded; otherwise the reason, for the user."""
    try:
        if files := _on_disk(name):
            _check_architecture(files)
        else:
            _ask_hub(name, LAUNCH_SECONDS)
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
        from huggingface_hub import hf_hub_download

        weights = _ask_hub(name, DOWNLOAD_SECONDS)
        try:
            # The weights come last, so that a model with weights on disk is whole.
            for file in (CONFIG, TOKENISER):
                hf_hub_download(name, file, etag_timeout=DOWNLOAD_SECONDS, tqdm_class=_reporter(lambda _: None))
            hf_hub_download(name, weights, etag_timeout=DOWNLOAD_SECONDS, tqdm_class=_reporter(progress))
        except OSError as error:
            raise EncoderError(f"The download of the encoder “{name}” failed: {error}") from error
    progress(1.0)


def locate(name: str) -> ModelFiles:
    """The encoder's files, downloaded if need be, as on a worker whose machine has not seen it yet."""
    if not (files := _on_disk(name)):
        download(name, lambda _: None)
        files = _on_disk(name)
    if not files:
        raise EncoderError(f"The encoder “{name}” changed while it was being downloaded. Try again.")
    _check_architecture(files)
    return files


def is_folder(name: str) -> bool:
    try:
        return bool(name) and Path(name).expanduser().is_dir()
    except (OSError, RuntimeError):
        return False


def _on_disk(name: str) -> ModelFiles | None:
    """Raises only for a folder that won't do, or for a name that is neither a folder's nor a model's."""
    if is_folder(name):
        folder = Path(name).expanduser()
        return ModelFiles(name, folder, _choose_weights(name, _present(folder)))
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, CONFIG)
    except ValueError as error:
        raise EncoderError(f"“{name}” is neither a folder nor the name of a Hugging Face model.") from error
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    try:
        return ModelFiles(name, folder, _choose_weights(name, _present(folder)))
    except EncoderError:
        return None


def _present(folder: Path) -> list[str]:
    return [file for file in (CONFIG, TOKENISER, SAFETENSORS, *ONNX) if (folder / file).is_file()]


def _ask_hub(name: str, seconds: int) -> str:
    """The file of weights to fetch."""
    from huggingface_hub import model_info
    from huggingface_hub.errors import HfHubHTTPError

    try:
        listed = model_info(name, timeout=seconds).siblings or []
    except HfHubHTTPError as error:
        raise EncoderError(
            f"The encoder “{name}” is not on disk, and Hugging Face did not offer it "
            f"(HTTP {error.response.status_code}). Check the name."
        ) from error
    except Exception as error:  # the hub's versions use different HTTP clients, whose errors share no other base
        raise EncoderError(f"The encoder “{name}” is not on disk, and Hugging Face can't be reached.") from error
    return _choose_weights(name, [file.rfilename for file in listed])


def _choose_weights(name: str, files: Collection[str]) -> str:
    for needed in (CONFIG, TOKENISER):
        if needed not in files:
            raise EncoderError(f"The encoder “{name}” has no {needed}.")
    if SAFETENSORS in files and has_neural_extra():
        return SAFETENSORS
    if onnx := next((file for file in ONNX if file in files), ""):
        return onnx
    if SAFETENSORS in files:
        return SAFETENSORS
    raise EncoderError(f"The encoder “{name}” has neither {SAFETENSORS} nor an ONNX file. Pickles are never loaded.")


def _check_architecture(files: ModelFiles) -> None:
    if files.config.get("is_encoder_decoder"):
        raise EncoderError(f"“{files.name}” is a sequence-to-sequence model. Choose an encoder, such as a BERT.")
    if files.weights == SAFETENSORS and "auto_map" in files.config:
        raise EncoderError(f"The encoder “{files.name}” comes with code of its own, which is never run.")
    if files.weights == SAFETENSORS and not architecture_of(files.config) and not has_neural_extra():
        raise EncoderError(f"The encoder “{files.name}” needs PyTorch, from the optional extra. {INSTALL_NEURAL}")


def _reporter(progress: Callable[[float], None]) -> Any:
    """A progress bar for the hub's client that draws nothing, and reports instead."""
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, total: float | None = None, initial: float = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            before, self.n = self.n, self.n + (n or 0)
            if self.total and 100 * self.n // self.total > 100 * before // self.total:
                progress(min(1.0, self.n / self.total))

    return Reporter
