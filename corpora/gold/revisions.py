"""Reading gold at a revision, and the one way of changing it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404

from accounts.models import User
from corpora.bulk import insert_rows, update_row
from corpora.formats.records import LABEL_SOURCES
from corpora.models import Corpus, Instance, Label, Revision, Sense
from corpora.prepared import prepared

REVISION_NAMES = ("imported", "latest")
_BATCH = 2000


@dataclass(frozen=True)
class Change:
    revision: Revision
    senses: list[Sense]


def resolve_revision(corpus: Corpus, written: str | int | None, default: int | None = None) -> int:
    """The revision that `imported`, `latest`, a number or a release's name means."""
    if written is None or written == "":
        return default or corpus.revision
    name = str(written).strip()
    if name.lower() in REVISION_NAMES:
        return corpus.imported if name.lower() == "imported" else corpus.revision
    if name.isascii() and name.isdigit() and len(name) < 10 and 1 <= int(name) <= corpus.revision:
        return int(name)
    if name.isprintable() and (release := corpus.releases.filter(name=name).first()):
        return release.revision
    raise ValidationError(
        f"The gold revision must be imported, latest, a release's name or a number from 1 to {corpus.revision}."
    )


def labels_at(number: int) -> QuerySet[Label]:
    """The labels that make up the gold at a revision."""
    return last_labels(number).filter(sense__isnull=False)


def last_labels(number: int) -> QuerySet[Label]:
    """As `labels_at`, with those that have no sense: they clear the gold, or say “not this word”."""
    later = Label.objects.filter(instance=OuterRef("instance"), number__gt=OuterRef("number"), number__lte=number)
    return Label.objects.filter(~Exists(later), number__lte=number)


def rulings_at(number: int) -> QuerySet[Label]:
    """The gold labels with those that say “not this word”. One that only clears the gold has the default source."""
    return last_labels(number).exclude(sense=None, source=Revision.Source.IMPORT)


def gold_of(instances: Iterable[Instance], number: int) -> dict[int, list[Sense]]:
    """The gold senses by instance key, for a page of instances or a queryset of them."""
    chosen = instances if isinstance(instances, QuerySet) else [instance.pk for instance in instances]
    pairs = list(labels_at(number).filter(instance__in=chosen).order_by("id").values_list("instance", "sense"))
    senses = Sense.objects.in_bulk({sense for _, sense in pairs})
    gold = defaultdict(list)
    for instance, sense in pairs:
        gold[instance].append(senses[sense])
    return dict(gold)


def sources_of(instance_keys: Iterable[int], number: int) -> dict[int, str]:
    """How each instance came by its gold. One with a source and no gold was found not to be its word."""
    ruled = rulings_at(number)
    keys, sources = list(instance_keys), dict[int, str]()
    for start in range(0, len(keys), _BATCH):
        sources |= ruled.filter(instance__in=keys[start : start + _BATCH]).values_list("instance", "source")
    return sources


def reached_by(corpus: Corpus, sources: Collection[str]) -> list[int]:
    """The instances whose latest label has one of these sources, which outlast an undo, a merge or a release."""
    labels = last_labels(corpus.revision).filter(revision__corpus=corpus, source__in=sources)
    return list(labels.values_list("instance", flat=True))


def history_of(instance: Instance) -> list[Change]:
    """Every change to an instance's gold, newest first."""
    changes: dict[int, Change] = {}
    for label in instance.labels.select_related("revision__author", "sense").order_by("-number", "id"):
        change = changes.setdefault(label.number, Change(label.revision, []))
        if label.sense:
            change.senses.append(label.sense)
    return list(changes.values())


def lock(corpus_id: int) -> Corpus:
    """Lock a corpus and give it afresh. Writers of gold take turns, so that revisions commit in order."""
    if not (found := _locked(corpus_id)):
        raise Http404("The corpus has been deleted.")
    return found[0]


@prepared
def _locked(corpus: int) -> QuerySet[Corpus]:
    return Corpus.everything.select_for_update(no_key=True).exclude(state=Corpus.State.DELETED).filter(pk=corpus)


@transaction.atomic
def add_revision(
    corpus_id: int,
    senses: Mapping[int, Collection[int]],
    source: str,
    author: User | None,
    reason: str = "",
    label_sources: Mapping[int, str] | None = None,
) -> Revision:
    """Give each instance in `senses` exactly those senses, all by key.

    `label_sources` is for labels that were reached earlier or elsewhere, and that this revision only brings back.
    """
    corpus = lock(corpus_id)
    corpus.revision += 1
    if source == Revision.Source.IMPORT and corpus.imported == corpus.revision - 1:
        corpus.imported = corpus.revision
    update_row(corpus, revision=corpus.revision, imported=corpus.imported)
    revision = Revision.objects.create(
        corpus=corpus, number=corpus.revision, source=source, author=author, reason=reason
    )
    if senses:
        give_labels(revision, senses, label_sources)
    return revision


def give_labels(
    revision: Revision, senses: Mapping[int, Collection[int]], label_sources: Mapping[int, str] | None = None
) -> None:
    """Store the labels of a revision that nobody has yet seen."""
    own = revision.source if revision.source in LABEL_SOURCES else Revision.Source.IMPORT
    carried = label_sources or {}
    labels = (
        (revision.pk, revision.number, instance, sense, str(carried.get(instance, own)))
        for instance, chosen in senses.items()
        for sense in [*chosen] or [None]  # type: ignore[list-item]
    )
    insert_rows(Label, ("revision_id", "number", "instance_id", "sense_id", "source"), labels)
