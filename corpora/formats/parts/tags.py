"""A scanner for the nearly-XML of SENSEVAL files.

An XML parser refuses the published files: they have no root, bare ampersands, control bytes and entities from a DTD
that nobody has. This one opens no other file, and expands an entity once, never within another.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from html.entities import html5
from typing import NamedTuple

from corpora.formats.source import Source

MAX_ENTITY_LENGTH = 100

_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_MARKUP = re.compile(
    r"""<(?P<closing>/?)(?P<name>[^\W\d][\w:.-]*+)
         (?P<attributes>(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*+)\s*+(?P<empty>/?)>
      | <(?P<special>!--|!\[CDATA\[|\?|!DOCTYPE)""",
    re.VERBOSE,
)
_ENDS = {"!--": "-->", "![CDATA[": "]]>", "?": "?>"}
_DECLARATION = re.compile(r"""<!ENTITY\s+([\w.-]+)\s+(?:"([^"]*)"|'([^']*)')\s*>""")
_REFERENCE = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][\w.-]{0,30}) ?;")

_GREEK = dict(zip("a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh".split(), range(0x3B1, 0x3CA), strict=True))  # noqa: SIM905
_ENTITIES = (
    {name.removesuffix(";"): value for name, value in html5.items()}
    | {f"{letter}gr": chr(code) for letter, code in _GREEK.items()}
    | {f"{letter.capitalize()}gr": chr(code).upper() for letter, code in _GREEK.items()}
    # The British National Corpus's own.
    | {"bquo": "“", "equo": "”", "ft": "′", "ins": "″", "rehy": "-", "shilling": "/-", "frac19": "⅑"}
    | {"formula": "[formula]"}
)


class Token(NamedTuple):
    kind: str
    """One of start, end, text and cdata. An empty element gives a start and an end."""
    value: str
    """The element's name in lower case, or the text."""
    attributes: dict[str, str]
    offset: int
    end: int


def scan(source: Source) -> Iterator[Token]:
    """The file's tags and the text between them, in order, with entities replaced."""
    text, position = source.text, 0
    declared: dict[str, str] = {}
    while match := _MARKUP.search(text, position):
        start = match.start()
        if start > position:
            yield Token("text", unescape(text[position:start], declared), {}, position, start)
        position = match.end()
        if match["name"]:
            name = match["name"].lower()
            if not match["closing"]:
                pairs = _ATTRIBUTE.findall(match["attributes"])
                attributes = {key.lower(): unescape(double or single, declared) for key, double, single in pairs}
                yield Token("start", name, attributes, start, position)
            if match["closing"] or match["empty"]:
                yield Token("end", name, {}, start, position)
            continue
        inside, position = _skip_special(source, match)
        if match["special"] == "![CDATA[":
            yield Token("cdata", inside, {}, start, position)
        elif match["special"] == "!DOCTYPE":
            for name, double, single in _DECLARATION.findall(inside):
                if len(value := double or single) > MAX_ENTITY_LENGTH or "&" in re.sub(r"&#\w+;", "", value):
                    cause = f"entity “{name}” is made of other entities or is over {MAX_ENTITY_LENGTH} characters"
                    raise source.error(cause, source.line_at(text.index(name, start)))
                declared[name] = unescape(value, {})
    if position < len(text):
        yield Token("text", unescape(text[position:], declared), {}, position, len(text))


def _skip_special(source: Source, match: re.Match[str]) -> tuple[str, int]:
    """The inside of a comment, instruction, CDATA section or doctype, and where it ends."""
    text, start = source.text, match.end()
    if match["special"] != "!DOCTYPE":
        ending = re.escape(_ENDS[match["special"]])
    else:
        ending = r"\]\s*>" if re.compile(r"[^>\[]*\[").match(text, start) else ">"
    end = re.compile(ending).search(text, start)
    if end is None:
        raise source.error(f"“<{match['special']}” is never closed", source.line_at(start))
    return text[start : end.start()], end.end()


def unescape(text: str, declared: dict[str, str] | None = None) -> str:
    """Replace the known entities. Anything else, such as the ampersand of "AT&T;", is text."""
    if "&" not in text:
        return text

    def replace(match: re.Match[str]) -> str:
        name = match[1]
        if name.startswith("#"):
            return html.unescape(f"&{name};") or " "
        return (declared or {}).get(name) or _ENTITIES.get(name, match[0])

    return unicodedata.normalize("NFC", _REFERENCE.sub(replace, text))
