"""Becoming a participant, and being known again.

An id only says whom to pay. What proves who someone is, is their return code: a secret that their browser keeps in a
cookie, that they can note down, and of which the database has only a hash.
"""

import base64
import re
import secrets
import unicodedata

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from accounts.guests import create_guest
from accounts.tokens import digest
from adjudication.crowd import steps
from adjudication.crowd.links import why_shut
from adjudication.crowd.models import LONGEST_ID, OpenLink, Participant
from corpora.models import Corpus
from corpora.prepared import prepared

ID_TAKEN = "id taken"
_CODE_BYTES = 10
_UNFILLED = re.compile(r"[{%\[<$].*[}%\]>]")
"""A platform's placeholder, such as {{%PROLIFIC_PID%}}, in a link that did not come through the platform."""
_LOOKALIKES = str.maketrans("018", "OIB")


def tidy_id(written: str) -> str:
    """An id as it is stored and compared. A placeholder is none."""
    tidy = " ".join(unicodedata.normalize("NFC", written).split())
    if _UNFILLED.fullmatch(tidy):
        return ""
    if len(tidy) > LONGEST_ID or any(unicodedata.category(character) == "Cc" for character in tidy):
        raise ValidationError(f"An id is plain text of at most {LONGEST_ID} characters.")
    return tidy


def has_joined(link: OpenLink, external_id: str) -> bool:
    return bool(external_id) and link.participants.filter(external_id__iexact=external_id).exists()


@transaction.atomic
def join(link: OpenLink, external_id: str, agreed_to: str = "") -> str:
    """Admit a person, and give their return code.

    `agreed_to` is the digest of the consent text that they were shown and accepted.
    """
    external_id = tidy_id(external_id)
    link.refresh_from_db(from_queryset=OpenLink.objects.select_for_update(no_key=True))
    if has_joined(link, external_id):
        raise ValidationError(
            "Someone has already joined with this id. If that was you, enter your return code below.", ID_TAKEN
        )
    if reason := why_shut(link):
        raise ValidationError(reason, "conflict")
    if link.id_prompt and not external_id:
        raise ValidationError(f"Fill in “{link.id_prompt}”.")
    if link.consent and agreed_to != digest(link.consent):
        raise ValidationError("To take part, read the text as it now stands, and agree to it.")
    code, guest = _new_code(), create_guest("participant")
    details = {"external_id": external_id, "digest": _digest_of(code), "consent": link.consent}
    steps.begin(link.participants.create(user=guest, **details))
    return code


def participant_with(campaign_id: int, code: str) -> Participant | None:
    """The campaign's participant whose return code this is, with all that their pages read."""
    return next((each for each in _with_digest(_digest_of(code)) if each.link_id == campaign_id), None)


@prepared
def _with_digest(digest: str) -> QuerySet[Participant]:
    """Every judgement asks this, so it leaves what is long until something needs it."""
    found = Participant.objects.filter(digest=digest, link__campaign__corpus__state=Corpus.State.LIVE)
    long = ("consent", "link__consent", "link__campaign__examples", "link__campaign__corpus__notes")
    return found.select_related("user", "link__campaign__corpus").defer(*long)


def tidy_code(typed: str) -> str:
    """A return code as it is shown, whatever case, spaces or look-alike digits it was typed with."""
    letters = re.sub(r"[^A-Z2-7]", "", typed.upper().translate(_LOOKALIKES))
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))


def replace_code(participant: Participant) -> str:
    """A new return code for someone who has lost theirs. The old one ends, in every browser that has it."""
    code = _new_code()
    participant.digest = _digest_of(code)
    participant.save(update_fields=["digest"])
    return code


def _new_code() -> str:
    """Eighty bits are too many to guess, so tries need no rate limit, which a class would share."""
    return tidy_code(base64.b32encode(secrets.token_bytes(_CODE_BYTES)).decode())


def _digest_of(code: str) -> str:
    return digest(tidy_code(code))
