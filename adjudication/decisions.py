"""Deciding an instance's gold, and taking a decision back. Either adds a revision."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from adjudication.models import Decision
from corpora import gold
from corpora.access import Role, require, role_in, visible_corpora
from corpora.formats.names import key_spelling
from corpora.models import SHARED_SENSES, Corpus, Instance, Lexelt, Revision, Sense
from ensemble.models import Run

MAX_REASON_LENGTH = 2000


def visible_decisions(user: Any) -> QuerySet[Decision]:
    decisions = Decision.objects.filter(revision__corpus__in=visible_corpora(user))
    related = ("revision__author", "revision__corpus", "instance__lexelt", "undone_by")
    return decisions.select_related(*related).prefetch_related("revision__labels__sense")


def standing(corpus: Corpus) -> QuerySet[Decision]:
    return Decision.objects.filter(revision__corpus=corpus, undone_by=None)


def used_by(run: Run) -> QuerySet[Decision]:
    """The decisions that stood when the run read the gold, on instances that it could learn from."""
    made = Decision.objects.filter(revision__corpus=run.corpus_id, revision__number__lte=run.revision)
    return made.exclude(undone_by__number__lte=run.revision).exclude(instance__split=Instance.Split.TEST)


@transaction.atomic
def decide(
    user: User,
    instance: Instance,
    senses: Sequence[str],
    reason: str = "",
    run: Run | None = None,
    seen: int | None = None,
) -> Decision:
    """`seen` is the corpus's revision when the user looked; a change to the instance since then is a conflict."""
    corpus = gold.lock(instance.lexelt.corpus_id)
    require(user, corpus, Role.ADJUDICATOR)
    if run and run.corpus_id != corpus.pk:
        raise ValidationError(f"Run {run.pk} is of another corpus.")
    if len(reason) > MAX_REASON_LENGTH or "\0" in reason:
        raise ValidationError(f"A reason is plain text of at most {MAX_REASON_LENGTH:,} characters.")
    chosen = _senses(instance.lexelt, senses)
    history = gold.history_of(instance)
    if seen is not None and history and history[0].revision.number > seen:
        latest = history[0]
        repeated = instance.decisions.filter(revision=latest.revision, revision__author=user).first()
        if repeated and set(latest.senses) == set(chosen):
            return repeated  # the same request, sent twice
        now = " or ".join(sense.name for sense in latest.senses) or "unlabelled"
        raise ValidationError(f"{latest.revision.author} has just made this instance {now}. Look again.", "conflict")
    revision = gold.add_revision(
        corpus.pk, {instance.pk: [s.pk for s in chosen]}, Revision.Source.ADJUDICATED, user, reason
    )
    return Decision.objects.create(revision=revision, instance=instance, run=run)


def _senses(lexelt: Lexelt, names: Sequence[str]) -> list[Sense]:
    if not names:
        raise ValidationError("Choose at least one sense. U means that none fits.")
    known = {key_spelling(sense.name): sense for sense in lexelt.senses.exclude(origin=Sense.Origin.OUTSIDE)}
    for name in names:
        if name in SHARED_SENSES and name not in known:
            details = {"origin": Sense.Origin.GOLD, "position": len(known)}
            known[name], _ = lexelt.senses.update_or_create(name=name, defaults=details)
        elif key_spelling(name) not in known:
            raise ValidationError(f"“{name[:80]}” is not a sense of {lexelt.name}.")
    return list(dict.fromkeys(known[key_spelling(name)] for name in names))


@transaction.atomic
def undo(user: User, decision: Decision) -> None:
    """Gives the instance the gold that it had before. The decision stays in its history."""
    corpus, instance = gold.lock(decision.revision.corpus_id), decision.instance
    require(user, corpus, Role.ADJUDICATOR)
    if decision.revision.author_id != user.pk and role_in(user, corpus) != Role.MANAGER:
        raise PermissionDenied("Only its author or a manager can undo a decision.")
    latest = instance.decisions.filter(undone_by=None).first()
    if latest != decision:
        later = latest and latest.pk > decision.pk
        raise ValidationError("Undo the later decision on it first." if later else "It is already undone.", "conflict")
    number = decision.revision.number
    before = {instance.pk: [sense.pk for sense in gold.gold_of([instance], number - 1).get(instance.pk, [])]}
    decision.undone_by = gold.add_revision(corpus.pk, before, Revision.Source.UNDO, user, f"Undoes revision {number}.")
    decision.save(update_fields=["undone_by"])
