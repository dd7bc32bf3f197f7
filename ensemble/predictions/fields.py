"""The instances' fields, as arrays over a corpus's rows."""

import numpy as np

from corpora.fields import choose, values_by_field
from corpora.models import Corpus, FieldValue
from ensemble.predictions import arrays, cache
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.blocks import Keys


def matching(corpus: Corpus, written: str) -> Mask:
    """The rows that a filter such as `genre=news` keeps."""
    choice = choose(corpus, written)
    places = {value: place for place, value in enumerate(values_by_field(corpus)[choice.name])}

    def load() -> Keys:
        rows = arrays.rows_of(corpus)
        stored = FieldValue.objects.filter(instance__lexelt__corpus=corpus, name=choice.name)
        values = dict(stored.values_list("instance", "value"))
        return np.array([places.get(values.get(key, ""), NONE) for key in rows.instances.tolist()], np.int64)

    place_of = cache.get_or_compute(("field", arrays.identity(corpus), choice.name), load)
    return np.isin(place_of, [places.get(value, NONE) for value in choice.values])
