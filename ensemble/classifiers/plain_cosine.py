"""Swarthmore's cosine-based clustering."""

from ensemble.classifiers.cosine import Cosine


class PlainCosine(Cosine):
    """The nearest centroid over binary features, with no weights."""

    name = "plain_cosine"
    label = "Plain cosine"
    position = 70
    defaults = {"decay": 0.0, "idf": 0.0, "sharpness": 30.0}
