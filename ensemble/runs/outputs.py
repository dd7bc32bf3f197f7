"""The files in which a run keeps its members' answers and models: one for each batch of words."""

from collections.abc import Collection, Iterable, Iterator, Mapping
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


def read(words: Iterable[TrainedWord], same_code: bool = False) -> Iterator[tuple[TrainedWord, bytes]]:
    """Each word with its output. Words in the corpus's order need each file only once.

    `same_code` leaves out those that another version of the learner made.
    """
    for path, batch in groupby(words, key=lambda word: word.path):
        header, arrays = unpack_flat(files.load(path))
        if not same_code or header["code"] == code_digest():
            yield from ((word, arrays[str(word.lexelt_id)].tobytes()) for word in batch)


def with_models(run: Run, lexelts: Collection[int]) -> dict[int, WordOutput]:
    """By lexelt, the outputs whose models this version of the learner can take up."""
    words = run.words.exclude(fingerprint="").filter(lexelt__in=lexelts).only("run", "lexelt", "path")
    return {word.lexelt_id: WordOutput.from_bytes(output) for word, output in read(words, same_code=True)}
