"""The inventory's own order of a word's senses, which models read. Labels and their counts never affect it."""

from collections.abc import Collection, Iterable, Sequence

from django.db.models import Max

from corpora.formats.names import natural_order
from corpora.formats.records import SenseRecord
from corpora.models import Lexelt


def next_rank(lexelt: Lexelt) -> int:
    """The rank of a sense that is to come after all that the word has."""
    last: int | None = lexelt.senses.aggregate(last=Max("rank"))["last"]
    return (last or 0) + 1


def order_in_list(senses: Iterable[SenseRecord], by_id: bool = False) -> list[str]:
    """The ids of the senses that a list gives as its inventory's, first to last.

    `by_id` is for a list whose rows are known to be in some other order.
    """
    listed = [sense for sense in senses if not sense.from_labels]
    if by_id:
        return sorted((sense.id for sense in listed), key=natural_order)
    return [sense.id for sense in sorted(listed, key=lambda sense: (sense.rank is None, sense.rank or 0))]


def joined_order(ranked: Sequence[str], made_in_app: Collection[str], listed: Sequence[str]) -> list[str]:
    """A word's order once a list is added. A list that has most of its senses sets it; a shorter one extends it."""
    from_lists = [name for name in ranked if name not in made_in_app]
    if 2 * len(set(from_lists) & set(listed)) > len(from_lists):
        return list(dict.fromkeys([*listed, *from_lists, *ranked]))
    return list(dict.fromkeys([*from_lists, *listed, *ranked]))
