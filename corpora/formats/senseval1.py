"""SENSEVAL-1: `TRAIN/word.cor`, `TEST/word-pos.eval`, `GOLD/word-pos` and the `mapping.txt` that joins them.

Training files are per word and test files per word and part of speech. The lexelts are the test tasks, and each
training instance goes to the task that its sense belongs to.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import replace

from corpora.formats.contract import Format, ReadFile
from corpora.formats.parts import limits
from corpora.formats.parts.context_builder import ContextBuilder
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.names import split_lexelt
from corpora.formats.records import SPLITS, AnswerLine, Contents, InstanceRecord, SenseRecord
from corpora.formats.source import Source

_ID_LINE = re.compile(r"^(\d{6})[ \t]*$", re.MULTILINE)
_TARGET = re.compile(r'<tag(?: "([^"<>]*)")?>([^<>]*)</>')
_SENSE_NUMBER = re.compile(r"(\d+)(?:-[a-z])?\??")
_OTHER_TAGS = re.compile(r"</?(?:guess|ignore|hdl|sig|address)\b[^<>]*>")
_ACCENTS = {"acute": "\u0301", "grave": "\u0300", "umlaut": "\u0308", "circ": "\u0302", "cedilla": "\u0327"}
_ENTITIES = _ACCENTS | {
    "dashq": "—", "dash": "—", "ellip": "…", "and": "&", "degree": "°", "times": "×", "backquote": "`", "ins": "″",
    "ft": "′", "cent": "¢",
}  # fmt: skip
_ENTITY = re.compile(rf"&({'|'.join(_ENTITIES)})\b\.?")
_ANY_WORD = "*"
_SHARED_SENSES = {"999997": "U", "999998": "T", "999999": "P"}


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _ENTITY.sub(lambda match: _ENTITIES[match[1]], _OTHER_TAGS.sub("", text)))


def _read_instances(source: Source) -> Contents:
    before, *pieces = _ID_LINE.split(source.text)
    contents, line = Contents(language="en"), before.count("\n") + 1
    for name, body in zip(pieces[0::2], pieces[1::2], strict=True):
        if len(body) > limits.MAX_CONTEXT_LENGTH:
            raise source.error(f"a context has at most {limits.MAX_CONTEXT_LENGTH:,} characters", line)
        builder, senses, position = ContextBuilder(), [], 0
        for target in _TARGET.finditer(body):
            builder.add(_plain(body[position : target.start()]))
            start, position = builder.length, target.end()
            builder.add(_plain(target[2]))
            builder.spans.append((start, builder.length))
            if not target[1]:
                continue
            for written in target[1].split(" or "):
                if not (number := _SENSE_NUMBER.fullmatch(written.strip())):
                    raise source.error(f"{quote(written)} is not a sense number", line + body.count("\n", 0, position))
                senses.append(_SHARED_SENSES.get(number[1], number[1]))
        builder.add(_plain(body[position:]))
        if not (context := builder.context()).spans:
            raise source.error(f"instance {name} has no target word marked with <tag>…</>", line)
        contents.instances.append(InstanceRecord(source.stem, name, context, tuple(dict.fromkeys(senses)), line=line))
        line += body.count("\n")
    return contents


def _read_gold(source: Source) -> Contents:
    contents = Contents()
    for number, line in source.lines():
        if not line.strip():
            continue
        if not (match := re.fullmatch(r"(\d+):(.*)", line.strip())):
            raise source.error(f"expected “instance:sense or sense”, found {quote(line)}", number)
        senses = tuple(filter(None, (sense.strip() for sense in match[2].split(" or "))))
        contents.answers.append(AnswerLine(source.stem, match[1], senses, line=number))
    return contents


def _read_mapping(source: Source) -> Contents:
    contents = Contents()
    for number, fields in source.field_lines():
        if len(fields) < 4 or not fields[1].isdigit():
            raise source.error(f"expected “word number mnemonic pos …”, found {quote(' '.join(fields))}", number)
        if not fields[0].startswith(_ANY_WORD):
            contents.senses.append(SenseRecord(fields[0], fields[3], fields[1], definition=fields[2]))
    return contents


def _reconcile(files: list[ReadFile]) -> None:
    senses = [sense for file in files if file.format is MAPPING for sense in file.contents.senses]
    instances = [instance for file in files if file.format is INSTANCES for instance in file.contents.instances]
    tasks = sorted({instance.lexelt for instance in instances if split_lexelt(instance.lexelt)[0] != instance.lexelt})
    words = {sense.lemma for sense in senses} | {instance.lexelt for instance in instances} - set(tasks)
    word_of = {task: _word_of(task, words) for task in tasks}
    for file in files:
        if file.format is GOLD:
            _number_the_gold(file, senses, word_of)
    _share_out([instance for instance in instances if instance.lexelt in words], senses, word_of)
    for file in files:
        if file.format is MAPPING and tasks:
            file.contents.senses[:] = [
                replace(sense, lemma=split_lexelt(task)[0], pos=split_lexelt(task)[1])
                for sense in file.contents.senses
                for task in _tasks_for(sense, word_of)
            ]


def _word_of(task: str, words: set[str]) -> str:
    """The task's own lemma or, as for `floating-a`, the word that it is a form of."""
    lemma = split_lexelt(task)[0]
    return next((word for word in (lemma, lemma.removesuffix("ing")) if word in words), lemma)


