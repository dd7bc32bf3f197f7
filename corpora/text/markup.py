"""Corpus markup in square brackets, as in the BNC passages of SENSEVAL-2: `[p]`, `[/hi]`, `[hi r=it]`."""

import re

_ELEMENTS = (
    "align bibl caption corr div div1 div2 div3 div4 event fj gap head hi item l label list loc note p pause pb poem "
    "ptr quote salute shift sic sp spkr trunc u unclear vocal"
)
# Only a known element followed by attributes counts, so "[sic transit]" and "[the head]" stay text.
_MARKUP = re.compile(rf"\[/?(?:{'|'.join(_ELEMENTS.split())})(?:\s+\w+=[^\[\]\n]*)?\s*\]")


def blank_markup(text: str) -> str:
    """The text with its markup turned to spaces, so that offsets still hold."""
    return _MARKUP.sub(lambda match: " " * len(match[0]), text)
