"""Registering and testing endpoints, which is for administrators, and allowing one for a corpus, for its managers."""

import math
import re
import time
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.views.decorators.debug import sensitive_variables

from accounts.administration import require_administrator
from accounts.models import User
from corpora.access import Role, require
from corpora.models import Corpus
from corpora.text.context import Context
from ensemble.evaluation.folds import NO_FOLD
from ensemble.inquiries.keys import read_key, store_key
from ensemble.language_models.asking import ask_once
from ensemble.language_models.connection import Address, Connection, EndpointError
from ensemble.language_models.prompts import Prompt, Prompter, Wording
from ensemble.language_models.replies import OUTCOMES, Outcome
from ensemble.learning.word import Entry, Word
from ensemble.models import Endpoint, EndpointPermission

REPLY_TOKENS = 200
"""The most that a reply may take, unless a manager says otherwise."""
_KEY = re.compile(r"[!-~]{0,4000}")
_URL_ADVICE = "Give the address at which the API starts, as in https://host/v1 or http://localhost:8080/v1."


@dataclass(frozen=True)
class Checkup:
    """How an endpoint did on one question of our own."""

    works: bool
    has_probabilities: bool
    message: str


def all_endpoints(user: Any) -> QuerySet[Endpoint]:
    require_administrator(user)
    return Endpoint.objects.all()


@sensitive_variables()
@transaction.atomic
def save_endpoint(user: User | None, endpoint: Endpoint, key: str | None = None, **changes: Any) -> Endpoint:
    """Register or change an endpoint. With no user it is the operator's own command. A `key` of None is kept.

    Managers allowed a model at an address, so a change to either ends their permissions.
    """
    if user:
        require_administrator(user)
    url, model = endpoint.url, endpoint.model
    for name, value in changes.items():
        setattr(endpoint, name, value)
    endpoint.url = _base_url(endpoint.url)
    if key is not None and not _KEY.fullmatch(key.strip()):
        raise ValidationError("A key has only ASCII letters, digits and signs, with no space inside it.")
    if key is None and endpoint.has_key and endpoint.url != url:
        raise ValidationError("The stored key is never sent to another address. Enter the key again, or remove it.")
    if math.isnan(endpoint.timeout):
        raise ValidationError("The time-out is a number of seconds.")
    try:
        endpoint.full_clean()
    except ValidationError as error:
        raise ValidationError([f"{name}: {found[0]}" for name, found in error.message_dict.items()]) from None
    endpoint.save()
    if key is not None:
        store_key(endpoint, key.strip())
    if (endpoint.url, endpoint.model) != (url, model):
        endpoint.permissions.all().delete()
    return endpoint


def _base_url(written: str) -> str:
    """The message never repeats what was written, as that may hold a key."""
    try:
        parts = urlsplit(written.strip())
        is_sound = parts.scheme in ("http", "https") and parts.port != 0 and _is_host(parts.hostname or "")
    except ValueError:
        is_sound = False
    if not is_sound or not re.fullmatch(r"[!-~]+", written.strip()):
        raise ValidationError(_URL_ADVICE)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValidationError("An address has no password, ? or #, as managers can read it. The key has its own field.")
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions")).geturl()


def _is_host(name: str) -> bool:
    """Raises ValueError for a numeric address that is out of range. Django's own check refuses names with no dot."""
    if ":" in name or re.fullmatch(r"[0-9.]+", name):
        return bool(ip_address(name))
    return bool(re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?", name))


@sensitive_variables()
def connect(endpoint: Endpoint, reply_tokens: int = REPLY_TOKENS) -> Connection:
    return Connection(Address(endpoint.url, endpoint.model, read_key(endpoint), endpoint.timeout), reply_tokens)


def check_endpoint(endpoint: Endpoint) -> Checkup:
    """Ask one question that has no corpus's text in it."""
    try:
        with connect(endpoint) as connection:
            started = time.monotonic()
            reading = ask_once(connection, _own_prompt()).reading
            seconds = time.monotonic() - started
    except EndpointError as error:
        return Checkup(False, False, str(error))
    if reading.outcome in (Outcome.TIMED_OUT, Outcome.FAILED):
        return Checkup(False, False, reading.text)
    replied = f"{endpoint.name} replied in {seconds:.1f} s"
    if reading.outcome != Outcome.ANSWERED:
        cause = OUTCOMES[reading.outcome].lower()
        return Checkup(True, False, f"{replied}, but that would be an abstention ({cause}): “{reading.text[:200]}”")
    verdict = "rightly" if reading.sense == "river" else "wrongly"
    given = "with" if reading.probabilities else "without"
    return Checkup(True, bool(reading.probabilities), f"{replied}, {verdict}, and {given} log probabilities.")


def _own_prompt() -> Prompt:
    glosses = {"money": ("a firm that keeps and lends money", ()), "river": ("the land beside a river", ())}
    entry = Entry("bank.n", "bank", "n", "en", tuple(glosses), glosses)
    word = Word(entry, ("test:1",), (Context("We tied the boat to the bank.", ((24, 28),)),), ((),), (NO_FOLD,))
    return Prompter(word, Wording()).prompt(0)


def allowed_endpoints(corpus: Corpus) -> QuerySet[Endpoint]:
    return Endpoint.objects.filter(permissions__corpus=corpus)


def offered_to(corpus: Corpus) -> QuerySet[Endpoint]:
    """Every endpoint, with whether it is `allowed` the corpus's text."""
    permitted = EndpointPermission.objects.filter(corpus=corpus, endpoint=OuterRef("pk"))
    return Endpoint.objects.annotate(allowed=Exists(permitted))


def set_permission(user: User | None, corpus: Corpus, endpoint: Endpoint, allowed: bool) -> None:
    """Let the corpus's text go to this endpoint, or end that. A job that is asking it then stops within a second."""
    if user:
        require(user, corpus, Role.MANAGER)
    if allowed:
        endpoint.permissions.get_or_create(corpus=corpus, defaults={"author": user})
    else:
        endpoint.permissions.filter(corpus=corpus).delete()
