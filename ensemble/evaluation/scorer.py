"""The official SENSEVAL scoring rules. No NumPy here, so that scoring a file starts at once."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from corpora.formats.answers import Matcher
from corpora.formats.parts.names import key_spelling
from corpora.formats.records import AnswerLine, SenseMap

GRAINS = ("fine", "mixed", "coarse")


@dataclass(frozen=True)
class Score:
    """The credit earned and the weight attempted on `total` instances. A ratio over nothing is 0."""

    correct: float
    attempted: float
    total: int

    @property
    def precision(self) -> float:
        return _ratio(self.correct, self.attempted)

    @property
    def recall(self) -> float:
        """At fine grain, what papers call accuracy."""
        return _ratio(self.correct, self.total)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.correct, self.attempted + self.total)

    @property
    def coverage(self) -> float:
        return _ratio(self.attempted, self.total)

    def as_dict(self) -> dict[str, float]:
        return vars(self) | {name: getattr(self, name) for name in ("precision", "recall", "f1", "coverage")}


def score_answers(
    answers: Iterable[AnswerLine], key: Iterable[AnswerLine], grain: str = "fine", sense_map: SenseMap | None = None
) -> Score:
    """Score a file's lines. The first line for an instance counts, and instances not in the key are ignored.

    The readers have already joined an all-words instance's lines into one.
    """
    _check_grain(grain)
    if grain != "fine" and sense_map is None:
        raise ValueError(f"A {grain}-grained score needs a sense map.")
    gold: dict[tuple[str, str], tuple[str, ...]] = {}
    for line in key:
        gold.setdefault((line.lexelt, line.instance), line.senses)
    # Official scores give nothing for an id whose accents differ from the key's.
    matcher = Matcher(((*instance, instance) for instance in gold), exact_ids=True)
    scores: dict[tuple[str, str], Score] = {}
    for line in answers:
        instance = matcher.find(line.lexelt, line.instance)
        if instance is not None and instance not in scores:
            scores[instance] = score_instance(line.senses, line.weights, gold[instance], grain, sense_map)
    return Score(
        correct=math.fsum(score.correct for score in scores.values()),
        attempted=math.fsum(score.attempted for score in scores.values()),
        total=len(gold),
    )


def score_instance(
    senses: Sequence[str],
    weights: Sequence[float] | None,
    gold: Collection[str],
    grain: str = "fine",
    sense_map: SenseMap | None = None,
) -> Score:
    """One instance earns the sum of weight x credit over its answers, at most 1."""
    scaled = answer_weights(senses, weights)
    earned = math.fsum(
        weight * credit(sense, gold, grain, sense_map) for sense, weight in zip(senses, scaled, strict=True)
    )
    return Score(min(earned, 1.0), min(math.fsum(scaled), 1.0), 1)


def answer_weights(senses: Sequence[str], weights: Sequence[float] | None) -> list[float]:
    """Equal shares where there are no weights. Weights are scaled down to add up to 1, never up."""
    if weights is None:
        return [1 / len(senses) for _ in senses]
    # Dividing by the largest first keeps a sum of unnormalised likelihoods from overflowing.
    largest = max([1.0, *weights])
    shares = [weight / largest for weight in weights]
    total = max(1.0, math.fsum(shares))
    return [share / total for share in shares]


def credit(answer: str, gold: Collection[str], grain: str = "fine", sense_map: SenseMap | None = None) -> float:
    """What one sense earns, from 0 to 1. With no sense map, every grain is the fine one."""
    _check_grain(grain)
    answer, gold = key_spelling(answer), {key_spelling(sense) for sense in gold}
    if answer in gold:
        return 1.0
    if grain == "fine" or sense_map is None:
        return 0.0
    if grain == "coarse":
        return float(sense_map.top(answer) in map(sense_map.top, gold))
    if any(ancestor in gold for ancestor, _ in sense_map.ancestors(answer)):
        return 1.0
    return min(1.0, math.fsum(_chance_of_reaching(sense, answer, sense_map) for sense in gold))


def _chance_of_reaching(sense: str, start: str, sense_map: SenseMap) -> float:
    """The chance of coming to `sense` by going down from `start`, picking a child at random at each step."""
    chance = 1.0
    for ancestor, children in sense_map.ancestors(sense):
        chance /= children
        if ancestor == start:
            return chance
    return 0.0


def _check_grain(grain: str) -> None:
    if grain not in GRAINS:
        raise ValueError(f"The grain must be one of {', '.join(GRAINS)}, not {grain!r}.")


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
