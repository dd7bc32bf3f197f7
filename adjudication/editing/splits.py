"""Setting aside a random test split for each word, with documents kept whole."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.models import User
from adjudication.campaigns.locks import stop_corpus
from adjudication.models import BY_MODEL, IS_LIVE, Campaign, Decision, Item, Judgement
from corpora.access import Role, require
from corpora.gold import revisions
from corpora.gold.history import amend, splits_before_moves
from corpora.models import Corpus, Instance, Lexelt, Revision
from corpora.split_policy import MODEL_ADVICE

_TEST = Instance.Split.TEST


@dataclass(frozen=True)
class SetAside:
    revision: int
    instances: dict[str, int]
    """By word, how many went to the test split."""

    def __str__(self) -> str:
        without = [word for word, count in self.instances.items() if not count]
        text = f"Instances set aside as the test split: {sum(self.instances.values()):,}."
        if without:
            text += f" None for {', '.join(without[:20])}: no whole document of a fitting size is free."
        return text


@transaction.atomic
def set_aside(user: User, corpus: Corpus, percent: int, seed: int = 0, divide_documents: bool = False) -> SetAside:
    """Move a random share of each word's instances to the test split, unless the word already has one."""
    corpus = stop_corpus(corpus.pk)
    require(user, corpus, Role.MANAGER)
    words = corpus.lexelts.exclude(instances__split=_TEST)
    if not words:
        raise ValidationError("Every word already has a test split.", "conflict")
    swayed = _swayed_by_a_model(corpus)
    documents = _documents(words, not divide_documents)
    drawn = {word.name: _draw(documents[word.pk], swayed, percent / 100, seed) for word in words}
    if not any(drawn.values()):
        raise ValidationError(
            "No word has a document that is near that share of its instances and that no model has pointed to. "
            "Import the text as more files, or let documents be divided."
        )
    reason = f"Set aside {percent}% as a test split, by {'instance' if divide_documents else 'document'}, seed {seed}."
    revision = revisions.add_revision(corpus.pk, {}, Revision.Source.INSTANCES, user, reason)
    amend(revision, [(instance, {"split": _TEST}) for own in drawn.values() for instance in own])
    moved = Item.objects.filter(instance__in=revision.amendments.values("instance"))
    moved.filter(judgements=None, leases=None).delete()
    moved.update(suggestion=None, confidence=None)
    return SetAside(revision.number, {word: len(own) for word, own in drawn.items()})


def is_judged_blind(instance: Instance) -> bool:
    """Whether it is a test instance that waits for judges or an adjudicator, whom no model's answer may sway."""
    return _waiting_blind().filter(instance=instance).exists()


def kept_from_models(corpus: Corpus, among: Collection[int] | None = None) -> set[int]:
    """The instances that nobody may decide on a model's advice: those judged blind, and a split set aside here."""
    set_aside = splits_before_moves(corpus.pk, 0).exclude(MODEL_ADVICE.where())
    narrowing = Q() if among is None else Q(instance__in=among)
    barred = (_waiting_blind().filter(campaign__corpus=corpus), set_aside)
    return {key for rows in barred for key in rows.filter(narrowing).values_list("instance", flat=True)}


def _waiting_blind() -> QuerySet[Item]:
    asked = Q(state=Item.State.OPEN) & ~Q(campaign__state=Campaign.State.CLOSED)
    return Item.objects.filter(IS_LIVE, asked | Q(state=Item.State.CONFLICT)).exclude(MODEL_ADVICE.where()).order_by()


def _swayed_by_a_model(corpus: Corpus) -> set[int]:
    """The instances that a model labelled, chose for judgement or grouped, or whose judge saw its answer."""
    judged = Judgement.objects.filter(Q(item__origin__in=BY_MODEL) | Q(suggested=True), item__campaign__corpus=corpus)
    on_map = Q(from_map=True, undone_by=None)
    decided = Decision.objects.filter(Q(run__isnull=False) | on_map, revision__corpus=corpus)
    accepted = revisions.reached_by(corpus, [Revision.Source.MODEL])
    return {*judged.values_list("item__instance", flat=True), *decided.values_list("instance", flat=True), *accepted}


def _documents(words: QuerySet[Lexelt], whole: bool) -> dict[int, dict[str, list[Instance]]]:
    """By word and document. Unless documents are kept `whole`, each instance is one."""
    documents: dict[int, dict[str, list[Instance]]] = defaultdict(lambda: defaultdict(list))
    instances = Instance.objects.filter(lexelt__in=words, excluded=False)
    for instance in instances.only("lexelt", "name", "document", "split"):
        document = instance.document if whole else ""
        documents[instance.lexelt_id][document or instance.name].append(instance)
    return documents


def _draw(documents: dict[str, list[Instance]], swayed: set[int], share: float, seed: int) -> list[Instance]:
    """Takes each document that brings the split nearer its size. All words go through documents in one order."""
    total, drawn = sum(map(len, documents.values())), list[Instance]()
    for name in _shuffled(documents, seed):
        size = len(documents[name])
        fits = len(drawn) + size / 2 <= share * total and len(drawn) + size < total
        if fits and swayed.isdisjoint(instance.pk for instance in documents[name]):
            drawn += documents[name]
    return drawn


def _shuffled(names: Iterable[str], seed: int) -> list[str]:
    return sorted(names, key=lambda name: hashlib.sha256(f"test {seed} {name}".encode()).digest())
