"""Changing a word's senses. Each change is a gold revision, so earlier runs keep the senses that they had."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import User
from adjudication.answers import NOT_THIS_WORD
from adjudication.campaigns.locks import stop_corpus
from adjudication.campaigns.sending_back import call_off, send_back, terms_of, waiting_for_second_look
from adjudication.campaigns.settling import settle_anew
from adjudication.editing import giving_back
from adjudication.models import Campaign, Item
from corpora.access import Role, require
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.limits import MAX_SENSES_PER_WORD
from corpora.formats.parts.names import key_spelling
from corpora.formats.source import Source
from corpora.gold import revisions
from corpora.gold.history import amend, sense_maps
from corpora.gold.sense_order import next_rank
from corpora.importing.merging import check_sense_maps
from corpora.models import SHARED_SENSES, Amendment, Corpus, Instance, Lexelt, Revision, Sense


@dataclass
class Edit:
    """One change to a word's senses: drafted, and then its outcome."""

    corpus: Corpus
    lexelt: Lexelt
    preview: bool = False
    """Whether it is only drafted, to say what it would touch."""
    reason: str = ""
    senses: dict[Sense, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    labels: dict[int, list[int]] = field(default_factory=dict)
    sources: dict[int, str] = field(default_factory=dict)
    """How the labels that it renames or gives back were first reached."""
    sent_back: set[int] = field(default_factory=set)
    called_off: list[int] = field(default_factory=list)
    """The items of second looks that it makes needless."""
    notes: list[str] = field(default_factory=list)
    """What it does to labels, with counts."""
    campaigns: list[Campaign] = field(default_factory=list)
    """Those that took what was sent back."""

    @property
    def changed(self) -> list[Sense]:
        return list(self.senses)

    @property
    def touched(self) -> int:
        return len(self.labels)

    def __str__(self) -> str:
        parts = [self.reason, *self.notes]
        if self.sent_back:
            parts += [f"Instances sent back for judgement: {len(self.sent_back):,}.", terms_of(self.campaigns)]
        if self.preview:
            parts.insert(0, "A preview; nothing has changed.")
        return " ".join(filter(None, parts))


def add(user: User, lexelt: Lexelt, id: str, requeue: bool = False, **values: Any) -> Edit:
    """Add a sense. `requeue` has the word's unassignable instances judged again, as it may fit them."""
    with _editing(user, lexelt) as edit:
        sense = _new(edit, id, values)
        edit.reason = f"{lexelt.name}: added {sense.name}."
        if requeue:
            edit.sent_back = set(unassignables(lexelt, edit.corpus.revision).values_list("id", flat=True))
    return edit


def change(user: User, sense: Sense, preview: bool = False, **values: Any) -> Edit:
    """Set a sense's `definition`, `examples`, `parent` or `retired`.

    Retiring it sends its instances back. Bringing it back undoes its retirement, split or merge.
    """
    with _editing(user, sense.lexelt, preview) as edit:
        _check_own(sense)
        if "parent" in values and key_spelling(values["parent"]) == parents_in(sense.lexelt).get(sense.name, ""):
            del values["parent"]
        changed = {name: value for name, value in _checked(edit, values).items() if getattr(sense, name) != value}
        edit.senses[sense] = changed
        described = [name for name in changed if name != "retired"]
        verbs = [f"changed the {', '.join(described)} of"] if described else []
        if changed.get("retired"):
            verbs.append("retired")
            _unlabel(edit, sense)
        elif "retired" in changed:
            verbs.append("undid the merge of" if sense.merged else "brought back")
            _bring_back(edit, sense)
        elif sense.merged and "parent" in changed:
            raise ValidationError(f"{quote(sense.name)} is merged into its parent. Undo the merge first.", "conflict")
        edit.reason = f"{sense.lexelt.name}: {' and '.join(verbs)} {sense.name}." if verbs else "Nothing changed."
    return edit


def merge(user: User, sense: Sense, into: str, preview: bool = False) -> Edit:
    """Give a sense's instances another sense.

    It is retired under the other, so that at coarse grain its old judgements and predictions still count.
    """
    with _editing(user, sense.lexelt, preview) as edit:
        _check_own(sense, in_use=True)
        kept = _named(edit, into)
        _check_own(kept, in_use=True)
        if kept == sense:
            raise ValidationError("Choose another sense to merge it into.")
        tree = sense_maps(edit.corpus, listed(sense.lexelt))[sense.lexelt_id]
        if key_spelling(sense.name) in dict(tree.ancestors(key_spelling(kept.name))):
            edit.senses[kept]["parent"] = parents_in(sense.lexelt).get(sense.name, "")
        edit.senses[sense] = {"retired": True, "merged": True, "parent": kept.name}
        for instance, senses in revisions.gold_of(_labelled(sense, edit.corpus.revision), edit.corpus.revision).items():
            edit.labels[instance] = sorted({kept.pk if each == sense else each.pk for each in senses})
        edit.sources = revisions.sources_of(edit.labels, edit.corpus.revision)
        edit.reason = f"{sense.lexelt.name}: merged {sense.name} into {kept.name}."
        _count(edit, f"Labels that become {kept.name}")
    return edit


def split(user: User, sense: Sense, parts: Sequence[Mapping[str, Any]], preview: bool = False) -> Edit:
    """Split a sense: the parts become its children, it is retired, and its instances are sent back."""
    with _editing(user, sense.lexelt, preview) as edit:
        _check_own(sense, in_use=True)
        if len(parts) < 2:
            raise ValidationError("A sense splits into two or more.")
        made = [_new(edit, part["id"], {"definition": part["definition"], "parent": sense.name}) for part in parts]
        edit.senses[sense]["retired"] = True
        _unlabel(edit, sense)
        edit.reason = f"{sense.lexelt.name}: split {sense.name} into {', '.join(each.name for each in made)}."
    return edit


def listed(lexelt: Lexelt) -> QuerySet[Sense]:
    """The senses of a word's inventory, retired ones too."""
    return lexelt.senses.exclude(origin=Sense.Origin.OUTSIDE)


def unassignables(lexelt: Lexelt, revision: int) -> QuerySet[Instance]:
    labels = revisions.labels_at(revision).filter(sense__lexelt=lexelt, sense__name="U")
    return Instance.objects.filter(pk__in=labels.values("instance"))


def parents_in(lexelt: Lexelt) -> dict[str, str]:
    """By sense, its own parent or else the sense map's, in key spelling."""
    senses = list(listed(lexelt))
    links = sense_maps(lexelt.corpus, senses)[lexelt.pk].parents if senses else {}
    return {sense.name: links[name][0] for sense in senses if (name := key_spelling(sense.name)) in links}


def revisions_of(senses: QuerySet[Sense]) -> QuerySet[Revision]:
    """The revisions that changed any of the senses, newest first."""
    return Revision.objects.filter(amendments__sense__in=senses).distinct().select_related("author")


@contextmanager
def _editing(user: User, lexelt: Lexelt, preview: bool = False) -> Iterator[Edit]:
    """Give an `Edit` to draft under the corpus's lock, and then store it as a revision unless it is a preview."""
    with transaction.atomic():
        edit = Edit(stop_corpus(lexelt.corpus_id), lexelt, preview)
        require(user, edit.corpus, Role.MANAGER)
        yield edit
        if preview:
            transaction.set_rollback(True)  # a draft makes the rows of its new senses
        if preview or not any(edit.senses.values()):
            return
        reason = " ".join([edit.reason, *edit.notes[:1]])
        revision = revisions.add_revision(
            edit.corpus.pk, edit.labels, Revision.Source.SENSES, user, reason, edit.sources
        )
        amend(revision, edit.senses.items())
        try:
            check_sense_maps(edit.corpus)
        except InputError as error:
            raise ValidationError(str(error)) from error
        if edit.sent_back:
            edit.campaigns = send_back(user, edit.corpus, edit.sent_back, edit.reason.removesuffix("."))
        call_off(edit.called_off)
        if any("merged" in values for values in edit.senses.values()):
            # Answers that differed may be the same now, or the reverse.
            settle_anew(giving_back.resting_on_judgements(Item.objects.filter(lexelt=lexelt)))


def _new(edit: Edit, name: str, values: dict[str, Any]) -> Sense:
    """Draft a new sense. It starts outside the inventory, which is where earlier revisions must find it."""
    name = Source.normalised(name).strip()
    if name in (*SHARED_SENSES, NOT_THIS_WORD) or not name.strip("?") or not name.isprintable() or "!!" in name:
        raise ValidationError(f"{quote(name)} cannot be a sense's id, as key files give it another meaning.")
    known = {key_spelling(sense.name): sense for sense in edit.lexelt.senses.all()}
    sense = known.get(key_spelling(name))
    if sense and (sense.origin != Sense.Origin.OUTSIDE or sense in edit.senses):
        raise ValidationError(f"{edit.lexelt.name} already has a sense {quote(sense.name)}.")
    positions = list(listed(edit.lexelt).values_list("position", flat=True))
    if len(positions) + len(edit.senses) >= MAX_SENSES_PER_WORD:
        raise ValidationError(f"A word has at most {MAX_SENSES_PER_WORD:,} senses.")
    position = max(positions, default=-1) + 1 + len(edit.senses)  # one that was taken back may have left a gap
    sense = sense or edit.lexelt.senses.create(name=name, origin=Sense.Origin.OUTSIDE, position=position)
    given = {key: value for key, value in _checked(edit, values).items() if value}
    rank = next_rank(edit.lexelt) + len(edit.senses)
    edit.senses[sense] = given | {"origin": Sense.Origin.INVENTORY, "position": position, "rank": rank}
    return sense


def _checked(edit: Edit, values: dict[str, Any]) -> dict[str, Any]:
    """A parent is another of the word's senses, or a group that the sense map already has for it."""
    if values.get("parent") and values["parent"] not in parents_in(edit.lexelt).values():
        parent = _named(edit, values["parent"])
        _check_own(parent)
        return values | {"parent": parent.name}
    return values


def _named(edit: Edit, name: str) -> Sense:
    for sense in listed(edit.lexelt):
        if key_spelling(sense.name) == key_spelling(name):
            return sense
    raise ValidationError(f"{quote(name)} is not a sense of {edit.lexelt.name}.")


def _check_own(sense: Sense, in_use: bool = False) -> None:
    sense.refresh_from_db()
    if sense.name in SHARED_SENSES:
        raise ValidationError(f"{sense.name} means the same for every word, and cannot be changed or built on.")
    if in_use and sense.retired:
        raise ValidationError(f"{quote(sense.name)} is retired. Bring it back first.", "conflict")


def _labelled(sense: Sense, revision: int) -> QuerySet[Instance]:
    return Instance.objects.filter(pk__in=revisions.labels_at(revision).filter(sense=sense).values("instance"))


def _unlabel(edit: Edit, sense: Sense) -> None:
    """Its instances are those whose gold has it, and those still unsettled that someone gave it."""
    edit.labels = {key: [] for key in _labelled(sense, edit.corpus.revision).values_list("id", flat=True)}
    edit.sent_back = giving_back.judged_with([sense]) | edit.labels.keys()
    _count(edit, "Labels taken away")


def _bring_back(edit: Edit, sense: Sense) -> None:
    back = giving_back.with_sense(edit.corpus, sense)
    edit.labels, edit.sources = back.labels, back.sources
    retired_in = giving_back.retirement_of(sense)
    edit.called_off = back.needless_looks()
    resettled = set[int]()
    if sense.merged:
        _restore_parents(edit, sense, retired_in)
        resettled = giving_back.judged_with([sense], [Item.State.JUDGED, Item.State.AGREED]) - back.labels.keys()
    else:
        only_judged = giving_back.judged_with([sense], [Item.State.SENT_BACK]) - back.barred - back.labels.keys()
        edit.called_off += _sent_back_by(retired_in, only_judged)
    _count(edit, "Labels restored")
    others = {
        "Left as they are, as their gold has changed since": len(back.relabelled - resettled),
        "Settled again, as a judge chose this sense": len(resettled),
        "Still without gold, as they have another retired sense too": len(back.barred),
        "Instances that no longer need a second look": len(edit.called_off),
    }
    edit.notes += [f"{what}: {count:,}." for what, count in others.items() if count]


def _sent_back_by(retirement: int, instances: set[int]) -> list[int]:
    """Their waiting items that the retirement made, at once or when they came back from an exclusion."""
    returns = Amendment.objects.filter(instance=OuterRef("instance"), revision__number=OuterRef("seen"))
    waiting = waiting_for_second_look(instances).filter(seen__gte=retirement)
    return list(waiting.filter(Q(seen=retirement) | Exists(returns)).values_list("id", flat=True))


def _restore_parents(edit: Edit, sense: Sense, merged_in: int) -> None:
    """Put the senses that a merge moved back where they were, unless they have been moved again."""
    edit.senses[sense]["merged"] = False
    moves = Amendment.objects.filter(sense__lexelt=sense.lexelt_id, before__has_key="parent")
    moved_again = moves.filter(revision__number__gt=merged_in).values("sense")
    by_merge = moves.filter(revision__number=merged_in, revision__source=Revision.Source.SENSES)
    for move in by_merge.exclude(sense__in=moved_again).select_related("sense"):
        assert move.sense
        edit.senses[move.sense].setdefault("parent", move.before["parent"])


def _count(edit: Edit, what: str) -> None:
    test = Instance.objects.filter(lexelt=edit.lexelt, split=Instance.Split.TEST).values_list("id", flat=True)
    in_test = len(edit.labels.keys() & set(test))
    share = f" ({in_test:,} in the test key)" if in_test else ""
    edit.notes.append(f"{what}: {len(edit.labels):,}{share}.")
