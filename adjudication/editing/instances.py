"""Correcting an instance's target, and excluding instances. Both are revisions, and both can be reversed."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import User
from adjudication.campaigns.locks import stop_corpus
from adjudication.campaigns.sending_back import call_off, send_back, terms_of, waiting_for_second_look
from adjudication.campaigns.settling import settle_anew
from adjudication.editing import giving_back
from adjudication.judging.decisions import MOST_IN_BULK
from adjudication.models import Item
from corpora.access import Role, require
from corpora.formats.parts.errors import counted, quote
from corpora.formats.targets import cuts_a_word
from corpora.gold import revisions
from corpora.gold.history import amend
from corpora.models import Amendment, Corpus, Instance, Revision, Sense
from corpora.text.context import Context
from corpora.text.neighbours import neighbours

_LONGEST_TARGET = 200


@dataclass(frozen=True)
class Exclusion:
    """What came of excluding instances, or of bringing them back."""

    excluded: bool
    changed: int
    sent_back: set[int] = field(default_factory=set)
    terms: str = ""

    def __str__(self) -> str:
        done = f"{counted(self.changed, 'instance')} {'excluded' if self.excluded else 'brought back'}."
        if not self.sent_back:
            return done
        return f"{done} Sent for judgement, as a sense was split or retired: {len(self.sent_back):,}. {self.terms}"


@transaction.atomic
def correct_target(user: User, instance: Instance, start: int, end: int, reason: str = "") -> None:
    """Mark other words of the instance's context as its target. Its gold stays."""
    corpus = revisions.lock(instance.lexelt.corpus_id)
    require(user, corpus, Role.MANAGER)
    instance.refresh_from_db()
    chosen = instance.text[start:end]
    if end > len(instance.text) or not 0 < len(chosen.strip()) <= _LONGEST_TARGET:
        raise ValidationError(f"A target is from 1 to {_LONGEST_TARGET} characters within the context.")
    start += len(chosen) - len(chosen.lstrip())
    end = start + len(chosen.strip())
    if instance.spans == [[start, end]]:
        return
    was = instance.text[slice(*instance.spans[0])]
    reason = f"Target corrected from {quote(was)} to {quote(chosen.strip())}. {reason}"
    apart = [[left, right] for left, right in instance.satellites if right <= start or left >= end]
    values = {"spans": [[start, end]], "satellites": apart}
    values |= neighbours(Context(instance.text, ((start, end),)))._asdict()
    _move_target(user, corpus, instance, values, reason)


def last_correction(instance: Instance) -> Amendment | None:
    """The latest correction of its target that has not been undone."""
    changes = list(instance.amendments.filter(before__has_key="spans").select_related("revision").order_by("id"))
    targets = [*(change.before["spans"] for change in changes), instance.spans]
    standing: list[Amendment] = []
    for change, target in zip(changes, targets[1:], strict=True):
        had = standing[-1].before if standing else {}
        if had.get("spans") == target and had.keys() == change.before.keys():  # it put back all that one changed
            standing.pop()
        else:
            standing.append(change)
    return standing[-1] if standing else None


@transaction.atomic
def undo_correction(user: User, instance: Instance, revision: int | None = None) -> None:
    """Put the target back, with all its parts. `revision` is that of the correction that the user has in mind."""
    corpus = revisions.lock(instance.lexelt.corpus_id)
    require(user, corpus, Role.MANAGER)
    instance.refresh_from_db()
    correction = last_correction(instance)
    if correction is None:
        raise ValidationError("This target has no correction to undo.", code="conflict")
    if revision not in (None, correction.revision.number):
        raise ValidationError("The target has changed since you looked, so nothing was undone.", code="conflict")
    restored = instance.text[slice(*correction.before["spans"][0])]
    reason = f"Target put back to {quote(restored)}, undoing revision {correction.revision.number}."
    _move_target(user, corpus, instance, correction.before, reason)


def _move_target(user: User, corpus: Corpus, instance: Instance, values: dict[str, Any], reason: str) -> None:
    # The labels are given again, so that the instance's history shows the change.
    senses = [sense.pk for sense in revisions.gold_of([instance], corpus.revision).get(instance.pk, [])]
    sources = revisions.sources_of([instance.pk], corpus.revision)
    amend(_revise(user, corpus, {instance.pk: senses}, sources, reason), [(instance, values)])


@transaction.atomic
def set_excluded(user: User, corpus: Corpus, instances: Collection[int], excluded: bool, reason: str = "") -> Exclusion:
    """Exclude instances, or bring them back. An excluded instance has no gold, and gets it back on its return."""
    corpus = stop_corpus(corpus.pk)
    require(user, corpus, Role.MANAGER)
    if not 0 < len(instances) <= MOST_IN_BULK:
        raise ValidationError(f"Choose from 1 to {MOST_IN_BULK:,} instances.")
    found = list(Instance.objects.filter(lexelt__corpus=corpus, pk__in=instances).only("lexelt", "excluded"))
    if len(found) != len(set(instances)):
        raise ValidationError(f"The instances must all be of {corpus.name}.")
    changing = [instance for instance in found if instance.excluded != excluded]
    if not changing:
        return Exclusion(excluded, 0)
    if not excluded:
        return _bring_back(user, corpus, changing, reason)
    revision = _revise(user, corpus, {instance.pk: [] for instance in changing}, {}, f"Excluded. {reason}")
    amend(revision, [(instance, {"excluded": True}) for instance in changing])
    return Exclusion(True, len(changing))


def _bring_back(user: User, corpus: Corpus, instances: list[Instance], reason: str) -> Exclusion:
    """They catch up with what they missed: changes to their senses, and answers given or changed meanwhile."""
    back = giving_back.on_return(corpus, instances)
    revision = _revise(user, corpus, back.labels, back.sources, f"Brought back. {reason}")
    amend(revision, [(instance, {"excluded": False}) for instance in instances])
    call_off(back.needless_looks())

    keys = back.labels.keys()
    retired = Sense.objects.filter(lexelt__in={each.lexelt_id for each in instances}, retired=True, merged=False)
    asked = set(waiting_for_second_look(keys).values_list("instance", flat=True))
    stale = (back.barred - asked) | (giving_back.judged_with(list(retired)) & keys)
    campaigns = send_back(user, corpus, stale, "a sense was split or retired") if stale else []

    settle_anew(giving_back.resting_on_judgements(Item.objects.filter(instance__in=keys)))
    return Exclusion(False, len(instances), stale, terms_of(campaigns))


def target_warning(instance: Instance) -> str:
    """A warning if the target is only part of a word. That is no refusal, as it is right in a compound.

    A script with no spaces gives no warning.
    """
    text, (start, end) = instance.text, instance.spans[0]
    if cuts_a_word(text, (start, end)):
        return f"The target {quote(text[start:end])} is only part of a word. Unless you meant that, correct it again."
    return ""


def _revise(user: User, corpus: Corpus, labels: dict[int, list[int]], sources: dict[int, str], reason: str) -> Revision:
    return revisions.add_revision(corpus.pk, labels, Revision.Source.INSTANCES, user, reason.strip(), sources)
