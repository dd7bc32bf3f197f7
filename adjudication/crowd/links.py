"""Making, changing and withdrawing a campaign's open link, and whom it admits."""

import secrets
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from accounts.links import public_address
from adjudication.campaigns import managing
from adjudication.campaigns.settling import settle, waiting_for_team
from adjudication.crowd.exercises import draw_exercises
from adjudication.crowd.models import OpenLink
from adjudication.models import Campaign
from corpora.models import Corpus

USUAL_LIFETIME = timedelta(days=14)
ENDINGS = ("completed_code", "completed_url", "failed_code", "failed_url", "no_work_code", "no_work_url")
STEPS = ("consent", "practice", "qualification", "pass_mark", "quota")
SETTINGS = ("cap", "expires_at", "parameter", "id_prompt", *STEPS, *ENDINGS)


def link_of(campaign: Campaign) -> OpenLink | None:
    return OpenLink.objects.filter(campaign=campaign).select_related("campaign").first()


def find_link(campaign_id: int, secret: str) -> OpenLink | None:
    """The link that an address leads to, unless it has been withdrawn."""
    campaigns = Campaign.objects.filter(pk=campaign_id, corpus__state=Corpus.State.LIVE)
    link = OpenLink.objects.filter(campaign__in=campaigns).select_related("campaign").first()
    return link if link and not link.withdrawn and constant_time_compare(link.secret, secret) else None


def draft(campaign: Campaign) -> OpenLink:
    """An unsaved link with the usual settings."""
    expiry = (timezone.now() + USUAL_LIFETIME).replace(minute=0, second=0, microsecond=0)
    return OpenLink(campaign=campaign, expires_at=expiry)


@transaction.atomic
def open_link(campaign: Campaign, **settings: Any) -> OpenLink:
    """Give a campaign its link, or a new address in place of a withdrawn one. A link that works keeps its address."""
    managing.lock(campaign)
    managing.require_not_closed(campaign)
    link = _locked(campaign) or draft(campaign)
    if link.withdrawn:
        link.secret = secrets.token_urlsafe(18)
    return _save(link, settings)


@transaction.atomic
def change(campaign: Campaign, **settings: Any) -> OpenLink:
    """Change the link's settings. People keep the consent that they gave, and the steps that they have passed."""
    managing.lock(campaign)
    link = _locked(campaign)
    if link is None:
        raise ValidationError(f"The campaign “{campaign.name}” has no open link.")
    return _save(link, settings)


@transaction.atomic
def withdraw(campaign: Campaign) -> None:
    """End the address for good. Those who joined get no more work, and can still finish to get their code."""
    managing.lock(campaign)
    OpenLink.objects.filter(campaign=campaign).update(secret="")
    settle(campaign, list(waiting_for_team(campaign)))  # a tie may have waited for one more participant


def _locked(campaign: Campaign) -> OpenLink | None:
    link = OpenLink.objects.select_for_update(no_key=True).filter(campaign=campaign).first()
    if link:
        link.campaign = campaign
    return link


def _save(link: OpenLink, settings: dict[str, Any]) -> OpenLink:
    for name, value in settings.items():
        setattr(link, name, value)
    link.save()
    draw_exercises(link)
    return link


def address_of(link: OpenLink, request: HttpRequest | None = None) -> str | None:
    """What a manager hands out, unless the link is withdrawn."""
    if link.withdrawn:
        return None
    return public_address(reverse("crowd:join", args=[link.pk, link.secret]), request)


def places_taken(link: OpenLink) -> int:
    """Everyone who has joined has a place, however they fared, unless a manager has removed them."""
    return link.participants.filter(removed=False).count()


def why_shut(link: OpenLink) -> str:
    """Why the link admits nobody new, or nothing if it does."""
    if link.withdrawn:
        return "This link has been withdrawn."
    if link.campaign.state == Campaign.State.CLOSED:
        return "This campaign has ended."
    if link.expires_at <= timezone.now():
        return "This link has expired."
    if places_taken(link) >= link.cap:
        return "All the places are taken."
    if link.campaign.state == Campaign.State.PAUSED:
        return "This campaign is paused for now."
    return ""
