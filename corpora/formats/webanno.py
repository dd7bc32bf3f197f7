"""WebAnno TSV 3, as INCEpTION exports it: a line for each token, and a column for each feature of each layer."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from corpora.formats.parts.annotations import Annotation, Export, Mark, tool_format
from corpora.formats.parts.errors import quote
from corpora.formats.parts.json_records import Record
from corpora.formats.parts.names import part_of_speech
from corpora.formats.parts.offsets import UTF_16
from corpora.formats.parts.tables import InputTable, Row
from corpora.formats.source import Source
from corpora.text.context import Span

_SIGNATURE = re.compile(r"\s*#FORMAT=WebAnno TSV 3")
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.+)")
_TOKEN = re.compile(r"\d+-\d+(?P<part>\.\d+)?\t(?P<start>\d{1,12})-(?P<end>\d{1,12})\t(?P<cells>.*)")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_VALUE = re.compile(r"(?P<name>(?:\\.|[^\\])*?)(?:\[(?P<number>\d+)\])?")
_ESCAPED = re.compile(r"\\([\\\[\]|_;*tnrf]|->)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_GRAMMAR = ("POS", "Lemma", "MorphologicalFeatures", "Stem", "SurfaceForm", "Chunk", "Token", "Sentence")
"""The built-in layers that never hold senses."""
_SENSES = re.compile("sense|synset|wsd", re.IGNORECASE)
_LEMMA = "Lemma.value"
_TAGS = ("POS.coarseValue", "POS.PosValue")
_OWN = {field: (f"_{field}",) for field in ("context", "lexelt", "pos", "document", "annotator", "mark")}
_CURATED, _PREPARED = "CURATION_USER", "INITIAL_CAS"


@dataclass
class _Sentence:
    lines: list[str] = field(default_factory=list)
    begin: int | None = None
    """Its offset in the document, in UTF-16 units."""

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


class _Unit(NamedTuple):
    """A token, or a part of one that has an annotation of its own."""

    line: int
    token: int
    """The line of the whole token."""
    sentence: int
    span: Span
    """In its sentence."""
    cells: dict[str, str]


class _Labelled(NamedTuple):
    name: str
    units: list[_Unit]


def _export(source: Source) -> Export:
    features, sentences, units = _parse(source)
    labelled = {feature: _labelled(feature, units) for feature in features}
    candidates = [feature for feature in features if feature.partition(".")[0] not in _GRAMMAR and labelled[feature]]
    candidates = [feature for feature in candidates if _SENSES.search(feature)] or candidates
    fields = _OWN | {"senses": tuple(map(str.casefold, candidates))}
    table = InputTable(source, 0, [*features, *(name for (name,) in _OWN.values())], "", [])
    feature = table.columns(fields).get("senses", "")
    texts = [sentence.text for sentence in sentences]
    document, annotator = _place(source)
    records = []
    for name, own in labelled.get(feature, []):
        record = {feature: [name] if name else None, "_document": document, "_annotator": annotator}
        records.append((own[0].line, record | _word(own) | _in_context(texts, own)))
    return Export(replace(table, records=records), fields, _annotations, bookkeeping=features, menu=features)


def _place(source: Source) -> tuple[str, str]:
    """The document and the annotator. A project's export has `annotation/DOCUMENT/ANNOTATOR.tsv`."""
    folders = PurePosixPath(source.name).parts[:-1]
    folders = folders[:-1] if folders and folders[-1].endswith(".zip") else folders
    if folders[-2:-1] == ("curation",):
        return folders[-1], _CURATED
    if folders[-2:-1] == ("annotation",):
        return folders[-1], source.stem
    return ("", source.stem) if source.stem in (_CURATED, _PREPARED) else (source.stem, "")


def _annotations(rows: Iterable[Row]) -> Iterator[Annotation]:
    for row in rows:
        annotator = row.name("annotator")
        if annotator in (_CURATED, _PREPARED):
            row.cells["annotator"] = ""
        senses = None if annotator == _PREPARED else row.cells.get("senses")  # nobody has seen those yet
        yield Annotation(row, senses, [row.cells["mark"]], is_final=annotator == _CURATED)


