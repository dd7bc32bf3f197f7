"""Run an encoder with PyTorch: on a GPU, or one that is not of the BERT family. Needs the extra `neural`."""

import threading
from collections.abc import Iterator, Sequence

import torch
import transformers

from corpora.text.arrays import Floats
from ensemble.encoders import EncoderError
from ensemble.encoders.backend import layers_read, states_by_length
from ensemble.encoders.models import ModelFiles

PIECES_A_BATCH = 512


def has_gpu() -> bool:
    return bool(torch.accelerator.is_available())


class TorchBackend:
    def __init__(self, files: ModelFiles) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        safely = {"local_files_only": True, "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(files.folder, **safely)
        self._layers = layers_read(config.num_hidden_layers)
        config.num_hidden_layers = self._layers[-1]
        model, report = transformers.AutoModel.from_pretrained(
            files.folder, config=config, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **safely
        )
        # Transformers would fill these with random numbers. The pooler's output is not read.
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler")):
            raise EncoderError(f"The encoder “{files.name}” lacks some of its weights, such as {missing[0]}.")
        self._device = torch.accelerator.current_accelerator() if has_gpu() else "cpu"
        self._model = model.to(self._device).eval()
        self._lock = threading.Lock()

    def states(self, texts: Sequence[list[int]]) -> Iterator[tuple[int, Floats]]:
        return states_by_length(texts, self._run, PIECES_A_BATCH)

    def _run(self, texts: list[list[int]]) -> Floats:
        """(texts, layers, pieces, d)"""
        with self._lock, torch.inference_mode():
            ids = torch.tensor(texts, device=self._device)
            hidden = self._model(input_ids=ids, output_hidden_states=True).hidden_states
            states: Floats = torch.stack([hidden[layer] for layer in self._layers], dim=1).cpu().numpy()
        return states
