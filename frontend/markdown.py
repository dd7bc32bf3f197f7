"""Markdown that people wrote, as HTML that is safe to show: their own markup stays text, and nothing is fetched."""

import re
from functools import lru_cache

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

_LINKED = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MOST_ROWS = 200
_LONG_TABLE = re.compile(rf"^((?:\|.*\n){{{_MOST_ROWS + 2}}})((?:\|.*\n)+)", re.MULTILINE)
_MOST_RENDERED = 100_000
"""Characters. An imported data card can have megabytes, which would take many seconds."""


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_LINKED.match(url))


# Lines break where the author broke them, as most guidelines are plain text. References are off, as a short text
# could repeat a long address thousands of times. With images off, one shows as a link.
_MARKDOWN = _Markdown("gfm-like", {"html": False, "breaks": True}).disable(["image", "reference"])


@lru_cache(maxsize=32)
def markdown(text: str) -> SafeString:
    text = _LONG_TABLE.sub(_shortened, text)
    tokens = _MARKDOWN.parse(text[:_MOST_RENDERED])
    for token in tokens:
        _fit_into_page(token)
    html = mark_safe(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
    rest = text[_MOST_RENDERED:]
    return format_html("{}<pre>{}</pre>", html, rest) if rest else html


def _shortened(table: re.Match[str]) -> str:
    left_out = table[2].count("\n")
    return f"{table[1]}\n*Rows that are not shown here: {left_out:,}.*\n"


def _fit_into_page(token: Token) -> None:
    if token.type in ("heading_open", "heading_close"):
        token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"  # the page has the first two levels
    elif token.type == "table_open":
        token.attrSet("tabindex", "0")  # it may scroll
    elif token.type == "link_open":
        token.attrs |= {"target": "_blank", "rel": "noopener noreferrer nofollow"}  # the reader is at work here
    for child in token.children or ():
        _fit_into_page(child)
