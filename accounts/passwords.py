"""Keeps passwords from being chosen where the operator has turned them off. `User.check_password` refuses old ones."""

from django.conf import settings
from django.core.exceptions import ValidationError


class PasswordsAreOnValidator:
    """Every form that sets a password runs the validators, so none can make an account or reset one with it."""

    def validate(self, password: str, user: object = None) -> None:
        if not settings.PASSWORDS:
            raise ValidationError(f"This server takes no passwords. Sign in with {settings.OIDC_NAME}.")

    def get_help_text(self) -> str:
        return ""
