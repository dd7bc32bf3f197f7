"""Which way an instance's text runs."""

import unicodedata

from corpora.models import Instance
from corpora.text.context import Context


def direction_of(instance: Instance | Context) -> str:
    """“rtl” or “ltr”, by most of the letters near the target.

    dir="auto" goes by the first letter, which turns round a sentence that opens with a name.
    """
    start, end = instance.spans[0]
    nearby = instance.text[max(start - 100, 0) : end + 100]
    kinds = [] if nearby.isascii() else [unicodedata.bidirectional(letter) for letter in nearby]
    return "rtl" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else "ltr"
