"""Short-lived notes that every web process can find, and that only the browser which left one can open.

A note may hold a new token or a typed password. It is therefore encrypted under a secret that comes with the browser's
request and is never stored.
"""

import base64
import json
import zlib
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from frontend.models import Note

LIFETIME = timedelta(days=1)


def reserve(secret: str) -> bool:
    """Begin an empty note, unless there is one. Of rival requests, one succeeds."""
    Note.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()
    return Note.objects.get_or_create(digest=_derive("name", secret).hex())[1]


def write(secret: str, content: dict[str, Any]) -> None:
    """Fill a note that has been reserved."""
    _note(secret).update(sealed=_cipher(secret).encrypt(zlib.compress(json.dumps(content).encode())))


def read(secret: str) -> dict[str, Any] | None:
    """A note's content, which is empty while it is only reserved. None if there is no such note."""
    sealed = _note(secret).values_list("sealed", flat=True).first()
    if sealed is None:
        return None
    return dict(json.loads(zlib.decompress(_cipher(secret).decrypt(bytes(sealed))))) if sealed else {}


def discard(secret: str) -> None:
    _note(secret).delete()


def _note(secret: str) -> QuerySet[Note]:
    return Note.objects.filter(digest=_derive("name", secret).hex())


def _cipher(secret: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(_derive("key", secret)))


def _derive(purpose: str, secret: str) -> bytes:
    return salted_hmac(f"wsdweb note {purpose}", secret, algorithm="sha256").digest()
