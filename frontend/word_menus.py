"""The order of words in menus. An all-words corpus has thousands, stored in the order that its text met them."""

import unicodedata
from collections.abc import Iterable

from corpora.models import Lexelt


def alphabetical(name: str) -> str:
    """A sort key that keeps a capital or an accented letter with its plain one."""
    return unicodedata.normalize("NFD", name.casefold())


def in_menu_order(lexelts: Iterable[Lexelt]) -> list[Lexelt]:
    return sorted(lexelts, key=lambda lexelt: alphabetical(lexelt.name))


def word_choices(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(names, key=alphabetical)]
