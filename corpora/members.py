"""Joining and leaving a corpus."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import get_script_prefix

from accounts.links import create_link, links_made_by, live_links, open_links, spend_link
from accounts.models import OneTimeLink, User
from corpora.access import Role, includes, require
from corpora.models import Corpus, Invitation, Membership

_PURPOSE = OneTimeLink.Purpose.INVITATION


@transaction.atomic
def invite(corpus: Corpus, role: str, maker: User) -> tuple[Invitation, str]:
    """An invitation that admits one person, and the path of its link, which names the role."""
    require(maker, corpus, Role.MANAGER)
    link, secret = create_link(_PURPOSE, maker=maker, prefix=f"{role}-")
    return Invitation.objects.create(link=link, corpus=corpus, role=role), f"{get_script_prefix()}join/{secret}/"


def open_invitations() -> QuerySet[Invitation]:
    """Those that are unused and in date, and whose maker could make them today. The newest come first."""
    manages = Membership.objects.filter(corpus=OuterRef("corpus"), user=OuterRef("link__maker"), role=Role.MANAGER)
    may_invite = Exists(manages) | Q(link__maker__is_superuser=True) | Q(link__maker=None)
    invitations = Invitation.objects.filter(may_invite, link__in=open_links())
    return invitations.select_related("corpus", "link__maker").order_by("-id")


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(link__in=live_links(_PURPOSE, secret)).first()


def withdraw(invitation: Invitation) -> None:
    invitation.link.delete()


@transaction.atomic
def accept(invitation: Invitation, secret: str, user: User) -> None:
    """Admit the user, who may be new and unsaved. A member whose role includes the invitation's keeps it."""
    spend_link(_PURPOSE, secret)
    if user.pk is None:
        user.save()
    membership, _ = invitation.corpus.memberships.get_or_create(user=user, defaults={"role": invitation.role})
    if not includes(membership.role, invitation.role):
        change_role(membership, invitation.role)


@transaction.atomic
def change_role(membership: Membership, role: str) -> None:
    if role != Role.MANAGER:
        _stop_managing(membership)
    membership.role = role
    membership.save(update_fields=["role"])


@transaction.atomic
def remove(membership: Membership) -> None:
    _stop_managing(membership)
    membership.delete()


def _stop_managing(membership: Membership) -> None:
    """A manager's invitations are deleted, so that making them a manager again does not revive any."""
    _keep_a_manager(membership)
    if membership.role == Role.MANAGER and not membership.user.is_superuser:
        links_made_by(membership.user).filter(invitation__corpus=membership.corpus).delete()


def _keep_a_manager(leaving: Membership) -> None:
    managers = leaving.corpus.memberships.select_for_update().filter(role=Role.MANAGER)
    if [manager for manager in managers if manager.user.is_active] == [leaving]:
        raise ValidationError("A corpus needs a manager. Make someone else one first.")
