"""The unified all-words XML of Raganato, Camacho-Collados and Navigli. Each lemma and part of speech is a lexelt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from corpora.formats.contract import Format
from corpora.formats.parts import limits
from corpora.formats.parts.context_builder import ContextBuilder
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import lexelt_name, part_of_speech
from corpora.formats.parts.tags import Token, scan
from corpora.formats.records import SPLITS, Contents, InstanceRecord
from corpora.formats.source import Source

_WORDS = ("wf", "instance")


@dataclass
class _Sentence:
    document: str
    words: list[str] = field(default_factory=list)
    targets: list[tuple[int, str, str, int]] = field(default_factory=list)
    """Each one's place in `words`, lexelt, id and line."""


def _read(source: Source) -> Contents:
    language = re.search(r"<corpus\b[^>]*\blang(?:uage)?=[\"']([^\"']*)", source.text[:2000])
    contents = Contents(language=language[1] if language else "")
    sentences = list(_sentences(source))
    for index, sentence in enumerate(sentences):
        before = _text_within(sentence.document, sentences[max(0, index - 1) : index])
        after = _text_within(sentence.document, sentences[index + 1 : index + 2])
        for place, lexelt, name, line in sentence.targets:
            builder = ContextBuilder()
            builder.add(" ".join([before, *sentence.words[:place], ""]))
            builder.spans.append((builder.length, builder.length + len(sentence.words[place])))
            builder.add(" ".join([*sentence.words[place:], after]))
            if not (context := builder.context()).spans:
                raise source.error(f"instance {quote(name)} has no word in it", line)
            contents.instances.append(InstanceRecord(lexelt, name, context, document=sentence.document, line=line))
    if not contents.instances:
        raise source.error("the file has no <instance>", 1)
    return contents


def _text_within(document: str, sentences: list[_Sentence]) -> str:
    return " ".join(word for sentence in sentences if sentence.document == document for word in sentence.words)


def _sentences(source: Source) -> Iterator[_Sentence]:
    document, sentence, in_word, is_open = "", None, False, False
    line, counted = 1, 0
    for token in scan(source):
        line, counted = line + source.text.count("\n", counted, token.offset), token.offset
        if token.kind in ("text", "cdata"):
            if sentence and sentence.words and in_word:
                sentence.words[-1] += token.value.strip()
        elif token.value == "corpus":
            is_open = token.kind == "start"
        elif (token.kind, token.value) == ("start", "text"):
            document = token.attributes.get("id", "")
        elif token.value == "sentence":
            if (token.kind == "start") == bool(sentence):
                raise source.error("each <sentence> must be closed before the next opens", line)
            if sentence:
                if len(sentence.words) > limits.MAX_SENTENCE_WORDS:
                    raise source.error(f"a sentence has at most {limits.MAX_SENTENCE_WORDS:,} words", line)
                yield sentence
            sentence = None if sentence else _Sentence(document)
        elif token.value in _WORDS:
            in_word = token.kind == "start"
            if not in_word:
                continue
            if sentence is None:
                raise source.error(f"<{token.value}> is outside any <sentence>", line)
            if token.value == "instance":
                sentence.targets.append((len(sentence.words), *_names(source, token, line), line))
            sentence.words.append("")
    if sentence or is_open:
        raise source.error(f"the file ends inside <{'sentence' if sentence else 'corpus'}>; it was cut short", line)


def _names(source: Source, token: Token, line: int) -> tuple[str, str]:
    name, lemma, pos = (token.attributes.get(each, "").strip() for each in ("id", "lemma", "pos"))
    if not name or not lemma:
        raise source.error("<instance> needs an id and a lemma", line)
    return lexelt_name(lemma, part_of_speech(pos) or ""), name


def _recognises(source: Source) -> bool:
    return "<sentence" in source.text and "<lexelt" not in source.text and bool(re.match(r"\s*<", source.text))


FORMATS = [Format("Unified all-words corpus", SPLITS, _recognises, _read, restarts_ids=True)]
