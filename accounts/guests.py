"""Guests: users under whom work is recorded, and as whom nobody can sign in."""

from uuid import uuid4

from accounts.models import User


def create_guest(title: str) -> User:
    """A guest such as “participant 17”. No account's name can have a space, so none can take or imitate it."""
    guest = User.objects.create_user(uuid4().hex, is_guest=True, is_active=False)
    guest.username = f"{title} {guest.pk}"
    guest.save(update_fields=["username"])
    return guest
