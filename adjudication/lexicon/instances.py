"""Correcting an instance's target, and excluding instances. Both are revisions, and both can be reversed."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import User
from adjudication.decisions import MOST_IN_BULK
from corpora import gold
from corpora.access import Role, require
from corpora.formats.errors import quote
from corpora.formats.targets import cuts_a_word
from corpora.history import after_merges, amend, merged_senses
from corpora.models import Amendment, Corpus, Instance, Revision, Sense
from corpora.text.context import Context
from corpora.text.neighbours import neighbours

_LONGEST_TARGET = 200


@transaction.atomic
def correct_target(user: User, instance: Instance, start: int, end: int, reason: str = "") -> None:
    """Its gold stays."""
    corpus = gold.lock(instance.lexelt.corpus_id)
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
    # The labels are given again, so that the instance's history shows the change.
    amend(_relabel(user, corpus, {instance.pk: corpus.revision}, reason), [(instance, values)])


@transaction.atomic
def set_excluded(user: User, corpus: Corpus, instances: Collection[int], excluded: bool, reason: str = "") -> int:
    """An excluded instance has no gold, and gets it back on its return. Gives how many changed."""
    corpus = gold.lock(corpus.pk)
    require(user, corpus, Role.MANAGER)
    if not 0 < len(instances) <= MOST_IN_BULK:
        raise ValidationError(f"Choose from 1 to {MOST_IN_BULK:,} instances.")
    found = list(Instance.objects.filter(lexelt__corpus=corpus, pk__in=instances).only("excluded"))
    if len(found) != len(set(instances)):
        raise ValidationError(f"The instances must all be of {corpus.name}.")
    if changing := [instance for instance in found if instance.excluded != excluded]:
        exclusions = Amendment.objects.filter(instance__in=changing, before__has_key="excluded").order_by("id")
        last = {key: number - 1 for key, number in exclusions.values_list("instance", "revision__number")}
        revisions = {instance.pk: 0 if excluded else last[instance.pk] for instance in changing}
        revision = _relabel(user, corpus, revisions, f"{'Excluded' if excluded else 'Brought back'}. {reason}")
        amend(revision, [(instance, {"excluded": excluded}) for instance in changing])
    return len(changing)


def target_warning(instance: Instance) -> str:
    """Part of a word is no refusal, as it is right in a compound. A script with no spaces gives no warning."""
    text, (start, end) = instance.text, instance.spans[0]
    if cuts_a_word(text, (start, end)):
        return f"The target {quote(text[start:end])} is only part of a word. Unless you meant that, correct it again."
    return ""


def _relabel(user: User, corpus: Corpus, revisions: dict[int, int], reason: str) -> Revision:
    """Give each instance the gold that it had at its revision, unless a sense of that was retired and not merged."""
    labels, sources = {key: list[int]() for key in revisions}, dict[int, str]()
    own = Sense.objects.filter(lexelt__corpus=corpus)
    merged, retired = merged_senses(own), set(own.filter(retired=True).values_list("id", flat=True))
    for number in set(revisions.values()):
        keys = [key for key in revisions if revisions[key] == number]
        had = gold.gold_of(Instance.objects.filter(pk__in=keys), number)
        now = {key: after_merges((sense.pk for sense in senses), merged) for key, senses in had.items()}
        lost = {key for key, senses in now.items() if retired.intersection(senses)}
        labels |= {key: senses for key, senses in now.items() if key not in lost}
        sources |= gold.sources_of(set(keys) - lost, number)
    return gold.add_revision(corpus.pk, labels, Revision.Source.INSTANCES, user, reason.strip(), sources)
