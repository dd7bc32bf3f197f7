"""When an instance has had enough judgements.

Asking stops as soon as one answer is two votes ahead of every other. One vote ahead is enough if everyone who gave that
answer has a better track record than everyone who did not, or once the instance has the campaign's usual number of
judgements. A tie then asks up to two people more.

The rule reads only the instance's own judgements, in any order, each with its judge's record at that time. So it gives
the same result when it is applied again, and no instance's gold moves because of what is later said of another.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Answer = TypeVar("Answer", bound=Hashable)

CLEAR_LEAD = 2
TIE_BREAKERS = 2
"""How many people may be asked beyond the usual number."""
RECORD_LENGTH = 100
"""A track record is of this many of a person's latest answers."""
SHORTEST_RECORD = 10


@dataclass(frozen=True)
class Step(Generic[Answer]):
    more: int
    """The fewest further judgements after which asking could stop, so all may be sought at once. 0: stop."""
    answer: Answer | None = None
    """What it stops with. None while more are needed, and for a tie that lasted to the end."""


def track_record(answered: Iterable[tuple[Answer, Sequence[Answer]]]) -> float | None:
    """How often others agree with a person, from each of their answers with the others' to that instance.

    None if too few of those instances have been judged by anyone else.
    """
    shares = [others.count(own) / len(others) for own, others in answered if others]
    return sum(shares) / len(shares) if len(shares) >= SHORTEST_RECORD else None


def next_step(answers: Sequence[Answer], judges: int, records: Sequence[float | None] = ()) -> Step[Answer]:
    """Whether to stop asking about an instance with these `answers`, where `judges` is the usual number of them.

    An answer is anything hashable, such as a tuple of senses. At most `judges + TIE_BREAKERS` are ever asked for.
    `records` has the track record of each answer's judge, where that is known.
    """
    ranked = Counter(answers).most_common(2)
    first, second, *_ = [votes for _, votes in ranked] + [0, 0]
    lead = first - second
    short_of_usual = judges - len(answers)
    known = [record for record in records if record is not None]
    can_compare = len(answers) == len(known) > 1
    if lead >= CLEAR_LEAD or (lead > 0 and short_of_usual <= 0):
        return Step(0, ranked[0][0])
    if lead > 0 and can_compare and _has_the_best_judges(ranked[0][0], answers, known):
        return Step(0, ranked[0][0])
    if short_of_usual > 0:
        return Step(1 if can_compare else min(CLEAR_LEAD - lead, short_of_usual))
    if len(answers) < judges + TIE_BREAKERS:
        return Step(1)
    return Step(0)


def _has_the_best_judges(leader: Answer, answers: Sequence[Answer], records: Sequence[float]) -> bool:
    pairs = list(zip(answers, records, strict=True))
    weakest_for = min(record for answer, record in pairs if answer == leader)
    return all(record < weakest_for for answer, record in pairs if answer != leader)
