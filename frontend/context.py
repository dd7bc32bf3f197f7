"""What every template may ask about the installation."""

from django.conf import settings
from django.http import HttpRequest


def ways_to_sign_in(request: HttpRequest) -> dict[str, object]:
    """The `provider`'s name, if there is one, and whether `passwords` are on."""
    return {"provider": settings.OIDC_NAME if settings.OIDC_ISSUER else "", "passwords": settings.PASSWORDS}
