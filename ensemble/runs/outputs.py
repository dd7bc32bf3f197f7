"""The files in which a run keeps its members' answers and models: one for each batch of words."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import numpy as np

from corpora import files
from corpora.text.arrays import pack_flat, unpack_flat
from ensemble.learning.fingerprint import code_digest
from ensemble.learning.output import WordOutput
from ensemble.models import Run, TrainedWord


def save(run: Run, outputs: Mapping[int, bytes]) -> str:
    """Keep some words' outputs, given by lexelt, and return the path of their file."""
    arrays = {str(lexelt): np.frombuffer(output, np.uint8) for lexelt, output in outputs.items()}
    return files.save(f"{run.folder}/words-{min(outputs)}", pack_flat({"code": code_digest()}, arrays))


def read(words: Iterable[TrainedWord]) -> Iterator[tuple[TrainedWord, bytes]]:
    """Each word with its output. Words in the corpus's order need each file only once."""
    for path, batch in groupby(words, key=lambda word: word.path):
        _, arrays = unpack_flat(files.load(path))
        for word in batch:
            yield word, arrays[str(word.lexelt_id)].tobytes()


def with_models(run: Run, lexelt: int) -> WordOutput | None:
    """The word's output, unless another version of the learner made it, whose models this one may misread."""
    word = run.words.exclude(fingerprint="").filter(lexelt=lexelt).only("run", "path").first()
    if word is None:
        return None
    header, arrays = unpack_flat(files.load(word.path))
    return WordOutput.from_bytes(arrays[str(lexelt)].tobytes()) if header["code"] == code_digest() else None
