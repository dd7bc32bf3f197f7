"""Judgements made elsewhere become a closed campaign, whole or not at all."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import attrgetter

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import connection
from django.db.models import F
from django.utils import timezone

from accounts.models import User
from adjudication.answers import Inventory, keys_of
from adjudication.campaigns import managing
from adjudication.campaigns.settling import settle
from adjudication.judging.progress import progress_of
from adjudication.models import Campaign, Item, Judgement, Origin
from adjudication.releases.exports import pseudonyms
from adjudication.releases.judged_instances import JudgedInstances
from adjudication.releases.later_exports import Additions, additions_to, campaign_continued
from adjudication.releases.unsettled import Unsettled, read_unsettled
from corpora.bulk import create_rows, insert_rows, update_row
from corpora.formats.judgement_table import JudgementRecord
from corpora.formats.parts.archives import Unpacker
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.names import NearMisses
from corpora.formats.parts.registry import judgements_in
from corpora.formats.source import Source, without_companions
from corpora.gold import revisions
from corpora.importing.stages import manifests_of, source_of
from corpora.importing.staging import writing_to
from corpora.models import Corpus, Instance, Label, Revision, Upload
from ensemble.runs.launching import usual_run
from jobs.kinds import Assignment

MAX_JUDGEMENTS = 500_000
MAX_CAMPAIGNS = 200
_UNDECIDED = (Item.State.OPEN, Item.State.CONFLICT, Item.State.LABELLED)
_SEPARATORS = re.compile(r"\s+or\s+|\s*[;|,+]\s*")


@dataclass
class Imported:
    """What came of an import of judgements."""

    campaigns: list[Campaign] = field(default_factory=list)
    """Those that were made or added to."""
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if not self.campaigns:
            return "The corpus already had all of these judgements. To apply another rule, delete their campaign first."
        progress = progress_of(self.campaigns).values()
        judgements = sum(each.judgements for each in progress)
        instances = sum(each.instances for each in progress)
        waiting = instances - sum(each.settled for each in progress)
        counts = f"Judgements that count: {judgements:,}. Instances: {instances:,}."
        return " ".join([*self.notes, counts, f"Waiting for an adjudicator: {waiting:,}."])


def import_uploaded(corpus: Corpus, author: User, files: "Iterable[File[bytes]]", name: str, rule: str) -> Imported:
    unpacker = Unpacker()
    try:
        sources = [Source(*each) for file in files for each in unpacker.unpack(file.name or "file", file)]
        return import_judgements(corpus, author, read_all(without_companions(sources)), name, rule)
    except InputError as error:
        raise ValidationError(str(error)) from error


def import_with_corpus(upload: Upload, sources: list[Source], task: Assignment) -> Callable[[], list[str]]:
    """Read the judgement files of an upload, and return the step that stores them.

    They make gold only in a corpus that has none, and never in a release.
    """
    corpus, records = upload.corpus, read_all(sources)
    assert corpus
    manifests = [source_of(file, upload) for file in manifests_of(upload)]
    unsettled = read_unsettled(manifests) if manifests else None
    settled = manifests or Label.objects.filter(revision__corpus=corpus).exists()
    rule = Campaign.Rule.NEVER if settled else Campaign.Rule.UNANIMOUS
    store = _prepare(corpus, upload.owner, records, "", rule, unsettled)
    return lambda: [str(store())]


def read_all(sources: Iterable[Source]) -> list[JudgementRecord]:
    records = list(islice(chain.from_iterable(map(judgements_in, sources)), MAX_JUDGEMENTS + 1))
    if not 0 < len(records) <= MAX_JUDGEMENTS:
        raise InputError(f"An import takes from 1 to {MAX_JUDGEMENTS:,} judgements.")
    return records


def import_judgements(
    corpus: Corpus,
    author: User | None,
    records: Sequence[JudgementRecord],
    name: str = "",
    rule: str = Campaign.Rule.NEVER,
) -> Imported:
    """Store judgements in a campaign for each that the records name, and one called `name` for the rest.

    A repeat of a campaign adds nothing, and a later export of its project adds only what is new to it.
    """
    return _prepare(corpus, author, records, name, rule, None)()


def _prepare(
    corpus: Corpus,
    author: User | None,
    records: Sequence[JudgementRecord],
    name: str,
    rule: str,
    unsettled: set[Unsettled] | None,
) -> Callable[[], Imported]:
    """Match the records to the corpus, which takes no lock, and return the step that stores them.

    Only a release says which instances are `unsettled`.
    """
    groups = defaultdict(list)
    for record in records:
        groups[(record.campaign or name or records[0].row.source.stem)[:100]].append(record)
    if len(groups) > MAX_CAMPAIGNS:
        raise InputError(f"The campaign column names over {MAX_CAMPAIGNS} campaigns.", records[0].row.source.name)
    terms = {"order": Origin.IMPORTED, "state": Campaign.State.CLOSED, "judges": 1, "rule": rule}
    names, drafts = _Names(corpus), []
    for title, own in groups.items():
        campaign = Campaign(corpus=corpus, name=title, author=author, **terms)
        draft = _Draft(campaign, names)
        judgements = [judgement for record in own if (judgement := draft.judgement(record))]
        drafts.append((campaign, list(draft.items.values()), judgements, own[0]))

    def store() -> Imported:
        imported = Imported()
        with writing_to(corpus):
            is_known = _known_to(revisions.lock(corpus.pk))
            names.add_shared_senses()
            for campaign, items, judgements, first in drafts:
                is_from_tool = first.context is not None
                earlier = None if first.campaign else campaign_continued(campaign, judgements, is_from_tool)
                if earlier:
                    _continue(earlier, judgements, rule, imported)
                elif not all(map(is_known, judgements)):
                    campaign.corpus, campaign.run = revisions.lock(corpus.pk), usual_run(corpus)
                    _refuse_a_grown_file(campaign, judgements, first)
                    _store(campaign, items, judgements, unsettled)
                    imported.campaigns.append(campaign)
        return imported

    return store


def _known_to(corpus: Corpus) -> Callable[[Judgement], bool]:
    """A release has the corpus's own judgements under pseudonyms, which other corpora use too: so the time must fit."""
    stored, public = Judgement.objects.filter(item__campaign__corpus=corpus), pseudonyms(corpus)
    named, released = set(), set()
    for instance, annotator, answer, time in stored.values_list("item__instance", "annotator", "answer", "created_at"):
        named.add((instance, annotator, *answer))
        released.add((time.replace(microsecond=0), instance, public[annotator], *answer))

    def is_known(judgement: Judgement) -> bool:
        said = (judgement.item.instance_id, judgement.annotator, *judgement.answer)
        return said in named or (judgement.created_at, *said) in released

    return is_known


