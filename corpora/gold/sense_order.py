"""The inventory's own order of a word's senses, which models read. Labels and their counts never affect it."""

from collections.abc import Collection, Sequence

from django.db.models import Max

from corpora.models import Lexelt


def next_rank(lexelt: Lexelt) -> int:
    """The rank of a sense that is to come after all that the word has."""
    last: int | None = lexelt.senses.aggregate(last=Max("rank"))["last"]
    return (last or 0) + 1


def joined_order(ranked: Sequence[str], made_in_app: Collection[str], listed: Sequence[str]) -> list[str]:
    """A word's order once a list is added. A list that has most of its senses sets it; a shorter one extends it."""
    from_lists = [name for name in ranked if name not in made_in_app]
    if 2 * len(set(from_lists) & set(listed)) > len(from_lists):
        return list(dict.fromkeys([*listed, *from_lists, *ranked]))
    return list(dict.fromkeys([*from_lists, *listed, *ranked]))
