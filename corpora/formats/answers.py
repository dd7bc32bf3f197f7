"""Keys and answer files: `lexelt instance sense[/weight] …`, with `!!` starting a comment."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Generic, TypeVar

from corpora.formats.answer_table import answer_table, has_only_answers, note_on_unread, read_answer_table
from corpora.formats.contract import Format
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import (
    bare_spelling,
    is_all_words_id,
    is_sense_key,
    key_spelling,
    loose_spelling,
    split_lexelt,
)
from corpora.formats.records import AnswerLine, Contents
from corpora.formats.source import Source

T = TypeVar("T")
_HEADER = re.compile(
    r"((lexelt|lemma|word|item) )?(id|instance|instance_id) (sense\w*|label|gold|answer)", re.IGNORECASE
)


def _below_header(source: Source) -> Iterator[tuple[int, list[str]]]:
    """A header has the usual names, or else no digit and nothing of the numbered lines below it."""
    first, *below = [fields for _, fields in islice(source.field_lines(), 50)] or [[]]
    numbered = [any(map(str.isdigit, "".join(fields[:2]))) for fields in below]
    strange = len(below) > 1 and all(numbered) and not any(map(str.isdigit, "".join(first)))
    is_header = _HEADER.fullmatch(" ".join(first)) or (strange and set(first).isdisjoint(chain(*below)))
    return islice(source.field_lines(), 1 if is_header else 0, None)


def read_answers(source: Source) -> list[AnswerLine]:
    table = read_answer_table(source, is_key=False)
    return _join_all_words(table or _read_lines(source), is_table=bool(table))


def _is_all_words(line: AnswerLine, is_table: bool) -> bool:
    """Any table may go without lexelts, so there only the id tells."""
    return is_all_words_id(line.instance) or not (line.lexelt or is_table)


def _join_all_words(lines: list[AnswerLine], is_table: bool) -> list[AnswerLine]:
    """By the all-words benchmark's rules, an instance's senses are a set, over all its lines."""
    joined = []
    by_instance: dict[tuple[str, str, str], list[AnswerLine]] = defaultdict(list)
    for line in lines:
        if _is_all_words(line, is_table):
            by_instance[line.lexelt, line.instance, line.split].append(line)
        else:
            joined.append(line)
    joined += map(_as_one_line, by_instance.values())
    return sorted(joined, key=lambda line: line.line)


def _as_one_line(lines: list[AnswerLine]) -> AnswerLine:
    """Each sense once. The benchmark knows no weights, so they are kept only if every sense has one."""
    weights: dict[str, float | None] = {}
    for line in lines:
        for place, sense in enumerate(line.senses):
            weights.setdefault(sense, line.weights[place] if line.weights else None)
    given = tuple(weight for weight in weights.values() if weight is not None)
    complete = bool(given) and len(given) == len(weights)
    return replace(lines[0], senses=tuple(weights), weights=given if complete else None)


def _read_lines(source: Source) -> list[AnswerLine]:
    answers, rows = [], list(_below_header(source))
    names_no_words = _names_no_words([fields for _, fields in rows if not is_all_words_id(fields[0])])
    for number, fields in rows:
        is_markup = fields[0].startswith(("<", "{"))
        if not is_markup and (names_no_words or is_all_words_id(fields[0])):
            fields.insert(0, "")
        if is_markup or len(fields) < 2:
            cause = f"expected “lexelt instance sense …” separated by spaces, found {quote(' '.join(fields))}"
            raise source.error(cause, number)
        weighted = [_weighted_sense(field, source, number) for field in fields[2:]]
        weights = tuple(weight for _, weight in weighted if weight is not None)
        senses = tuple(sense for sense, _ in weighted)
        complete = bool(weights) and len(weights) == len(senses)
        answers.append(AnswerLine(fields[0], fields[1], senses, weights if complete else None, number))
    return answers


def _names_no_words(rows: list[list[str]]) -> bool:
    """Whether lines are `instance sense …`, as in an all-words key, whatever its ids look like.

    `instance sense` would pass for `lexelt instance`, an abstention. But a lexelt recurs, or begins its ids.
    """
    with_sense_keys = sum(len(row) > 1 and is_sense_key(row[1].partition("/")[0]) for row in rows)
    pairs = {row[0] for row in rows if len(row) == 2 and not row[1].startswith(split_lexelt(row[0])[0])}
    return max(with_sense_keys, len(pairs)) > len(rows) / 2


def _weighted_sense(field: str, source: Source, line: int) -> tuple[str, float | None]:
    sense, slash, written = field.rpartition("/")
    if not slash:
        return field, None
    try:
        weight = float(written)
    except ValueError:
        weight = math.nan
    if not math.isfinite(weight):
        raise source.error(f"the weight in {quote(field)} is not a number such as 0.7", line)
    if weight < 0:
        raise source.error(f"the weight in {quote(field)} is negative", line)
    # A real submission has weights with no sense before them, which officially count as attempted and wrong.
    return sense, weight


def read_key(source: Source) -> list[AnswerLine]:
    """Read a key. Its senses are all right, so a weight there is more likely two senses written `1/3`."""
    table = read_answer_table(source, is_key=True)
    lines, is_table = table or _read_lines(source), bool(table)
    firsts: dict[tuple[str, str], AnswerLine] = {}
    for place, line in enumerate(lines):
        first = firsts.setdefault((line.lexelt, line.instance), line)
        differs = set(first.senses) != set(line.senses)
        if differs and not (_is_all_words(line, is_table) and _continues(line, first, lines[place - 1])):
            raise source.error(
                f"line {first.line} has other senses for {quote(line.instance)}; put an instance's senses on one line, "
                "and give splits that share ids a key each",
                line.line,
            )
        if "" in line.senses:
            raise source.error("a weight has no sense before it", line.line)
        if line.weights and max(line.weights) > 1:
            cause = "a key has no weights above 1; if the slash joins two senses, put a space there instead"
            raise source.error(cause, line.line)
    return _join_all_words(lines, is_table)


def _continues(line: AnswerLine, first: AnswerLine, previous: AnswerLine) -> bool:
    """Whether a line of an all-words key adds senses to an instance, and is not for another set that reuses its id."""
    lemmas = {sense.partition("%")[0] for sense in (*first.senses, *line.senses)}
    return previous.instance == line.instance or len(lemmas) == 1


def write_answer(lexelt: str, instance: str, senses: Iterable[str]) -> str:
    """A line of a key, with these senses and no weights."""
    # A reader takes what follows the last slash for a weight, so a sense with a slash needs one.
    return answer_line(lexelt, instance, (f"{sense}/1" if "/" in sense else sense for sense in senses))


def answer_line(lexelt: str, instance: str, fields: Iterable[str]) -> str:
    """A line of a key or an answer file. An all-words one has no column for the lexelt."""
    names = [instance] if is_all_words_id(instance) else [lexelt, instance]
    return " ".join(map(key_spelling, [*names, *fields])) + "\n"


class Matcher(Generic[T]):
    """Finds the instance that a line means: by its id, with the lexelt only to tell equal ids apart."""

    def __init__(self, instances: Iterable[tuple[str, str, T]], *, exact_ids: bool = False) -> None:
        """Takes (lexelt, instance id, anything) triples. Accents, case and `.0` may differ, unless `exact_ids`."""
        self._exact: dict[str, dict[str, T]] = defaultdict(dict)
        for lexelt, instance, value in instances:
            self._exact[key_spelling(instance)].setdefault(key_spelling(lexelt), value)
        self._loose: dict[str, list[str]] = defaultdict(list)
        if not exact_ids:
            for instance in self._exact:
                self._loose[loose_spelling(bare_spelling(instance))].append(instance)
        self._ids_repeat = any(len(lexelts) > 1 for lexelts in self._exact.values())

    def find(self, lexelt: str, instance: str) -> T | None:
        candidates = self._exact.get(key_spelling(instance))
        if candidates is None:
            spellings = self._loose.get(loose_spelling(bare_spelling(instance)), [])
            if len(spellings) != 1:
                return None
            candidates = self._exact[spellings[0]]
        if not self._ids_repeat or (not lexelt and len(candidates) == 1):
            return next(iter(candidates.values()))
        # Where words number their instances alike, a line that names one word is never for another's instance.
        if (value := candidates.get(key_spelling(lexelt))) is not None:
            return value
        alike = [value for name, value in candidates.items() if _same_word(name, lexelt)]
        return alike[0] if len(alike) == 1 else None


def _same_word(one: str, other: str) -> bool:
    (lemma, pos), (other_lemma, other_pos) = split_lexelt(one), split_lexelt(other)
    return loose_spelling(lemma) == loose_spelling(other_lemma) and (pos == other_pos or not pos or not other_pos)


def _recognises(source: Source) -> bool:
    """Instance ids are numbered or named after their lexelt, as the second words of prose are not."""
    rows = [fields for _, fields in islice(_below_header(source), 50)]
    keyed = [row for row in rows if len(row) >= 2 and row[0][0].isalnum()]
    named = sum(any(map(str.isdigit, row[1])) or row[1].startswith(row[0]) or is_all_words_id(row[0]) for row in keyed)
    if source.suffix == ".key" or source.stem.endswith(".key"):
        named = len(keyed)
    return named > 0 and named >= 0.7 * len(rows)


def _read(source: Source) -> Contents:
    return Contents(answers=read_key(source), notes=note_on_unread(source, is_key=True))


FORMATS = [
    Format("Table of answers", ("key",), has_only_answers, _read, 1),
    Format("SENSEVAL key", ("key",), _recognises, _read, -2),
    # With contexts or definitions it is more likely something else, and is a key when the user says so.
    Format("Table of answers", ("key",), lambda source: answer_table(source) is not None, _read, -9),
]
