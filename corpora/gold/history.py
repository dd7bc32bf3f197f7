"""Changes to senses and instances, and what they were at any revision."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, TypeVar

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.fields.json import KT

from corpora.formats.parts.names import key_spelling
from corpora.formats.records import SenseMap
from corpora.models import Amendment, Corpus, Instance, Label, Revision, Sense

Amendable = TypeVar("Amendable", Sense, Instance)

_MOST_NAMED = 5000
"""Keys in one query. More than that are much of a corpus, so all its later amendments are read."""


def amend(revision: Revision, changes: Iterable[tuple[Amendable, dict[str, Any]]]) -> None:
    """Give each sense or instance its new values, and keep the old. The caller holds the corpus's lock."""
    amendments, changed, fields = [], [], set[str]()
    for subject, values in changes:
        before = {name: getattr(subject, name) for name, value in values.items() if getattr(subject, name) != value}
        if before:
            vars(subject).update(values)
            amendments.append(Amendment(revision=revision, before=before, **{_kind(subject): subject}))
            changed.append(subject)
            fields |= before.keys()
    if changed:
        Amendment.objects.bulk_create(amendments, batch_size=1000)
        type(changed[0]).objects.bulk_update(changed, sorted(fields), batch_size=500)
        if isinstance(changed[0], Instance):
            mark_instances_changed(revision.corpus_id)


def first_edit_of_test_key(corpus: Corpus) -> int | None:
    """The first revision at which anything but an import changed an imported test label."""
    imported = Label.objects.filter(instance=OuterRef("instance"), revision__source=Revision.Source.IMPORT)
    edits = corpus.revisions.exclude(source=Revision.Source.IMPORT)
    labels = Label.objects.filter(Exists(imported), revision__in=edits, instance__split=Instance.Split.TEST)
    return labels.order_by("number").values_list("number", flat=True).first()


def mark_instances_changed(corpus_id: int) -> None:
    """Raise the corpus's edition, so that no process goes on using the instances that it has cached."""
    Corpus.everything.filter(pk=corpus_id).update(edition=F("edition") + 1)


def as_of(subjects: Iterable[Amendable], corpus_id: int, revision: int) -> list[Amendable]:
    """The senses or instances, set back in memory. A sense that was added later is outside the inventory."""
    by_key = {subject.pk: subject for subject in subjects}
    if by_key:
        kind = _kind(next(iter(by_key.values())))
        later = Amendment.objects.filter(revision__corpus=corpus_id, revision__number__gt=revision)
        if len(by_key) <= _MOST_NAMED:
            later = later.filter(**{f"{kind}__in": by_key})
        for key, before in later.exclude(**{kind: None}).order_by("-id").values_list(kind, "before"):
            if key in by_key:
                vars(by_key[key]).update(before)
    return list(by_key.values())


def splits_before_moves(corpus_id: int, revision: int) -> QuerySet[Any]:
    """For each instance that has changed split since the revision: `instance`, and the split that it `had`."""
    later = Amendment.objects.filter(revision__corpus=corpus_id, revision__number__gt=revision, before__has_key="split")
    return later.annotate(had=KT("before__split"))


def edited_fields(corpus: Corpus) -> set[tuple[int, str]]:
    """Each sense and field that someone has changed in the app."""
    edits = Amendment.objects.filter(sense__lexelt__corpus=corpus, revision__source=Revision.Source.SENSES)
    return {(sense, field) for sense, before in edits.values_list("sense", "before") for field in before}


def merged_senses(senses: QuerySet[Sense], undone: int | None = None) -> dict[int, int]:
    """For each that stands merged, the sense that it has become, through any later merges too. All by key.

    `undone` is a sense whose own merge is to be taken as undone.
    """
    parent = Sense.objects.filter(lexelt=OuterRef("lexelt"), name=OuterRef("parent")).values("id")
    pairs = senses.filter(merged=True).values_list("id", Subquery(parent))
    return _followed({key: into for key, into in pairs if into and key != undone})


def merged_as_of(senses: QuerySet[Sense], corpus_id: int, revision: int) -> dict[int, int]:
    """As `merged_senses`, at an earlier revision. `senses` has all of each word's."""
    then = as_of(senses.only("lexelt", "name", "parent", "merged"), corpus_id, revision)
    keys: dict[tuple[int, str | None], int] = {(sense.lexelt_id, sense.name): sense.pk for sense in then}
    parents = {sense.pk: keys.get((sense.lexelt_id, sense.parent)) for sense in then if sense.merged}
    return _followed({key: into for key, into in parents.items() if into})


def _followed(merged: dict[int, int]) -> dict[int, int]:
    for key in merged:
        while merged[key] in merged:  # parents form no cycle
            merged[key] = merged[merged[key]]
    return merged


def after_merges(senses: Iterable[int], merged: Mapping[int, int]) -> list[int]:
    """The senses that these have become by merges, in their order and each once."""
    return list(dict.fromkeys(merged.get(key, key) for key in senses))


def _kind(subject: Sense | Instance) -> str:
    return "sense" if isinstance(subject, Sense) else "instance"


def imported_sense_map(corpus: Corpus) -> SenseMap:
    links = corpus.sense_links.values_list("child", "parent", "children")
    return SenseMap({child: (parent, children) for child, parent, children in links})


def sense_maps(corpus: Corpus, senses: Iterable[Sense]) -> dict[int, SenseMap]:
    """Each word's sense map, by its key: the imported one, under the parents that the word's own senses name."""
    imported = imported_sense_map(corpus)
    words: dict[int, list[Sense]] = defaultdict(list)
    for sense in senses:
        words[sense.lexelt_id].append(sense)
    return {
        lexelt: imported if all(sense.parent is None for sense in own) else _word_map(imported, own)
        for lexelt, own in words.items()
    }


def _word_map(imported: SenseMap, senses: list[Sense]) -> SenseMap:
    parents: dict[str, str] = {}
    for sense in senses:
        chain = [key_spelling(sense.name), *(name for name, _ in imported.ancestors(key_spelling(sense.name)))]
        parents |= dict(pairwise(chain))
    parents |= {key_spelling(s.name): key_spelling(s.parent) for s in senses if s.parent is not None}
    retired = {key_spelling(sense.name) for sense in senses if sense.retired}
    children = Counter(parent for child, parent in parents.items() if child not in retired)
    return SenseMap({child: (parent, children[parent] or 1) for child, parent in parents.items() if parent})
