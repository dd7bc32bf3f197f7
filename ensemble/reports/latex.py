"""Writes a table as LaTeX, in which any text stays text. Its first lines say what it needs to compile."""

import re
import unicodedata
from collections.abc import Iterator

MOST_IN_A_FLOAT = 100
"""Rows. A longer table breaks across pages: TeX cannot measure one of about 1,300."""

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"≤": r"$\leq$", "≥": r"$\geq$", "−": "$-$", "×": r"$\times$", "→": r"$\to$", "≈": r"$\approx$"}
    | {"▲": r"$\uparrow$", "▼": r"$\downarrow$"}
)
_LETTERS = {"α": r"$\alpha$", "κ": r"$\kappa$"}
_LONE_LETTER = re.compile(rf"\b[{''.join(_LETTERS)}]\b")
"""A coefficient's name, as opposed to a letter of a Greek word."""
_LIGATURE = re.compile(r"([-,'])(?=\1)")
_CONTROL_OR_BREAK = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")

IN_PDFLATEX = {*map(chr, range(0xA0, 0x17F)), *"ȘșȚț–—‘’‚“”„†‡•…‰‹›€™"} - {*"ĦħĸĿŀŉŦŧ"}
"""What it can set beyond ASCII, in the font encoding T1."""


def table_lines(headings: list[str], alignment: str, rows: list[list[str]], caption: str) -> Iterator[str]:
    """`alignment` has a letter for each column, such as `lrr`."""
    head = f"\\toprule\n{_row(headings)}\\midrule\n"
    body = [_row(row) for row in rows]
    caption = f"\\caption{{{_escape(caption)}}}"
    is_long = len(rows) > MOST_IN_A_FLOAT
    yield from _requirements({*head, *caption}.union(*body), is_long)
    if is_long:
        yield f"\\begin{{longtable}}{{{alignment}}}\n{head}\\endhead\n"
        yield from body
        yield f"\\bottomrule\n{caption}\n\\end{{longtable}}\n"
    else:
        yield f"\\begin{{table}}\n\\centering\n\\begin{{tabular}}{{{alignment}}}\n{head}"
        yield from body
        yield f"\\bottomrule\n\\end{{tabular}}\n{caption}\n\\end{{table}}\n"


def _requirements(characters: set[str], is_long: bool) -> Iterator[str]:
    yield "% Needs \\usepackage{booktabs}\n"
    if is_long:
        yield "% Needs \\usepackage{longtable}\n"
    beyond_ascii = {character for character in characters if not character.isascii()}
    if beyond_ascii - IN_PDFLATEX:
        yield "% Needs LuaLaTeX or XeLaTeX, and a font that has its characters\n"
    elif beyond_ascii:
        yield "% Needs \\usepackage[T1]{fontenc}\n"


def _row(cells: list[str]) -> str:
    return " & ".join(map(_escape, cells)) + " \\\\\n"


def _escape(text: str) -> str:
    text = _CONTROL_OR_BREAK.sub(" ", unicodedata.normalize("NFC", text)).translate(_ESCAPES)
    text = _LIGATURE.sub(r"\1\\kern0pt", text).replace("–", "--")
    return _LONE_LETTER.sub(lambda letter: _LETTERS[letter[0]], text)
