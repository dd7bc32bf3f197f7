"""The lexical-sample XML of SENSEVAL-2, SENSEVAL-3 and NLTK."""

import re

from corpora.formats.contract import Format
from corpora.formats.parts import limits
from corpora.formats.parts.context_builder import ContextBuilder
from corpora.formats.parts.details import with_details
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.instance_fields import fields_from_text
from corpora.formats.parts.names import split_named
from corpora.formats.parts.tags import Token, scan
from corpora.formats.records import SPLITS, Contents, InstanceRecord
from corpora.formats.source import Source

_PARENTS = {"lexelt": "", "instance": "lexelt", "answer": "instance", "context": "instance"}
_MARKED = ("head", "sat", "wf")
_BREAKS = ("s", "p", "br", "lb", "div", "li")
_BROKEN_TAG = re.compile(r"</?(?:lexelt|instance|answer|context|head|sat)\b[^\n]*", re.IGNORECASE)


def split_senses(written: str) -> list[str]:
    """The senses in a `senseid`: none for a placeholder, several for `A or B` and `1/3`."""
    written = written.strip()
    if not written.strip("?"):
        return []
    return written.split("/") if re.fullmatch(r"\d+(/\d+)+", written) else re.split(r"\s+or\s+", written)


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._contents = Contents()
        self._open: list[Token] = []
        self._has_root = False
        self._counted = (0, 1)
        self._begin_instance()

    def read(self) -> Contents:
        for token in scan(self._source):
            if token.kind in ("text", "cdata"):
                self._text(token)
            elif token.value in _BREAKS:
                self._builder.break_line()
            elif token.kind == "start":
                self._start(token)
            else:
                self._end(token)
        if self._open or self._has_root:
            raise self._cut_short()
        if not self._contents.instances:
            raise self._source.error("the file has no <instance>", 1)
        return self._contents

    def _begin_instance(self) -> None:
        self._builder = ContextBuilder()
        self._senses: list[str] = []
        self._topics: list[str] = []
        self._starts: list[int] = []
        self._own_satellites: set[str] = set()
        self._satellites: list[tuple[str, int, int]] = []
        self._has_context = self._keeps_spacing = False

    @property
    def _inside(self) -> str:
        return self._open[-1].value if self._open else ""

    @property
    def _in_context(self) -> bool:
        return self._inside in ("context", *_MARKED)

    def _text(self, token: Token) -> None:
        if token.kind == "text" and (broken := _BROKEN_TAG.search(self._source.text, token.offset, token.end)):
            if self._source.text.find(">", broken.start()) < 0:
                raise self._cut_short()
            line = self._source.line_at(broken.start())
            raise self._source.error(f"malformed tag {quote(broken[0])}; check its quotes and brackets", line)
        if self._in_context:
            self._builder.add(token.value)

    def _start(self, token: Token) -> None:
        name, attributes = token.value, token.attributes
        if name in _PARENTS:
            self._check_place(token)
            self._open.append(token)
        if name == "corpus":
            self._has_root = True
            self._contents.language = attributes.get("lang", "")
        elif name == "lexelt":
            self._required(token, "item")
        elif name == "instance":
            self._required(token, "id")
            self._begin_instance()
        elif name == "answer":
            if "senseid" not in attributes:
                raise self._error("<answer> has no senseid", token)
            self._senses += [attributes["senseid"]] if "whole" in attributes else split_senses(attributes["senseid"])
            self._open.pop()
        elif name == "context":
            if self._has_context:
                raise self._error("an instance has one <context>", token)
            self._has_context = True
            self._keeps_spacing = attributes.get("xml:space") == "preserve"
        elif name == "cat" and attributes.get("code"):
            self._topics.append(attributes["code"])
        elif name in _MARKED and self._in_context:
            self._open.append(token)
            self._starts.append(self._builder.length)
            self._own_satellites.update(attributes.get("sats", "").split())

    def _end(self, token: Token) -> None:
        name = token.value
        if name == "corpus" and not self._open:
            self._has_root = False
            return
        if name not in ("corpus", "lexelt", "instance", "context") and not (name in _MARKED and self._in_context):
            return
        if name != self._inside:
            raise self._unclosed(token) if self._open else self._error(f"</{name}> closes nothing", token)
        opened = self._open.pop()
        if name in _MARKED:
            self._mark(opened, self._starts.pop(), self._builder.length)
        elif name == "instance":
            self._contents.instances.append(self._instance(opened))

    def _mark(self, opened: Token, start: int, end: int) -> None:
        if opened.value == "head":
            self._builder.spans.append((start, end))
        elif opened.value == "sat":
            self._satellites.append((opened.attributes.get("id", ""), start, end))
        elif tag := opened.attributes.get("pos"):
            self._builder.tags.append((start, end, tag))
        if not self._keeps_spacing:
            self._builder.end_word()

    def _instance(self, opened: Token) -> InstanceRecord:
        attributes, builder = opened.attributes, self._builder
        name = attributes["id"].strip()
        if not self._has_context:
            raise self._error(f"instance {quote(name)} has no <context>", opened)
        if builder.length > limits.MAX_CONTEXT_LENGTH:
            raise self._error(f"a context has at most {limits.MAX_CONTEXT_LENGTH:,} characters", opened)
        # A context may also mark the particles of a neighbouring instance.
        builder.satellites = [(start, end) for sat, start, end in self._satellites if sat in self._own_satellites]
        context = builder.context(tuple(filter(None, [attributes.get("topic"), *self._topics])))
        if not context.spans:
            raise self._error(f"instance {quote(name)} has no target word marked with <head>", opened)
        lexelt = self._open[-1].attributes["item"].strip()
        senses = tuple(dict.fromkeys(self._senses))
        try:
            if "details" in attributes:
                context = with_details(context, attributes["details"])
            fields = fields_from_text(attributes.get("fields", ""))
        except ValueError as error:
            raise self._error(str(error), opened) from error
        split = split_named(attributes.get("split", "")) or ""
        document, source = attributes.get("docsrc", ""), attributes.get("label_source", "")
        return InstanceRecord(lexelt, name, context, senses, document, split, self._line(opened), source, fields)

    def _line(self, token: Token) -> int:
        """Counts on from the last instance, so that numbering all of them is one pass."""
        offset, line = self._counted
        self._counted = (token.offset, line + self._source.text.count("\n", offset, token.offset))
        return self._counted[1]

    def _check_place(self, token: Token) -> None:
        parent = _PARENTS[token.value]
        if self._inside == parent:
            return
        if not parent or any(opened.value == parent for opened in self._open):
            raise self._unclosed(token)
        raise self._error(f"<{token.value}> is outside any <{parent}>", token)

    def _required(self, token: Token, attribute: str) -> None:
        if not token.attributes.get(attribute, "").strip():
            raise self._error(f"<{token.value}> has no {attribute}", token)

    def _unclosed(self, token: Token) -> InputError:
        line = self._source.line_at(self._open[-1].offset)
        found = f"<{'/' if token.kind == 'end' else ''}{token.value}>"
        return self._error(f"found {found} while the <{self._inside}> of line {line} is still open", token)

    def _cut_short(self) -> InputError:
        line = self._source.line_at(len(self._source.text.rstrip()))
        return self._source.error(f"the file ends inside <{self._inside or 'corpus'}>; it was cut short", line)

    def _error(self, cause: str, token: Token) -> InputError:
        return self._source.error(cause, self._source.line_at(token.offset))


def _recognises(source: Source) -> bool:
    def has(pattern: str) -> bool:
        return bool(re.search(pattern, source.text, re.IGNORECASE))

    if has(r"(?m)^\s*<(lexelt|corpus)\b|<lexelt\s+item="):
        return has(r"<context\b") or not has(r"<sense\s|<sentence\b")
    return False


FORMATS = [Format("SENSEVAL lexical sample", SPLITS, _recognises, lambda source: _Reader(source).read())]
