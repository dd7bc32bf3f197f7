from typing import Any

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models, transaction


class User(AbstractUser):
    """An administrator, who sees every corpus, is a user with `is_superuser`. A disabled one lacks `is_active`."""

    is_guest = models.BooleanField(default=False, help_text="Only a name to record work under, and not an account.")

    @transaction.atomic
    def save(self, *arguments: Any, **options: Any) -> None:
        """Ends the links that the change makes needless. It is done here so that Django's own commands do it too."""
        is_new = self._state.adding
        has_new_password = vars(self).get("_password") is not None  # left by `set_password` until the next save
        super().save(*arguments, **options)
        if has_new_password:
            self.reset_links.all().delete()
        if is_new and self.is_superuser:
            OneTimeLink.objects.filter(purpose=OneTimeLink.Purpose.SETUP).delete()

    def check_password(self, raw_password: str) -> bool:
        """No password is right while the operator has them turned off. They are kept, for if they are turned on."""
        return bool(settings.PASSWORDS) and super().check_password(raw_password)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12, help_text="The token's first characters, to tell it from the others.")
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]


class OneTimeLink(models.Model):
    class Purpose(models.TextChoices):
        SETUP = "setup"
        INVITATION = "invitation"
        RESET = "reset"

    purpose = models.CharField(max_length=20, choices=Purpose)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="reset_links")
    # None for a link that a command printed, and for one from before makers were recorded.
    maker = models.ForeignKey(User, models.CASCADE, null=True, related_name="made_links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)
