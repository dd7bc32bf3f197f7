"""Each judged instance's votes and estimated distribution, from all of a corpus's campaigns."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db.models import Count, Q, QuerySet, Sum

from adjudication.models import Item, Judgement, Origin
from corpora.gold.history import after_merges, merged_senses
from corpora.models import IS_OWN_SENSE, Corpus, Sense
from corpora.split_policy import MODEL_ADVICE, only_in_test_key
from corpora.text.arrays import Ints
from ensemble.evaluation.agreement import NO_ANSWER
from ensemble.evaluation.dawid_skene import dawid_skene

Answer = tuple[int, ...]
"""Its senses' keys, ascending. With none, it says “not this word”."""
ANOTHER_WORD = 0
"""Stands for that answer among the keys of senses."""

_Answers = dict[int, dict[str, Answer]]
"""By instance and annotator."""


@dataclass(frozen=True, slots=True)
class SoftLabel:
    """One instance's answers. Each distinct set of senses is an answer of its own."""

    instance: int
    lexelt: int
    given: Counter[Answer]
    probabilities: dict[Answer, float]

    @property
    def votes(self) -> dict[int, float]:
        return _by_sense(self.given)

    @property
    def estimate(self) -> dict[int, float]:
        return _by_sense(self.probabilities)

    @property
    def has_choice(self) -> bool:
        """If not, its word has one sense and nobody said otherwise. Its probability is then 1 for want of another."""
        return len(self.probabilities) > 1

    @property
    def likeliest(self) -> Answer:
        """Of the answers that someone gave."""
        return max(self.given, key=self.probabilities.__getitem__)

    @property
    def probability(self) -> float:
        return self.probabilities[self.likeliest]


def _by_sense(weights: Mapping[Answer, float]) -> dict[int, float]:
    """The heaviest first. An answer of several senses shares its weight among them."""
    shares: dict[int, float] = defaultdict(float)
    for answer, weight in weights.items():
        for sense in answer or (ANOTHER_WORD,):
            shares[sense] += weight / max(len(answer), 1)
    return dict(sorted(shares.items(), key=lambda pair: (-pair[1], pair[0])))


def counted_judgements(corpus_id: int, blind: bool = False) -> QuerySet[Judgement]:
    """Those that stand. One made with a model's suggestion never counts in the test split, nor anywhere if `blind`."""
    unprompted = Q(suggested=False)
    found = Judgement.objects.filter(
        unprompted if blind else unprompted | MODEL_ADVICE.where("item__instance__split"),
        item__campaign__corpus=corpus_id,
        item__instance__excluded=False,
        status=Judgement.Status.CURRENT,
    )
    return found.exclude(item__origin=Origin.CHECK).exclude(item__state=Item.State.SENT_BACK)


def soft_labels(corpus: Corpus, blind: bool = False) -> list[SoftLabel]:
    """In order of word and instance. The model is fitted to the whole corpus, so callers narrow the list afterwards."""
    judged = counted_judgements(corpus.pk, blind).aggregate(Count("id"), Sum("id"))
    return _soft_labels(corpus.pk, blind, (corpus.created_at, corpus.revision, *judged.values()))


@lru_cache(2)
def _soft_labels(corpus_id: int, blind: bool, state: Hashable) -> list[SoftLabel]:
    """That reads every judgement, so it is kept for a `state`."""
    senses = Sense.objects.filter(lexelt__corpus=corpus_id)
    words = _answers_by_word(counted_judgements(corpus_id, blind), senses)
    offered = _offered(senses.filter(lexelt__in=counted_judgements(corpus_id, blind).values("item__lexelt")))
    choices = {
        lexelt: sorted(offered[lexelt].union(*(own.values() for own in answers.values())))
        for lexelt, answers in words.items()
    }
    people = sorted({name for answers in words.values() for own in answers.values() for name in own})
    judges = {name: number for number, name in enumerate(people)}
    matrices = (_matrix(answers, choices[lexelt], judges) for lexelt, answers in words.items())
    truth = dawid_skene(matrices, [len(own) for own in choices.values()])
    return [
        SoftLabel(instance, lexelt, Counter(own.values()), dict(zip(choices[lexelt], row, strict=True)))
        for (lexelt, answers), rows in zip(words.items(), truth.senses, strict=True)
        for (instance, own), row in zip(answers.items(), rows.tolist(), strict=True)
    ]


def _answers_by_word(judgements: QuerySet[Judgement], senses: QuerySet[Sense]) -> dict[int, _Answers]:
    """Each person's latest, as it reads after any merges. One that names a retired sense no longer says anything."""
    merged, retired = merged_senses(senses), set(senses.filter(retired=True).values_list("id", flat=True))
    words: dict[int, _Answers] = defaultdict(lambda: defaultdict(dict))
    in_order = judgements.order_by("item__lexelt_id", "item__instance_id", "id")
    for lexelt, instance, annotator, said in in_order.values_list(
        "item__lexelt", "item__instance", "annotator", "answer"
    ):
        answer = tuple(sorted(after_merges(said, merged)))
        if retired.isdisjoint(answer):
            words[lexelt][instance][annotator] = answer
    return words


def _offered(senses: QuerySet[Sense]) -> dict[int, set[Answer]]:
    """By word, the senses that judges could choose, so that one which nobody has chosen keeps some chance."""
    own = senses.filter(IS_OWN_SENSE)
    offered: dict[int, set[Answer]] = defaultdict(set)
    for lexelt, key in own.exclude(pk__in=only_in_test_key(senses)).values_list("lexelt", "id"):
        offered[lexelt].add((key,))
    return offered


def _matrix(answers: _Answers, choices: list[Answer], judges: dict[str, int]) -> Ints:
    """(judges, instances) places in `choices`."""
    places = {answer: place for place, answer in enumerate(choices)}
    chosen = np.full((len(judges), len(answers)), NO_ANSWER)
    for column, own in enumerate(answers.values()):
        for name, answer in own.items():
            chosen[judges[name], column] = places[answer]
    return chosen