def _tasks_for(sense: SenseRecord, word_of: dict[str, str]) -> list[str]:
    """Where a word is divided, a part of speech that was not tested gets a lexelt of its own."""
    own = [task for task, word in word_of.items() if word == sense.lemma]
    if len(own) < 2:
        return own
    return [task for task in own if split_lexelt(task)[1] in (sense.pos, "")] or [f"{sense.lemma}-{sense.pos}"]


def _number_the_gold(file: ReadFile, senses: list[SenseRecord], word_of: dict[str, str]) -> None:
    if not senses:
        raise InputError("names senses by mnemonic; add mapping.txt, as the inventory, to number them", file.name, 1)
    numbers: dict[tuple[str, str], list[SenseRecord]] = defaultdict(list)
    for sense in senses:
        numbers[sense.lemma, sense.definition].append(sense)
    for index, line in enumerate(file.contents.answers):
        lemma, pos = split_lexelt(line.lexelt)
        numbered = []
        for mnemonic in line.senses:
            known = numbers.get((word_of.get(line.lexelt, lemma), mnemonic), [])
            numbered += [sense.id for sense in [s for s in known if s.pos == pos] or known] or [mnemonic]
        file.contents.answers[index] = replace(line, senses=tuple(numbered))


def _share_out(training: list[InstanceRecord], senses: list[SenseRecord], word_of: dict[str, str]) -> None:
    """A sense that belongs to no task, such as a proper name, goes with the word's largest task."""
    tasks_by_sense = {(sense.lemma, sense.id): _tasks_for(sense, word_of) for sense in senses}
    placed = [
        next((task for sense in instance.senses for task in tasks_by_sense.get((instance.lexelt, sense), [])), None)
        for instance in training
    ]
    sizes = Counter(placed)
    for instance, task in zip(training, placed, strict=True):
        own = [name for name, word in word_of.items() if word == instance.lexelt]
        if len(own) > 1 and not senses:
            raise InputError(f"add mapping.txt, as the inventory, to divide {instance.lexelt} among {', '.join(own)}")
        instance.lexelt = task or max(own, key=lambda name: sizes[name], default=instance.lexelt)


def _starts_with(pattern: str, source: Source) -> bool:
    return bool(re.match(pattern, source.text.lstrip()))


INSTANCES = Format(
    "SENSEVAL-1 corpus",
    SPLITS,
    lambda source: _starts_with(r"([a-z]+\s+)?\d{6}[ \t]*\n", source) and "<tag" in source.text,
    _read_instances,
    reconcile=_reconcile,
)
GOLD = Format(
    "SENSEVAL-1 key", ("key",), lambda source: _starts_with(r"\d{6}:", source), _read_gold, reconcile=_reconcile
)
MAPPING = Format(
    "SENSEVAL-1 sense numbers",
    ("inventory", "sensemap", "key"),
    lambda source: _starts_with(r"\S+\s+\d{6}\s+\S+\s+(\*ANY\*|[nva])\s+\S+\s*(\n|$)", source),
    _read_mapping,
    reconcile=_reconcile,
)
FORMATS = [INSTANCES, GOLD, MAPPING]
