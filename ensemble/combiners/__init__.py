"""One file a family of combiners."""

from ensemble.combiners.base import Combiner
from ensemble.discovery import discover

COMBINERS: dict[str, Combiner] = {name: kind() for name, kind in discover(__name__, Combiner).items()}
