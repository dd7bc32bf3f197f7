"""Tag new text with a finished run. Nothing is stored."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from cachetools import LRUCache, cached
from django.core.exceptions import ValidationError

from corpora.formats.parts.errors import quote
from corpora.formats.parts.limits import MAX_CONTEXT_LENGTH
from corpora.formats.targets import Marked, NoTarget, by_marks, by_offsets
from corpora.gold.history import as_of
from corpora.models import Lexelt, Sense
from corpora.text import tokens
from corpora.text.context import Context, Span
from corpora.text.finding import Entry, Finder
from ensemble.learning.config import CONSENSUS
from ensemble.models import Run
from ensemble.runs import predictors

MOST_TARGETS = 2000
"""In one request."""
NO_KNOWN_WORD = "None of this run's words is in the text."
_REACH = tokens.REACH + 500
"""More than any model reads on one side of a target."""
_AS_A_FILE = "Add it to the corpus as a file, or pipe it to `wsdweb predict`."


@dataclass(frozen=True)
class Target:
    text: str
    span: Span
    word: Lexelt | None
    """None for a marked target that the run does not know."""
    satellites: tuple[Span, ...] = ()

    @property
    def form(self) -> str:
        return self.text[slice(*self.span)]

    def context(self) -> Context:
        """The text within reach, as an import would store it."""
        left, right = max(0, self.span[0] - _REACH), self.span[1] + _REACH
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
        return dict(self.distribution)[self.sense] if self.sense else None

    @property
    def note(self) -> str:
        if self.target.word is None:
            return f"{quote(self.target.form)} is not a form of any word that this run knows."
        untrained = f"This run had nothing to learn {quote(self.target.word.name)} from"
        if self.sense and not self.votes:
            return f"{untrained}, so this is a guess from its senses' definitions."
        return "" if self.sense else f"{untrained}."


@dataclass(frozen=True)
class Tagging:
    text: str
    """Without its marks. The spans are into this."""
    tags: list[Tag]

    @property
    def note(self) -> str:
        return "" if self.tags else NO_KNOWN_WORD


def tag_text(run: Run, text: str, word: str = "", span: Span | None = None, satellites: Sequence[Span] = ()) -> Tagging:
    """Tag the target at `span`, or else those that are marked, or else every word that the run knows."""
    if len(text) > MAX_CONTEXT_LENGTH:
        raise ValidationError(f"The text has more than {MAX_CONTEXT_LENGTH:,} characters. {_AS_A_FILE}")
    tagger = Tagger(run, word)
    if satellites and not span:
        raise ValidationError("Satellites belong to one target, so they need its span.")
    marked = tagger.at_offsets(text, span, satellites) if span else by_marks(text)
    targets = list(islice(tagger.targets(marked, satellites), MOST_TARGETS + 1))
    if len(targets) > MOST_TARGETS:
        raise ValidationError(f"The text has more than {MOST_TARGETS:,} targets. {_AS_A_FILE}")
    return Tagging(marked.text, tagger.tag(targets))


class Tagger:
    def __init__(self, run: Run, word: str = "") -> None:
        """With `word`, a lexelt's name, only that is looked for, and every marked target is taken to be it."""
        predictors.require_models(run)
        self._run = run
        self._words, self._finder = _vocabulary(run, word)
        self._named = self._words.get(word)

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
            for word, start, end, particles in self._finder.find(text):
                yield Target(text, (start, end), self._words[word], particles)
        for start, end in marked.spans:
            if not text[start:end].strip() or not text[start:end].strip().isprintable():
                raise ValidationError("A mark must hold a word, within one line.")
            yield Target(text, (start, end), self._named or self._word_at(text, start, end), tuple(satellites))

    def _word_at(self, text: str, start: int, end: int) -> Lexelt | None:
        """What precedes the target tells a noun from a verb."""
        left = max(0, start - 200)
        return next((self._words[it.word] for it in self._finder.find(text[left:end]) if left + it.end > start), None)

    def tag(self, targets: Sequence[Target]) -> list[Tag]:
        tags, by_word = list(map(Tag, targets)), defaultdict(list)
        contexts = {}
        for index, target in enumerate(targets):
            if target.word:
                contexts[index] = replace(target.context(), shared=self._run.by_sentence)
                by_word[target.word.pk].append(index)
        found = as_of(Sense.objects.filter(lexelt__in=by_word), self._run.corpus_id, self._run.revision)
        named = {(sense.lexelt_id, sense.name): sense for sense in found}
        encoded = predictors.encode_together(self._run, list(contexts.values()))
        asked = {lexelt: [contexts[index] for index in indexes] for lexelt, indexes in by_word.items()}
        predicted = predictors.predict(self._run, asked, encoded=encoded)
        for lexelt, indexes in by_word.items():
            names, answers = predicted[lexelt]
            senses, consensus = [named[lexelt, name] for name in names], answers[CONSENSUS]
            for row, index in enumerate(indexes):
                if consensus.best[row] >= 0:
                    shares = zip(senses, consensus.distribution[row].round(6).tolist(), strict=True)
                    chosen = ((member, answers[member].best[row]) for member in self._run.config["members"])
                    tags[index] = Tag(
                        targets[index],
                        senses[consensus.best[row]],
                        tuple(sorted((pair for pair in shares if pair[1]), key=lambda pair: pair[0].position)),
                        tuple((member, senses[column]) for member, column in chosen if column >= 0),
                    )
        return tags


@cached(LRUCache(32), key=lambda run, only: (predictors.identity(run), run.corpus.edition, only), lock=threading.Lock())
def _vocabulary(run: Run, only: str) -> tuple[dict[str, Lexelt], Finder]:
    words = {word.name: word for word in Lexelt.objects.filter(pk__in=run.words.values("lexelt"))}
    if only and only not in words:
        raise ValidationError(f"Run {run.pk} has no word {quote(only)}. It has: {', '.join(islice(words, 100))}.")
    chosen = [words[only]] if only else words.values()
    return words, Finder(run.corpus.language, (Entry(w.name, w.lemma, w.pos, w.forms, w.left_out) for w in chosen))
