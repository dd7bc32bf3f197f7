"""What the learner is told about one word."""

from dataclasses import dataclass

from corpora.text.context import Context


@dataclass(frozen=True)
class Word:
    name: str
    lemma: str
    pos: str
    """n, v, a or r; empty when the file doesn't say."""
    language: str
    """An ISO 639 code; `und` if unknown."""
    ids: tuple[str, ...]
    """Unique within the word and stable between runs: the folds are drawn from them."""
    contexts: tuple[Context, ...]
    gold: tuple[tuple[str, ...], ...]
    """The senses of each training instance. Empty for every other instance, so no test key reaches the learner."""
    inventory: tuple[str, ...] = ()
    """Senses known from an inventory file."""

    @property
    def senses(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.inventory).union(*self.gold)))