def _refuse_a_grown_file(campaign: Campaign, judgements: list[Judgement], first: JudgementRecord) -> None:
    earlier = Judgement.objects.filter(item__campaign__corpus=campaign.corpus, item__campaign__name=campaign.name)
    pairs = set(earlier.values_list("item__instance", "annotator"))
    if repeats := sum((each.item.instance_id, each.annotator) in pairs for each in judgements):
        advice = "delete that campaign to replace it, or name this one differently to keep both"
        raise InputError(f"{quote(campaign.name)} already has {repeats:,} of these; {advice}", first.row.source.name)


def _continue(campaign: Campaign, judgements: list[Judgement], rule: str, imported: Imported) -> None:
    """Bring a campaign up to a later export of its project."""
    managing.lock(campaign)
    additions = additions_to(campaign, judgements)
    if not additions.judgements:
        return
    for judgement in additions.replaced:
        update_row(judgement, status=Judgement.Status.REPLACED)
    items = list({each.item.instance_id: each.item for each in additions.judgements}.values())
    _store(campaign, items, additions.judgements, None)
    imported.campaigns.append(campaign)
    imported.notes.append(_note_on(campaign, additions))
    if rule not in (Campaign.Rule.NEVER, campaign.rule):
        imported.notes.append("It keeps its rule; to apply another, delete it and import the file again.")