def _parse(source: Source) -> tuple[list[str], list[_Sentence], list[_Unit]]:
    """The features of the span layers, the sentences and their tokens. Offsets count the text as it was written."""
    columns: list[str] = []
    sentences: list[_Sentence] = []
    units: list[_Unit] = []
    for number, line in enumerate(re.split(r"\r*\n|\r", source.decoded), start=1):
        if layer := _LAYER.fullmatch(line.strip()):
            columns += _columns(layer[1], layer[2])
        elif line.startswith("#Text="):
            if not sentences or sentences[-1].begin is not None:
                sentences.append(_Sentence())
            sentences[-1].lines.append(_unescaped(line.removeprefix("#Text=")))
        elif line.strip() and not line.lstrip().startswith("#"):
            units.append(_unit(source, number, line, columns, sentences, units[-1] if units else None))
    if not units:
        raise source.error("it has no tokens", 1)
    return list(filter(None, columns)), sentences, units


def _columns(kind: str, declared: str) -> list[str]:
    """A layer's columns, as `Layer.feature`. Those of chains, relations and links get no name, and are not read."""
    layer, *features = declared.removesuffix("|").split("|")
    is_plain = [kind == "SP" and "." not in feature and not feature.startswith("ROLE_") for feature in features]
    names = [f"{layer.rpartition('.')[2]}.{feature}" for feature in features]
    return [name if plain else "" for name, plain in zip(names, is_plain, strict=True)] or [""]


def _unit(
    source: Source, number: int, line: str, columns: list[str], sentences: list[_Sentence], previous: _Unit | None
) -> _Unit:
    token = _TOKEN.fullmatch(line)
    if token is None or not sentences:
        raise source.error(
            f"expected a token such as “1-2  4-8  bank” under a #Text= line, found {quote(line)}", number
        )
    form, *cells = token["cells"].rstrip().split("\t")
    if columns and len(cells) != len(columns):
        raise source.error(f"the layers need {len(columns)} cells after the token, and it has {len(cells)}", number)
    sentence, start, end = sentences[-1], int(token["start"]), int(token["end"])
    if sentence.begin is None:
        sentence.begin = start
    span = UTF_16.in_characters(sentence.text, (start - sentence.begin, end - sentence.begin))
    if span is None or sentence.text[slice(*span)].split() not in (form.split(), _unescaped(form).split()):
        raise source.error(f"the offsets {start} to {end} do not give {quote(form)} in its #Text= line", number)
    whole = previous.token if token["part"] and previous else number
    return _Unit(number, whole, len(sentences) - 1, span, dict(zip(columns, cells, strict=False)))


def _labelled(feature: str, units: list[_Unit]) -> list[_Labelled]:
    """A feature's annotations. One of several tokens, or one of a stack, has a number on each of its lines."""
    found: dict[Hashable, _Labelled] = {}
    for unit in units:
        for name, number in _values(unit.cells[feature]):
            own = found.setdefault(number or (unit.line, name), _Labelled(name, [])).units
            if own and own[-1].line == unit.token:
                own.pop()  # only a part of that token is meant
            own.append(unit)
    return list(found.values())


def _values(cell: str) -> Iterator[tuple[str, str]]:
    """Each name with its number. `_` is no annotation, and `*` is one that has no name yet."""
    for written in _STACKED.findall(cell.strip()):
        value = _VALUE.fullmatch(written)
        if value and value["name"] != "_":
            yield "" if value["name"] == "*" else _unescaped(value["name"]), value["number"] or ""


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda escape: _CONTROLS.get(escape[1], escape[1]), text)


def _word(units: list[_Unit]) -> Record:
    """The lemma and part of speech of a target that is one token, where those layers have them."""
    if len(units) > 1:
        return {}
    said = {feature: [name for name, _ in _values(units[0].cells.get(feature, ""))] for feature in (_LEMMA, *_TAGS)}
    tags = (tag for feature in _TAGS for tag in said[feature] if part_of_speech(tag))
    return {"_lexelt": next(iter(said[_LEMMA]), ""), "_pos": next(tags, "")}


def _in_context(sentences: list[str], units: list[_Unit]) -> Record:
    """The target's sentence with the one on either side, and the target's place there."""
    first, last = units[0], units[-1]
    opening = max(first.sentence - 1, 0)
    text = " ".join(sentences[opening : last.sentence + 2])
    start = sum(len(each) + 1 for each in sentences[opening : first.sentence]) + first.span[0]
    end = sum(len(each) + 1 for each in sentences[opening : last.sentence]) + last.span[1]
    return {"_context": text, "_mark": Mark((start, end), text[start:end])}


def _recognises(source: Source) -> bool:
    return bool(_SIGNATURE.match(source.text))


FORMATS = [tool_format("WebAnno TSV file", _recognises, _export, {"senses": ()})]
