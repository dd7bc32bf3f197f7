"""One file a classifier."""

from ensemble.classifiers.base import Classifier
from ensemble.discovery import discover

CLASSIFIERS: dict[str, type[Classifier]] = discover(__name__, Classifier)