def _note_on(campaign: Campaign, additions: Additions) -> str:
    changed = len(additions.replaced)
    counts = f"New judgements: {len(additions.judgements) - changed:,}. Changed answers: {changed:,}."
    return f"These continue the campaign “{campaign.name}”, and were added to it. {counts}"


def _store(
    campaign: Campaign, items: list[Item], judgements: list[Judgement], unsettled: set[Unsettled] | None
) -> None:
    """Store the judgements with those of their items that are new, and settle all of the items."""
    new, old = [item for item in items if item.pk is None], [item for item in items if item.pk is not None]
    sources = revisions.sources_of((item.instance_id for item in items), campaign.corpus.revision)
    sources = {key: source for key, source in sources.items() if source != Revision.Source.MODEL}
    # Gold that people made, such as from another annotator's file, is not overwritten unseen.
    by_people = {key for key, source in sources.items() if source != Revision.Source.IMPORT}
    campaign.review_changes |= any(item.instance_id in by_people for item in new)
    campaign.save()
    for item in new:
        item.seen = campaign.corpus.revision
    # A decision made here stands. An item that only matched its gold may now be in dispute, or no longer.
    undecided = [item for item in old if item.state in _UNDECIDED and item.revision_id is None]
    _take_gold_as_answer(campaign, new + undecided, judgements, sources, unsettled)
    create_rows(Item, new)
    for item in undecided:
        update_row(item, state=item.state, answer=item.answer)
    _insert(judgements)
    if set_aside := {each.annotator for each in judgements if each.status == Judgement.Status.SET_ASIDE}:
        theirs = Judgement.objects.filter(item__campaign=campaign, annotator__in=set_aside, set_aside_at=None)
        theirs.exclude(status=Judgement.Status.CURRENT).update(set_aside_at=F("created_at"))
    settle(campaign, items)


def _take_gold_as_answer(
    campaign: Campaign,
    items: list[Item],
    coming: list[Judgement],
    sources: dict[int, str],
    unsettled: set[Unsettled] | None,
) -> None:
    """A release says what gold is settled. Elsewhere, with no rule, it is what was adjudicated or nobody disputes."""
    labelled = revisions.gold_of(Instance.objects.filter(lexelt__corpus=campaign.corpus), campaign.corpus.revision)
    stored = Judgement.objects.filter(item__campaign=campaign, status=Judgement.Status.CURRENT)
    answers = defaultdict(list)
    for instance, answer in stored.values_list("item__instance", "answer"):
        answers[instance].append(answer)
    for judgement in (each for each in coming if each.status == Judgement.Status.CURRENT):
        answers[judgement.item.instance_id].append(judgement.answer)
    names = Instance.objects.filter(lexelt__corpus=campaign.corpus).values_list("id", "lexelt__name", "name")
    waiting = {key for key, word, name in names if (campaign.name, word, name) in unsettled} if unsettled else set()
    for item in items:
        known, source = keys_of(labelled.get(item.instance_id, [])), sources.get(item.instance_id)
        stands = source == Revision.Source.ADJUDICATED or all(answer == known for answer in answers[item.instance_id])
        if unsettled is not None:
            stands = item.instance_id not in waiting
        if item.origin == Origin.CHECK:
            item.answer = known
        elif source and campaign.rule == Campaign.Rule.NEVER and stands:
            item.state, item.answer = Item.State.LABELLED, known
        elif item.state == Item.State.LABELLED:
            item.state, item.answer = Item.State.OPEN, None


def _insert(judgements: list[Judgement]) -> None:
    as_stored = connection.ops.adapt_datetimefield_value
    plain = ("annotator", "first", "suggested", "seconds", "token")
    values = attrgetter(*plain)
    rows = (
        (each.item.pk, json.dumps(each.answer), str(each.status), as_stored(each.created_at), *values(each))
        for each in judgements
    )
    insert_rows(Judgement, ("item_id", "answer", "status", "created_at", *plain), rows)


