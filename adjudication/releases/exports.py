"""Every judgement, and every change to the gold, as streams of lines."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, count
from typing import Any

from django.db.models import Exists, Max, Min, OuterRef, QuerySet

from adjudication.answers import names_of, senses_in
from adjudication.models import Campaign, Judgement
from corpora.batches import instance_batches, require_not_deleted
from corpora.formats.parts.names import key_spelling
from corpora.formats.parts.writers import csv_line, json_line
from corpora.models import Corpus, Label

Status = Judgement.Status

FORMATS = ("csv", "jsonl")
_BATCH = 2000
_JUDGEMENT_COLUMNS = {
    "lexelt": "item__lexelt__name",
    "id": "item__instance__name",
    "split": "item__instance__split",
    "annotator": "annotator",
    "senses": "answer",
    "status": "status",
    "first": "first",
    "suggested": "suggested",
    "seconds": "seconds",
    "campaign": "item__campaign",
    "chosen_by": "item__origin",
    "created_at": "created_at",
}
_HISTORY_COLUMNS = {
    "lexelt": "instance__lexelt__name",
    "id": "instance__name",
    "split": "instance__split",
    "revision": "number",
    "senses": "sense__name",
    "source": "revision__source",
    "author": "revision__author__username",
    "reason": "revision__reason",
    "created_at": "revision__created_at",
}


def pseudonyms(corpus: Corpus) -> dict[str, str]:
    """Each annotator's pseudonym, numbered as people first judged, so that newcomers change nobody's."""
    own = Judgement.objects.filter(item__campaign__corpus=corpus)
    people = own.values_list("annotator").annotate(since=Min("id")).order_by("since")
    return {name: f"annotator{number}" for number, (name, _) in enumerate(people, 1)}


def judgement_records(
    corpus: Corpus,
    campaign: Campaign | None = None,
    public: bool = False,
    with_excluded: bool = False,
    until: datetime | None = None,
) -> Iterator[dict[str, Any]]:
    """A record for each judgement, oldest first, those that are replaced, undone or set aside too.

    `public` gives pseudonyms, and leaves out excluded instances. `until` gives them as they stood at that time.
    """
    found = Judgement.objects.filter(item__campaign__in=[campaign] if campaign else corpus.campaigns.all())
    if public:  # a judgement that comes while this streams would have no pseudonym
        found = found.filter(pk__lte=found.aggregate(last=Max("id"))["last"] or 0)
        if not with_excluded:
            found = found.filter(item__instance__excluded=False)
    stood: set[int] = set()
    if until:
        stood = _replaced_since(found, until) | _set_aside_since(found, until)
        found = found.filter(created_at__lte=until)
    people = pseudonyms(corpus) if public else {}
    titles = distinct_names(corpus)
    last = 0
    while batch := list(found.filter(pk__gt=last).values_list("id", *_JUDGEMENT_COLUMNS.values())[:_BATCH]):
        last = batch[-1][0]
        records = [dict(zip(_JUDGEMENT_COLUMNS, row[1:], strict=True)) for row in batch]
        senses = senses_in(record["senses"] for record in records)
        for record, (key, *_) in zip(records, batch, strict=True):
            yield record | {
                "status": Status.CURRENT.value if key in stood else record["status"],
                "annotator": people[record["annotator"]] if public else record["annotator"],
                "senses": names_of(record["senses"], senses),
                "campaign": titles.get(record["campaign"], ""),
            }
    require_not_deleted(corpus, campaign)


def _replaced_since(judgements: QuerySet[Judgement], time: datetime) -> set[int]:
    later = Judgement.objects.filter(item=OuterRef("item"), annotator=OuterRef("annotator"), pk__gt=OuterRef("pk"))
    counted = later.filter(status__in=[Status.CURRENT, Status.REPLACED, Status.SET_ASIDE])
    replaced = judgements.filter(Exists(counted), status=Status.REPLACED).exclude(set_aside_at__lte=time)
    return set(replaced.exclude(Exists(counted.filter(created_at__lte=time))).values_list("id", flat=True))


def _set_aside_since(judgements: QuerySet[Judgement], time: datetime) -> set[int]:
    return set(judgements.filter(status=Status.SET_ASIDE, set_aside_at__gt=time).values_list("id", flat=True))


def distinct_names(corpus: Corpus) -> dict[int, str]:
    """Each campaign's name, numbered where it repeats, as an import tells campaigns apart by their names."""
    names: dict[int, str] = {}
    for key, name in corpus.campaigns.order_by("id").values_list("id", "name"):
        numbered = (f"{name[:90]} ({number})" for number in count(2))
        names[key] = next(each for each in chain([name], numbered) if each not in names.values())
    return names


def history_records(corpus: Corpus) -> Iterator[dict[str, Any]]:
    """Word by word, each instance's changes in their order. No senses means that its gold was cleared."""
    for batch in instance_batches(corpus):
        changes: dict[tuple[int, int], list[dict[str, Any]]] = defaultdict(list)
        labels = Label.objects.filter(instance__in=batch).order_by("instance__lexelt_id", "instance", "number", "id")
        for instance, *row in labels.values_list("instance", *_HISTORY_COLUMNS.values()):
            record = dict(zip(_HISTORY_COLUMNS, row, strict=True))
            changes[instance, record["revision"]].append(record)
        for own in changes.values():
            yield own[0] | {"senses": [record["senses"] for record in own if record["senses"] is not None]}


def export_judgements(
    corpus: Corpus, format: str, campaign: Campaign | None = None, public: bool = False
) -> Iterator[str]:
    return judgement_lines(judgement_records(corpus, campaign, public), format)


def judgement_lines(records: Iterator[dict[str, Any]], format: str) -> Iterator[str]:
    return _lines(_JUDGEMENT_COLUMNS, records, format)


def export_history(corpus: Corpus, format: str) -> Iterator[str]:
    return _lines(_HISTORY_COLUMNS, history_records(corpus), format)


def _lines(columns: Iterable[str], records: Iterator[dict[str, Any]], format: str) -> Iterator[str]:
    if format == "csv":
        yield csv_line(columns)
    for record in records:
        record["created_at"] = record["created_at"].isoformat(timespec="seconds")
        if format == "csv":
            yield csv_line((record | {"senses": " ".join(map(key_spelling, record["senses"]))}).values())
        else:
            yield json_line(record)
