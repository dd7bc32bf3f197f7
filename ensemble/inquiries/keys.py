"""Endpoints' keys. They are stored encrypted, in a table that backups leave out."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac
from django.views.decorators.debug import sensitive_variables

from ensemble.language_models.connection import EndpointError
from ensemble.models import Endpoint, EndpointKey


def _cipher() -> Fernet:
    secret = salted_hmac("wsdweb endpoint keys", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(secret))


@sensitive_variables()
def store_key(endpoint: Endpoint, key: str) -> None:
    """An empty key is for a server that wants none."""
    EndpointKey.objects.filter(endpoint=endpoint).delete()
    if key:
        EndpointKey.objects.create(endpoint=endpoint, sealed=_cipher().encrypt(key.encode()).decode())
    endpoint.has_key = bool(key)
    endpoint.save(update_fields=["has_key"])


@sensitive_variables()
def read_key(endpoint: Endpoint) -> str:
    if not endpoint.has_key:
        return ""
    stored = EndpointKey.objects.filter(endpoint=endpoint).first()
    if stored is None:
        raise EndpointError(f"Backups hold no keys, so an administrator must enter that of {endpoint.name} again.")
    try:
        return _cipher().decrypt(stored.sealed).decode()
    except InvalidToken:
        raise EndpointError(
            f"The key of {endpoint.name} was stored under another WSDWEB_SECRET_KEY. "
            "Give every server and worker the same one, or enter the key again."
        ) from None


def why_unreadable(endpoint: Endpoint) -> str:
    """Empty if the endpoint's key can be used, or it needs none."""
    try:
        read_key(endpoint)
    except EndpointError as error:
        return str(error)
    return ""
