"""The sense inventories that came with the SENSEVAL tasks."""

import re

from corpora.formats.contract import Format
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import part_of_speech, split_lexelt
from corpora.formats.parts.tags import scan, unescape
from corpora.formats.records import Contents, SenseRecord
from corpora.formats.source import Source

# A gloss holds raw quotes, so it runs to the last quote of its tag.
_ENGLISH_ENTRY = re.compile(r'<lexelt\s+item="(?P<lexelt>[^"]*)"|<sense\s+id="(?P<id>[^"]*)"(?P<rest>[^\n]*)')
_SPANISH_ENTRY = re.compile(r"^([^#\n]+)#([NVAR])\w*#+([^#\n]+)#([^#\n]*)#", re.MULTILINE)
_MNEMONIC_ENTRY = re.compile(r"^\S+%\d:\S+ \S+ [nva] \S", re.MULTILINE)
_DATE = re.compile(r"[*~]?(1\d{3}|X[VIX]+ )")
_BASQUE_PARTS = ("eg", "def", "xr", "usg")


def split_gloss(gloss: str) -> tuple[str, tuple[str, ...]]:
    """A definition, and the quoted examples that follow it."""
    definition, _, quoted = gloss.partition('"')
    return definition.strip(" ;:"), tuple(re.findall(r'"([^"]+)"', f'"{quoted}'))


def _read_english(source: Source) -> Contents:
    contents, lexelt = Contents(), ""
    for entry in _ENGLISH_ENTRY.finditer(source.text):
        if entry["lexelt"]:
            lexelt = unescape(entry["lexelt"])
            continue
        gloss = re.search(r'gloss="(.*)"', entry["rest"])
        if not lexelt or not gloss:
            raise source.error("expected a <sense> with a gloss, inside a <lexelt>", source.line_at(entry.start()))
        lemma, pos = split_lexelt(lexelt)
        definition, examples = split_gloss(_without_brackets(unescape(gloss[1])))
        if synonyms := _synonyms(entry["rest"], lemma):
            definition = f"{', '.join(synonyms)}: {definition}"
        contents.senses.append(SenseRecord(lemma, pos, entry["id"], definition, examples))
    return contents


def _without_brackets(gloss: str) -> str:
    """The glosses that came from WordNet are wholly in brackets."""
    return gloss[1:-1] if gloss.startswith("(") and gloss.endswith(")") else gloss


def _synonyms(attributes: str, lemma: str) -> list[str]:
    synset = re.search(r'synset="([^"]*)"', attributes)
    words = unescape(synset[1]).split() if synset else []
    return [word.replace("_", " ") for word in words if word.lower() != lemma.lower()]


def _read_spanish(source: Source) -> Contents:
    contents = Contents()
    for number, line in source.lines():
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if not (entry := _SPANISH_ENTRY.match(line)):
            raise source.error(f"expected “lemma#tag#sense#definition#”, found {quote(line)}", number)
        definition, _, examples = entry[4].partition(":")
        listed = tuple(filter(None, map(str.strip, examples.split(";"))))
        contents.senses.append(SenseRecord(entry[1].strip(), entry[2].lower(), entry[3], definition.strip(), listed))
    return contents


def _read_swedish(source: Source) -> Contents:
    """Lexemes hold a definition, and their cycles (subsenses) say how it is extended."""
    found: dict[tuple[str, str, str], dict[str, list[str]]] = {}
    word, element = ("", ""), ""
    parts: dict[str, list[str]] = {}
    for token in scan(source):
        if token.kind == "text" and token.value.strip():
            parts.setdefault(element, []).append(token.value.strip())
        elif token.kind == "start":
            element = token.value
            if element == "lemma-entry":
                word = token.attributes.get("form", ""), part_of_speech(token.attributes.get("pos", "")) or ""
            elif element in ("lexeme", "cycle"):
                parts = found.setdefault((*word, token.attributes.get("id", "")), {})
    return Contents(
        senses=[
            SenseRecord(
                *names,
                "; ".join(text for name in ("definition", "definition-ext", "trans") for text in parts.get(name, [])),
                tuple(parts.get("synt-example", [])),
            )
            for names, parts in found.items()
        ]
    )


