"""An answer is a word's senses, held as their keys in ascending order. With none, it says “not this word”."""

from collections.abc import Iterable, Sequence

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, QuerySet

from adjudication.models import MAX_COMMENT_LENGTH
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import NOT_THIS_WORD as NOT_THIS_WORD
from corpora.formats.parts.names import key_spelling
from corpora.gold.history import amend
from corpora.models import SHARED_SENSES, Amendment, Lexelt, Revision, Sense
from corpora.prepared import prepared
from corpora.split_policy import only_in_test_key


def offered(lexelt: Lexelt | int) -> QuerySet[Sense]:
    """The senses that a person can choose today."""
    return Sense.objects.filter(lexelt=lexelt, retired=False).exclude(origin=Sense.Origin.OUTSIDE)


def named_only_by_systems(lexelt: Lexelt | int) -> QuerySet[Sense]:
    """The senses in uploaded answers that the corpus lacks. An adjudicator may choose one."""
    amended = Exists(Amendment.objects.filter(sense=OuterRef("pk")))
    never_listed = Sense.objects.filter(~amended, lexelt=lexelt)  # nor taken back
    return never_listed.filter(origin=Sense.Origin.OUTSIDE).exclude(name__in=[*SHARED_SENSES, NOT_THIS_WORD])


def take_in(revision: Revision, senses: Iterable[Sense]) -> None:
    """Those that only a system had named become the word's own, from the revision that makes them gold."""
    new = [sense for sense in senses if sense.origin == Sense.Origin.OUTSIDE]
    if new:
        known = Sense.objects.filter(lexelt=new[0].lexelt_id).exclude(origin=Sense.Origin.OUTSIDE).count()
        amend(revision, [(s, {"origin": Sense.Origin.GOLD, "position": known + n}) for n, s in enumerate(new)])


class Inventory:
    """The senses that a person may give a word.

    Judgements from `elsewhere` may name retired ones, or U with others. To a `blind` judge, a sense that only the test
    key has does not exist. One who is `deciding` may also give a sense that only a system has named.
    """

    def __init__(self, lexelt: Lexelt, elsewhere: bool = False, blind: bool = False, deciding: bool = False) -> None:
        self._lexelt, self._elsewhere = lexelt, elsewhere
        listed = _listed(lexelt.pk, blind=blind, deciding=deciding)
        self._known = {key_spelling(sense.name): sense for sense in listed}

    def __contains__(self, name: str) -> bool:
        return key_spelling(name) in self._known or name in (*SHARED_SENSES, NOT_THIS_WORD)

    @property
    def names(self) -> list[str]:
        return [*self._known, *SHARED_SENSES, NOT_THIS_WORD]

    def would_grow(self, names: Sequence[str]) -> bool:
        """Whether this answer would be the first to need the word's U or P."""
        return any(name in SHARED_SENSES and name not in self._known for name in names)

    def senses(self, names: Sequence[str]) -> list[Sense]:
        """The senses of an answer that is given by names, or a refusal that says what is wrong with it.

        The word gets its U or P here, the first time that someone needs it.
        """
        if not names:
            raise ValidationError("Choose at least one sense. U means that none fits.")
        if NOT_THIS_WORD in names:
            if len(set(names)) > 1:
                raise ValidationError("“Not this word” cannot be given together with a sense.")
            return []
        if "U" in names and set(names) - SHARED_SENSES.keys() and not self._elsewhere:
            raise ValidationError("Unassignable says that no sense fits, so it cannot be given together with one.")
        for name in names:
            if name not in self:
                raise ValidationError(f"{quote(name)} is not a sense of {self._lexelt.name}.")
            if key_spelling(name) not in self._known:
                details = {"origin": Sense.Origin.GOLD, "position": len(self._known)}
                self._known[name], _ = self._lexelt.senses.update_or_create(name=name, defaults=details)
            if self._known[key_spelling(name)].retired and not self._elsewhere:
                advice = "The word has other senses now, and that instance is still to be answered."
                raise ValidationError(
                    f"The sense {quote(name)} of {self._lexelt.name} has been retired. {advice}", "conflict"
                )
        return list(dict.fromkeys(self._known[key_spelling(name)] for name in names))


@prepared
def _listed(lexelt: int, *, blind: bool, deciding: bool) -> QuerySet[Sense]:
    own = Sense.objects.filter(lexelt=lexelt)
    listed = own.exclude(origin=Sense.Origin.OUTSIDE)
    if deciding:
        listed |= named_only_by_systems(lexelt)
    if blind:
        listed = listed.exclude(pk__in=only_in_test_key(own))
    return listed.only("name", "lexelt", "retired", "origin")


def keys_of(senses: Iterable[Sense]) -> list[int]:
    return sorted(sense.pk for sense in senses)


def senses_in(answers: Iterable[Iterable[int] | None]) -> dict[int, Sense]:
    """Every sense that these answers name, by key."""
    return Sense.objects.in_bulk({key for answer in answers for key in answer or ()})


def names_of(answer: Iterable[int], senses: dict[int, Sense]) -> list[str]:
    return [senses[key].name for key in answer] or [NOT_THIS_WORD]


def check_comment(comment: str) -> None:
    if len(comment) > MAX_COMMENT_LENGTH or "\0" in comment:
        raise ValidationError(f"A comment or reason is plain text of at most {MAX_COMMENT_LENGTH:,} characters.")
