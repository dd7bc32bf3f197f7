"""When an instance has had enough judgements.

Asking stops as soon as one answer is two votes ahead of every other. Once the instance has the campaign's usual number
of judgements, one vote ahead is enough, and a tie then asks up to two people more.

The rule reads nothing but the instance's own votes, in any order. So it gives the same result when it is applied again,
as after an undo, and no instance's gold moves because of what was said of another.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Answer = TypeVar("Answer", bound=Hashable)

CLEAR_LEAD = 2
TIE_BREAKERS = 2
"""How many people may be asked beyond the usual number."""


@dataclass(frozen=True)
class Step(Generic[Answer]):
    more: int
    """The fewest further judgements after which asking could stop, so all may be sought at once. 0: stop."""
    answer: Answer | None = None
    """What it stops with. None while more are needed, and for a tie that lasted to the end."""


def next_step(answers: Sequence[Answer], judges: int) -> Step[Answer]:
    """Whether to stop asking about an instance with these `answers`, where `judges` is the usual number of them.

    An answer is anything hashable, such as a tuple of senses. At most `judges + TIE_BREAKERS` are ever asked for.
    """
    ranked = Counter(answers).most_common(2)
    first, second, *_ = [votes for _, votes in ranked] + [0, 0]
    lead = first - second
    short_of_usual = judges - len(answers)
    if lead >= CLEAR_LEAD or (lead > 0 and short_of_usual <= 0):
        return Step(0, ranked[0][0])
    if short_of_usual > 0:
        return Step(min(CLEAR_LEAD - lead, short_of_usual))
    if len(answers) < judges + TIE_BREAKERS:
        return Step(1)
    return Step(0)
