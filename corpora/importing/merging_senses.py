"""Joins an import's senses to those that its corpus has."""

import json
from collections import Counter, defaultdict
from operator import attrgetter
from typing import Any

from corpora.bulk import insert_rows
from corpora.formats.parts.names import key_spelling
from corpora.formats.records import LexeltRecord, SenseRecord, order_in_list
from corpora.gold.history import edited_fields
from corpora.gold.sense_order import joined_order
from corpora.models import SHARED_SENSES, Corpus, Lexelt, Sense

_MOST_NAMED = 10
_WRITTEN = ("definition", "examples", "parent")
_EDITED = "Kept as edited in the app, though the sense list differs"
_UNSTATED = object()
"""A list that gives a word no parents at all may only be silent about them."""

Words = list[tuple[Lexelt, LexeltRecord]]
_SenseChanges = list[tuple[Sense, dict[str, Any]]]


def store_senses(
    corpus: Corpus, words: Words, is_new: bool, as_listed: bool
) -> tuple[dict[tuple[int, str], int], _SenseChanges]:
    """Each sense's key by its word and key spelling, and the changes to make.

    A sense that comes later starts outside the inventory, which is where earlier revisions must find it.
    """
    known: dict[int, dict[str, Sense]] = defaultdict(dict)
    for sense in Sense.objects.filter(lexelt__corpus=corpus):
        known[sense.lexelt_id][key_spelling(sense.name)] = sense
    made_in_app = {key for key, field in edited_fields(corpus) if field == "origin"}
    changes: _SenseChanges = []
    for lexelt, word in words:
        own = known[lexelt.pk]
        ranks = _ranks(word, own, made_in_app, as_listed)
        position = sum(sense.origin != Sense.Origin.OUTSIDE for sense in own.values())
        has_parents = any(listed.parent for listed in word.senses.values())
        names = {key_spelling(name): name for name in _in_order(word, as_listed)}
        for name in [*names.values(), *(name for name in ranks if name not in names)]:
            sense = own.setdefault(key_spelling(name), Sense(lexelt=lexelt, name=name, origin=Sense.Origin.OUTSIDE))
            values = _listed(word.senses[name]) if name in word.senses else {}
            if name in word.senses and sense.parent and "parent" not in values:
                values["parent"] = "" if has_parents else _UNSTATED
            if rank := ranks.get(key_spelling(name)):
                values |= {"origin": Sense.Origin.INVENTORY, "rank": rank}
            if sense.origin == Sense.Origin.OUTSIDE:
                if sense.pk is None:
                    sense.position = position
                values = {"origin": Sense.Origin.GOLD, "position": position} | values
                position += 1
            if is_new:
                vars(sense).update(values)
            elif any(getattr(sense, field) != value for field, value in values.items()):
                changes.append((sense, values))
    _insert(corpus, [sense for own in known.values() for sense in own.values() if sense.pk is None])
    return {(lexelt, name): sense.pk for lexelt, own in known.items() for name, sense in own.items()}, changes


def _insert(corpus: Corpus, senses: list[Sense]) -> None:
    """Store new senses and give each its key. `bulk_create` takes several times as long."""
    names = [field.attname for field in Sense._meta.fields if field.attname not in ("id", "origin", "examples")]
    values = attrgetter(*names)
    rows = ((*values(sense), str(sense.origin), json.dumps(sense.examples)) for sense in senses)
    insert_rows(Sense, [*names, "origin", "examples"], rows)
    stored = Sense.objects.filter(lexelt__corpus=corpus).order_by().values_list("lexelt", "name", "id")
    keys = {(lexelt, name): key for lexelt, name, key in stored}
    for sense in senses:
        sense.pk = keys[sense.lexelt_id, sense.name]


def _ranks(word: LexeltRecord, own: dict[str, Sense], made_in_app: set[int], is_release: bool) -> dict[str, int]:
    """By key spelling, the rank of each sense that the word's inventory will have."""
    senses = list(word.senses.values())
    ranked = sorted((name for name, sense in own.items() if sense.rank), key=lambda name: own[name].rank or 0)
    # A release with no ranks has its senses by frequency, and among them, undefined, those that only labels gave.
    is_by_frequency = is_release and not any(sense.rank is not None or sense.from_labels for sense in senses)
    if is_by_frequency:
        used = {name for instance in word.instances for name in instance.senses}
        senses = [sense for sense in senses if sense.definition or sense.examples or sense.id not in used]
        senses = [sense for sense in senses if key_spelling(sense.id) not in ranked]
    listed = [key_spelling(name) for name in order_in_list(senses, by_id=is_by_frequency)]
    if not listed:
        return {}
    order = joined_order(ranked, {name for name in ranked if own[name].pk in made_in_app}, listed)
    return {name: rank for rank, name in enumerate(order, 1)}


def sparing_edits(corpus: Corpus, changes: _SenseChanges) -> tuple[_SenseChanges, list[str]]:
    """The changes that overwrite no edit made in the app, with notes on what was kept or replaced.

    A sense list is added again with each new text, and is older than what was edited here.
    """
    edited, left = edited_fields(corpus), _SenseChanges()
    told: dict[str, dict[Sense, list[str]]] = defaultdict(lambda: defaultdict(list))
    for sense, values in changes:
        taken = {}
        for field, value in values.items():
            if getattr(sense, field) == value:
                continue
            is_edited = (sense.pk, field) in edited and field != "rank"  # a sense made here makes way for listed ones
            reason = _EDITED if is_edited else _reason_to_keep(sense, field, values)
            if reason:
                told[reason][sense].append(field)
                continue
            taken[field] = value
            if field in _WRITTEN and getattr(sense, field):
                told["Replaced from the sense list"][sense].append(field)
        if taken:
            left.append((sense, taken))
    return left, [f"{what}: {_named([*senses.items()])}." for what, senses in sorted(told.items())]


def _reason_to_keep(sense: Sense, field: str, values: dict[str, Any]) -> str:
    if field == "parent" and sense.merged:
        return "Kept, as a merged sense stays under the one that it became"
    if values[field] is _UNSTATED:
        return "Kept, as the sense list gives its word no parents"
    if field in ("merged", "retired", "parent") and values.get("merged") and sense.origin != Sense.Origin.OUTSIDE:
        return "Kept, as a sense that the corpus has is merged in the app and not by a list"
    return ""


def _named(senses: list[tuple[Sense, list[str]]]) -> str:
    named = [f"{sense.lexelt.name} {sense.name} ({', '.join(fields)})" for sense, fields in senses[:_MOST_NAMED]]
    if len(senses) > _MOST_NAMED:
        named.append(f"and {len(senses) - _MOST_NAMED:,} more")
    return "; ".join(named)


def _in_order(word: LexeltRecord, as_listed: bool) -> list[str]:
    """By training frequency, then as listed. The order tells nothing of a test key."""
    trained = Counter(sense for instance in word.instances if instance.split == "train" for sense in instance.senses)
    names = {**word.senses, **dict.fromkeys(sorted(s for instance in word.instances for s in instance.senses))}
    return sorted(names, key=lambda name: (name in SHARED_SENSES, 0 if as_listed else -trained[name]))


def _listed(sense: SenseRecord) -> dict[str, Any]:
    """What an inventory leaves empty stays as it is."""
    given = {"definition": sense.definition, "examples": [*sense.examples], "parent": sense.parent}
    marks = {"retired": sense.retired, "merged": sense.merged}
    return {field: value for field, value in (given | marks).items() if value}