class _Draft:
    """One campaign's items and judgements, before any is stored."""

    def __init__(self, campaign: Campaign, names: "_Names") -> None:
        self._campaign, self._names = campaign, names
        self._current: dict[tuple[int, str], tuple[JudgementRecord, list[int]]] = {}
        self._firsts: set[tuple[int, str]] = set()
        self.items: dict[int, Item] = {}

    def judgement(self, record: JudgementRecord) -> Judgement | None:
        """The judgement that a row states, or None if it only repeats another."""
        item, status = self._item(record), record.status or Judgement.Status.CURRENT
        if status not in Judgement.Status.values:
            raise record.row.error(f"{quote(status)} is not a status; use {', '.join(Judgement.Status.values)}")
        answer, who = self._names.answer(record, item.lexelt_id), (item.instance_id, record.annotator)
        if status in (Judgement.Status.CURRENT, Judgement.Status.SET_ASIDE):
            earlier, said = self._current.setdefault(who, (record, answer))
            if said != answer:
                place = f"{earlier.row.source.name}, line {earlier.row.line}"
                raise record.row.error(f"{record.annotator} gave {quote(record.id)} another answer in {place}")
            if earlier is not record:
                return None
        first = record.first is not False and who not in self._firsts
        if first:
            self._firsts.add(who)
        details = {"status": status, "first": first, "suggested": record.suggested, "seconds": record.seconds}
        return Judgement(
            item=item, annotator=record.annotator, answer=answer, created_at=record.made or timezone.now(), **details
        )

    def _item(self, record: JudgementRecord) -> Item:
        instance, lexelt = self._names.instances.find(record)
        if instance not in self.items:
            origin = record.chosen_by if record.chosen_by in Origin.values else Origin.IMPORTED
            self.items[instance] = Item(
                campaign=self._campaign,
                instance_id=instance,
                lexelt_id=lexelt,
                origin=origin,
                position=len(self.items),
                judgements_needed=0,
            )
        return self.items[instance]


class _Names:
    """Finds what a file's names mean in the corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self._lexelts, self._inventories = corpus.lexelts.in_bulk(), dict[int, Inventory]()
        self._answers: dict[tuple[int, Sequence[str]], list[int]] = {}
        self._provisional: list[tuple[list[int], JudgementRecord, int]] = []
        self.instances = JudgedInstances(corpus, self._lexelts)

    def answer(self, record: JudgementRecord, lexelt: int) -> list[int]:
        """The keys of a record's senses. Equal answers share the list, which `add_shared_senses` may yet change."""
        said = (lexelt, tuple(record.senses))
        if said not in self._answers:
            names = self._sense_names(record, lexelt)
            lacking = {name for name in names if self._inventories[lexelt].would_grow([name])}
            others = [name for name in names if name not in lacking]
            keys = self._keys(record, lexelt, others) if others or not lacking else []
            self._answers[said] = sorted(-ord(name) for name in lacking) + keys  # stand-ins for U and P
            if lacking:
                self._provisional.append((self._answers[said], record, lexelt))
        return self._answers[said]

    def add_shared_senses(self) -> None:
        """Give words the U or P that an answer is the first to need. The caller holds the corpus."""
        self._inventories.clear()
        for answer, record, lexelt in self._provisional:
            answer[:] = self._keys(record, lexelt, self._sense_names(record, lexelt))

    def _sense_names(self, record: JudgementRecord, lexelt: int) -> list[str]:
        if lexelt not in self._inventories:
            self._inventories[lexelt] = Inventory(self._lexelts[lexelt], elsewhere=True)
        inventory, names = self._inventories[lexelt], list(record.senses)
        listed = NearMisses(inventory.names)
        for separator in (_SEPARATORS, re.compile(r"\s+")):
            names = list(map(listed.meant_by, names))
            names = [part for name in names for part in ([name] if name in inventory else separator.split(name))]
        return [listed.meant_by(name) for name in names if name]

    def _keys(self, record: JudgementRecord, lexelt: int, names: list[str]) -> list[int]:
        try:
            return keys_of(self._inventories[lexelt].senses(names))
        except ValidationError as refusal:
            raise record.row.error(refusal.messages[0].removesuffix(".")) from refusal
