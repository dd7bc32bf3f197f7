"""The answers behind a study's figures. Each figure is a variant of the run, named by its study and place: `levels:3`.

A study has up to a hundred of them, so only the chosen senses are kept, in one file.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from corpora import files
from corpora.text.arrays import Ints, pack, unpack
from ensemble.models import Run, Study, System
from ensemble.predictions import arrays, cache
from ensemble.predictions.arrays import NONE, Column
from ensemble.predictions.blocks import Keys


def variant_name(study: Study, place: int) -> str:
    return f"{study.kind}:{place}"


def to_bytes(words: Sequence[tuple[Keys, Keys]], answers: Iterable[Ints]) -> bytes:
    """From each word's instances and senses, and each figure's answers as columns of those senses."""
    instances, senses = zip(*words, strict=True)
    first_sense = np.cumsum([0, *map(len, senses[:-1])]).repeat([*map(len, instances)])
    keys = {"instances": np.concatenate(instances), "senses": np.concatenate(senses), "first_sense": first_sense}
    return pack({}, keys | {"best": np.array(list(answers))})


def find(run: Run, name: str) -> tuple[System, Column] | None:
    """The variant with this name, as a system with its answers.

    The system is never saved: it has no distributions, and so no place in exports or combiners.
    """
    study = run.studies.filter(kind=name.partition(":")[0], result__isnull=False).first()
    if study is None:
        return None
    for place, figure in enumerate(study.result or []):
        if name == variant_name(study, place):
            # Keys below zero are no stored system's, and differ among a run's studies.
            key, label = -(study.pk << 16 | place), f"{figure['row']} ({figure['column']})"
            return System(pk=key, run=run, name=name, label=label, has_distribution=False), _column(study, place)
    return None


def _column(study: Study, place: int) -> Column:
    def load() -> Column:
        _, stored = unpack(files.load(study.answers_path))
        corpus_rows, answered = arrays.rows_of(study.run.corpus), stored["best"][place] != NONE
        rows, size = corpus_rows.of(stored["instances"][answered]), len(corpus_rows.instances)
        senses, best = stored["senses"][(stored["first_sense"] + stored["best"][place])[answered]], np.full(size, NONE)
        best[rows] = senses
        return Column(best, np.full(size, np.nan), np.zeros(size), rows, senses, np.ones(len(rows)))

    return cache.get_or_compute(("variant", arrays.identity(study.run.corpus), study.answers_path, place), load)
