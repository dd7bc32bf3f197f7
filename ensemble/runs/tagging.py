"""Tag new text with a finished run. Nothing is stored."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import TypeVar

from django.core.exceptions import ValidationError

from corpora.formats.parts.errors import quote
from corpora.formats.parts.limits import MAX_CONTEXT_LENGTH
from corpora.formats.parts.wordnets import Word
from corpora.formats.targets import Marked, NoTarget, by_marks, by_offsets
from corpora.gold.history import as_of
from corpora.inventories import ListedSense, listed_senses
from corpora.models import Lexelt, Sense
from corpora.text import tokens
from corpora.text.context import Context, Span
from corpora.text.finding import AllWordsFinder, Finder
from corpora.text.sentences import sentence_starts, unwrapped
from ensemble.learning.config import CONSENSUS
from ensemble.learning.output import Answers
from ensemble.models import Run
from ensemble.runs import predictors
from ensemble.runs.vocabulary import vocabulary_of_run

MOST_TARGETS = 2000
"""In one request."""
NO_KNOWN_WORD = "None of this run's words is in the text."
_REACH = tokens.REACH + 500
"""More than any model reads on one side of a target."""
_AS_A_FILE = "Add it to the corpus as a file, or pipe it to `wsdweb predict`."
_MARK_REACH = 200
_WORDS_A_QUERY = 900

_Key = TypeVar("_Key")
_Predicted = tuple[tuple[str, ...], dict[str, Answers]]


@dataclass(frozen=True)
class Target:
    text: str
    span: Span
    word: Lexelt | None
    """None for a marked target that the run does not know. One that only its wordnet has is not saved."""
    satellites: tuple[Span, ...] = ()
    reach: Span | None = None
    """The text that is its context, if that is less than all."""

    @property
    def form(self) -> str:
        return self.text[slice(*self.span)]

    def context(self) -> Context:
        """The text within reach, as an import would store it."""
        left, right = max(0, self.span[0] - _REACH), self.span[1] + _REACH
        if self.reach:
            left, right = max(left, self.reach[0]), min(right, self.reach[1])
        spans = sorted({self.span, *(span for span in self.satellites if left <= span[0] and span[1] <= right)})
        context = Marked(self.text[left:right], tuple((a - left, b - left) for a, b in spans)).context()
        own = context.spans[spans.index(self.span)]
        return replace(context, spans=(own,), satellites=tuple(span for span in context.spans if span != own))


@dataclass(frozen=True)
class Tag:
    target: Target
    sense: Sense | None = None
    distribution: tuple[tuple[Sense, float], ...] = ()
    """The consensus's, in the word's order of senses."""
    votes: tuple[tuple[str, Sense], ...] = ()
    """The answer of each member that gave one."""

    @property
    def confidence(self) -> float | None:
        return next((share for sense, share in self.distribution if sense is self.sense), None)

    @property
    def note(self) -> str:
        if self.target.word is None:
            return f"{quote(self.target.form)} is not a form of any word that this run knows."
        untrained = f"This run had nothing to learn {quote(self.target.word.name)} from"
        if self.sense and not self.votes:
            return f"{untrained}, so this is a guess from its sense list."
        return "" if self.sense else f"{untrained}."


@dataclass(frozen=True)
class Tagging:
    text: str
    """Without its marks. The spans are into this."""
    tags: list[Tag]

    @property
    def note(self) -> str:
        return "" if self.tags else NO_KNOWN_WORD


def tag_text(
    run: Run,
    text: str,
    word: str = "",
    span: Span | None = None,
    satellites: Sequence[Span] = (),
    all_words: bool | None = None,
) -> Tagging:
    """Tag the target at `span`, or else those that are marked, or else every word that the run knows."""
    if len(text) > MAX_CONTEXT_LENGTH:
        raise ValidationError(f"The text has more than {MAX_CONTEXT_LENGTH:,} characters. {_AS_A_FILE}")
    tagger = Tagger(run, word, all_words)
    if satellites and not span:
        raise ValidationError("Satellites belong to one target, so they need its span.")
    marked = tagger.at_offsets(text, span, satellites) if span else by_marks(text)
    targets = list(islice(tagger.targets(marked, satellites), MOST_TARGETS + 1))
    if len(targets) > MOST_TARGETS:
        raise ValidationError(f"The text has more than {MOST_TARGETS:,} targets. {_AS_A_FILE}")
    return Tagging(marked.text, tagger.tag(targets))


class Tagger:
    def __init__(self, run: Run, word: str = "", all_words: bool | None = None) -> None:
        """With `word`, a lexelt's name, only that is looked for, and every marked target is taken to be it.

        `all_words` looks for every word of the corpus's wordnet. By default, only an all-words corpus's run does.
        """
        predictors.require_models(run)
        self._run = run
        self._vocabulary = vocabulary = vocabulary_of_run(run)
        if all_words and not vocabulary.has_wordnet:
            raise ValidationError(f"{run.corpus.name} came with no wordnet, so only its own words can be tagged.")
        self._all_words = vocabulary.is_all_words if all_words is None else all_words
        self._named = vocabulary.word(word) if word else None
        if word and not self._named:
            known = ", ".join(islice(vocabulary.own, 100))
            raise ValidationError(f"Run {run.pk} has no word {quote(word)}. It has: {known}.")
        self._named_finder = vocabulary.finder_of(self._named) if self._named else None

    def at_offsets(self, text: str, span: Span, satellites: Sequence[Span]) -> Marked:
        try:
            marked = by_offsets(text, [span], "", self._named.lemma if self._named else "")
            for satellite in satellites:
                by_offsets(marked.text, [satellite], "", "")
        except NoTarget as error:
            raise ValidationError(f"The span is wrong: {error}.") from error
        spans = sorted([span, *satellites])
        if any(one[1] > other[0] for one, other in pairwise(spans)):
            raise ValidationError("The target and its satellites must not overlap.")
        return marked

    def targets(self, marked: Marked, satellites: Sequence[Span] = ()) -> Iterator[Target]:
        text = marked.text
        if not marked.spans:
            yield from self._found(text)
        for start, end in marked.spans:
            if not text[start:end].strip() or not text[start:end].strip().isprintable():
                raise ValidationError("A mark must hold a word, within one line.")
            yield Target(text, (start, end), self._named or self._word_at(text, start, end), tuple(satellites))

    def _found(self, text: str) -> Iterator[Target]:
        flowing = unwrapped(text)
        starts = [*sentence_starts(flowing), len(text)] if self._vocabulary.is_all_words else []
        for name, start, end, particles in self._finder().find(flowing):
            reach = _with_neighbours(starts, start, end) if starts else None
            yield Target(text, (start, end), self._vocabulary.word(name), particles, reach)

    def _finder(self) -> AllWordsFinder | Finder:
        if self._named_finder:
            return self._named_finder
        return self._vocabulary.all_words_finder if self._all_words else self._vocabulary.own_finder

    def _word_at(self, text: str, start: int, end: int) -> Lexelt | None:
        """Whoever marks a word wants its sense, so any of a wordnet's will do where the run's own don't."""
        name = _name_at(self._finder(), text, start, end)
        if not name and self._vocabulary.has_wordnet:
            name = _name_at(self._vocabulary.all_words_finder, text, start, end)
        return self._vocabulary.word(name) if name else None

    def tag(self, targets: Sequence[Target]) -> list[Tag]:
        tags, contexts = list(map(Tag, targets)), {}
        own: dict[int, list[int]] = defaultdict(list)
        listed: dict[Word, list[int]] = defaultdict(list)
        for index, target in enumerate(targets):
            if word := target.word:
                contexts[index] = replace(target.context(), shared=self._run.by_sentence)
                indexes = own[word.pk] if word.pk else listed[word.lemma, word.pos]
                indexes.append(index)
        encoded = predictors.encode_together(self._run, list(contexts.values()))

        def contexts_of(by_word: Mapping[_Key, list[int]]) -> dict[_Key, list[Context]]:
            return {word: [contexts[index] for index in indexes] for word, indexes in by_word.items()}

        def answer(indexes: list[int], senses: Mapping[str, Sense], predicted: _Predicted) -> None:
            names, answers = predicted
            columns = [senses[name] for name in names]
            for row, index in enumerate(indexes):
                tags[index] = self._tag(targets[index], columns, answers, row)

        own_senses = self._own_senses(list(own))
        for lexelt, predicted in predictors.predict(self._run, contexts_of(own), encoded=encoded).items():
            answer(own[lexelt], own_senses[lexelt], predicted)
        if listed:
            senses = listed_senses(self._run.corpus_id, listed)
            for pair, predicted in predictors.predict_listed(self._run, contexts_of(listed), encoded).items():
                answer(listed[pair], _unsaved(senses[pair]), predicted)
        return tags

    def _own_senses(self, lexelts: list[int]) -> dict[int, dict[str, Sense]]:
        """By name, as they were at the run's revision."""
        batches = (lexelts[start : start + _WORDS_A_QUERY] for start in range(0, len(lexelts), _WORDS_A_QUERY))
        stored = (sense for batch in batches for sense in Sense.objects.filter(lexelt__in=batch))
        senses: dict[int, dict[str, Sense]] = defaultdict(dict)
        for sense in as_of(stored, self._run.corpus_id, self._run.revision):
            senses[sense.lexelt_id][sense.name] = sense
        return senses

    def _tag(self, target: Target, senses: list[Sense], answers: Mapping[str, Answers], row: int) -> Tag:
        consensus = answers[CONSENSUS]
        if consensus.best[row] < 0:
            return Tag(target)
        shares = zip(senses, consensus.distribution[row].round(6).tolist(), strict=True)
        distribution = sorted((pair for pair in shares if pair[1]), key=lambda pair: pair[0].position)
        chosen = ((member, answers[member].best[row]) for member in self._run.config["members"] if member in answers)
        votes = tuple((member, senses[column]) for member, column in chosen if column >= 0)
        return Tag(target, senses[consensus.best[row]], tuple(distribution), votes)


def _with_neighbours(starts: list[int], start: int, end: int) -> Span:
    """A target's sentence with the one on either side, which is the context in an all-words corpus."""
    before = max(0, bisect_right(starts, start) - 2)
    after = min(len(starts) - 1, bisect_left(starts, end) + 1)
    return starts[before], starts[after]


def _name_at(finder: AllWordsFinder | Finder, text: str, start: int, end: int) -> str:
    """The word that a mark holds, as read in its context; failing that, without what follows it; then alone."""
    left = max(0, start - _MARK_REACH)
    for first, last in ((left, end + _MARK_REACH), (left, end), (start, end)):
        for found in finder.find(text[first:last]):
            if (first + found.start, first + found.end) == (start, end):
                return found.word
    return next((found.word for found in finder.find(text[left:end]) if left + found.end > start), "")


def _unsaved(senses: Sequence[ListedSense]) -> dict[str, Sense]:
    return {
        sense.key: Sense(name=sense.key, definition=sense.definition, origin=Sense.Origin.INVENTORY, position=position)
        for position, sense in enumerate(senses)
    }
