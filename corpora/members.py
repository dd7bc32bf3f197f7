"""Joining and leaving a corpus."""

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.links import create_link, live_links, spend_link
from accounts.models import OneTimeLink, User
from corpora.access import includes
from corpora.models import Corpus, Invitation, Membership

_PURPOSE = OneTimeLink.Purpose.INVITATION


@transaction.atomic
def invite(corpus: Corpus, role: str) -> str:
    """Returns the path of a link that admits one person."""
    link, secret = create_link(_PURPOSE)
    Invitation.objects.create(link=link, corpus=corpus, role=role)
    return f"/join/{secret}/"


def find_invitation(secret: str) -> Invitation | None:
    return Invitation.objects.select_related("corpus").filter(link__in=live_links(_PURPOSE, secret)).first()


@transaction.atomic
def accept(invitation: Invitation, secret: str, user: User) -> None:
    """The user may be new and unsaved. A member never loses rank by following a link."""
    spend_link(_PURPOSE, secret)
    if user.pk is None:
        user.save()
    membership, _ = invitation.corpus.memberships.get_or_create(user=user, defaults={"role": invitation.role})
    if not includes(membership.role, invitation.role):
        change_role(membership, invitation.role)


@transaction.atomic
def change_role(membership: Membership, role: str) -> None:
    if role != Membership.Role.MANAGER:
        _keep_a_manager(membership)
    membership.role = role
    membership.save(update_fields=["role"])


@transaction.atomic
def remove(membership: Membership) -> None:
    _keep_a_manager(membership)
    membership.delete()


def _keep_a_manager(leaving: Membership) -> None:
    managers = leaving.corpus.memberships.select_for_update().filter(role=Membership.Role.MANAGER)
    if list(managers) == [leaving]:
        raise ValidationError("A corpus needs a manager. Make someone else one first.")
