"""The instances' fields, as arrays over a corpus's rows."""

import numpy as np

from corpora.fields import Choice, choose, groups, values_by_field
from corpora.models import Corpus, FieldValue
from ensemble.predictions import arrays, cache
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.blocks import Keys


def matching(corpus: Corpus, written: str) -> Mask:
    """The rows that a filter such as `genre=news` keeps, or several joined."""
    return np.asarray(np.all([_matching(corpus, choice) for choice in choose(corpus, written).parts], axis=0))


def group_of(corpus: Corpus, by: str) -> Keys:
    """For each row, its place among the grouping's `groups`."""
    return np.asarray(np.argmax([matching(corpus, written) for written in groups(corpus, by)], axis=0))


def in_groups(corpus: Corpus, rows: Keys, by: str) -> Keys:
    """The rows a group at a time, and within each as they were. With no grouping, just as they were."""
    return rows[np.argsort(group_of(corpus, by)[rows], kind="stable")] if by else rows


def _matching(corpus: Corpus, choice: Choice) -> Mask:
    places = {value: place for place, value in enumerate(values_by_field(corpus)[choice.name])}

    def load() -> Keys:
        rows = arrays.rows_of(corpus)
        stored = FieldValue.objects.filter(instance__lexelt__corpus=corpus, name=choice.name)
        values = dict(stored.values_list("instance", "value"))
        return np.array([places.get(values.get(key, ""), NONE) for key in rows.instances.tolist()], np.int64)

    place_of = cache.get_or_compute(("field", arrays.identity(corpus), choice.name), load)
    return np.isin(place_of, [places.get(value, NONE) for value in choice.values])