def _read_basque(source: Source) -> Contents:
    """A TEI dictionary. A sense's id is its path: `bide.H1.A2.N1`, or `bide_batez.S.Xa` within a phrase's entry."""
    found: dict[tuple[str, str], dict[str, list[str]]] = {}
    lemma = ""
    path: list[tuple[str, str]] = []
    inside: list[str] = []
    # SGML lets an attribute go without quotes.
    quoted = re.sub(r"(<\w+\s+\w+)\s*=\s*([\w.-]+)>", r'\1="\2">', source.text)
    for token in scan(Source(source.name, quoted.encode(), "utf-8")):
        if token.kind == "start":
            inside.append(token.value)
            if token.value == "entry":
                lemma, path = "", [("entry", "")]
            elif token.value in ("hom", "sense", "re"):
                step = _basque_step(token.value, token.attributes.get("n", ""))
                implied = step.startswith("N") and [name for name, _ in path[-1:]] in (["entry"], ["hom"])
                path.append((token.value, f"A1.{step}" if implied else step))
        elif token.kind == "end" and token.value in inside:
            while inside.pop() != token.value:
                pass
            del path[sum(name in ("entry", "hom", "sense", "re") for name in inside) :]
        elif path and (text := " ".join(token.value.split())):
            if "orth" in inside and not lemma:
                lemma = text.split(",")[0]
            elif "orth" in inside and path[-1] == ("re", ""):
                path[-1] = "re", f"{text.lower().replace(' ', '_')}.S"
            elif not _DATE.match(text) and (part := next((p for p in _BASQUE_PARTS if p in inside), "")):
                start = max((at for at, (name, _) in enumerate(path) if name == "re"), default=0)
                name = ".".join(step or lemma for _, step in path[start:])
                if path[-1][0] in ("entry", "hom"):  # a first sense may go without an element of its own
                    if part not in ("def", "eg"):
                        continue
                    name += ".A1"
                found.setdefault((lemma, name), {}).setdefault(part, []).append(text)
    return Contents(senses=[_basque_sense(*names, parts) for names, parts in found.items()])


def _basque_step(element: str, number: str) -> str:
    if element != "sense":
        return f"H{number}" if element == "hom" else ""
    if number.isdigit():
        return f"A{number}"
    return number.upper() if number[1:].isdigit() else f"{'M' if number.isupper() else 'X'}{number}"


def _basque_sense(lemma: str, name: str, parts: dict[str, list[str]]) -> SenseRecord:
    definition = " ".join(parts.get("def") or [*parts.get("usg", []), *parts.get("xr", [])])
    examples = re.split(r"(?<=[.?!]) (?=[A-Z])", " ".join(parts.get("eg", [])))
    return SenseRecord(lemma, "", name, definition, tuple(filter(None, examples)))


def _read_mnemonics(source: Source) -> Contents:
    contents = Contents()
    for number, fields in source.field_lines():
        if len(fields) < 4:
            raise source.error(f"expected “sense word pos mnemonic”, found {quote(' '.join(fields))}", number)
        if pos := part_of_speech(fields[2]):
            # A mnemonic such as "=gallery" only repeats the multiword id.
            mnemonic = "" if fields[3].startswith("=") else " ".join(fields[3:])
            contents.senses.append(SenseRecord(fields[1], pos, fields[0], mnemonic))
    return contents


FORMATS = [
    Format(
        "SENSEVAL-2 English sense mnemonics",
        ("inventory",),
        lambda source: bool(_MNEMONIC_ENTRY.search(source.text, 0, 500)),
        _read_mnemonics,
    ),
    Format(
        "SENSEVAL-3 dictionary",
        ("inventory",),
        lambda source: "<sense id=" in source.text and "<lexelt" in source.text and "<context" not in source.text,
        _read_english,
    ),
    Format(
        "SENSEVAL-2 Spanish dictionary",
        ("inventory",),
        lambda source: bool(_SPANISH_ENTRY.search(source.text, 0, 5000)),
        _read_spanish,
    ),
    Format("SENSEVAL-2 Swedish lexicon", ("inventory",), lambda source: "<lemma-entry " in source.text, _read_swedish),
    Format(
        "SENSEVAL-2 Basque lexicon",
        ("inventory",),
        lambda source: all(tag in source.text for tag in ("<entry>", "<orth>", "<sense n")),
        _read_basque,
    ),
]
