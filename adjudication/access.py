"""Who may see what of a campaign. Annotators reach nothing but through `assignments` and their own records."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from accounts.models import User
from adjudication.models import Campaign, Flag, Judgement, Origin
from corpora.access import JUDGING_ROLES, Role, require, visible_corpora
from corpora.models import Corpus, Membership, prefetch_text
from corpora.prepared import prepared


def visible_campaigns(user: Any) -> QuerySet[Campaign]:
    """The campaigns whose settings, progress and judgements the user may see."""
    return Campaign.objects.filter(corpus__in=visible_corpora(user)).select_related("corpus")


def campaign_for(user: Any, campaign_id: int | str, needed: str = Role.VIEWER) -> Campaign:
    """The campaign, if the user has the `needed` role in its corpus. One that they cannot see is not found."""
    campaign = get_object_or_404(visible_campaigns(user), pk=campaign_id)
    require(user, campaign.corpus, needed)
    return campaign


def assignments(user: Any) -> QuerySet[Campaign]:
    """The campaigns in which the user may judge."""
    return _assignments(user.pk, user.is_superuser)


def _assignments(user: int, is_superuser: bool) -> QuerySet[Campaign]:
    team = Campaign.team.through.objects.filter(campaign=OuterRef("pk"))
    found = Campaign.objects.filter(~Exists(team) | Exists(team.filter(user=user))).exclude(order=Origin.IMPORTED)
    if not is_superuser:
        found = found.filter(corpus__memberships__user=user, corpus__memberships__role__in=JUDGING_ROLES)
    return found.filter(corpus__state=Corpus.State.LIVE).select_related("corpus")


def assignment_for(user: Any, campaign_id: int | str) -> Campaign:
    if isinstance(campaign_id, int) and (found := _assignment(user.pk, campaign_id, is_superuser=user.is_superuser)):
        return found[0]
    return find_assignment(user, pk=campaign_id)


@prepared
def _assignment(user: int, campaign: int, *, is_superuser: bool) -> QuerySet[Campaign]:
    """Every judgement asks this, so it leaves what grows with the corpus until something needs it."""
    return _assignments(user, is_superuser).filter(pk=campaign).defer("examples", "words", "corpus__notes")


def find_assignment(user: Any, **lookup: Any) -> Campaign:
    """The refusal is the same for a stranger and for someone whose work has just gone."""
    try:
        return assignments(user).get(**lookup)
    except (Campaign.DoesNotExist, ValueError):
        raise Http404("This work has been deleted, or you have no access to it. Ask a manager.") from None


def _readable(user: Any) -> Q:
    return Q(item__campaign__in=visible_campaigns(user)) | Q(user=user.pk, item__campaign__in=assignments(user))


def visible_judgements(user: Any) -> QuerySet[Judgement]:
    found = Judgement.objects.filter(_readable(user)).select_related("item__instance", "item__lexelt")
    return found.prefetch_related(prefetch_text("item__instance__passage"))


def visible_flags(user: Any) -> QuerySet[Flag]:
    found = Flag.objects.filter(_readable(user)).select_related("item__instance", "item__lexelt", "user")
    return found.prefetch_related(prefetch_text("item__instance__passage"))


def possible_judges(corpus: Corpus) -> QuerySet[User]:
    """The active users who may be put on a team in this corpus."""
    members = corpus.memberships.filter(role__in=JUDGING_ROLES).values("user")
    return User.objects.filter(Q(pk__in=members) | Q(is_superuser=True), is_active=True).order_by("username")


def everyone_in(campaign: Campaign) -> set[int]:
    """Whom an instance for everyone waits for: the team or, if none is named, the corpus's annotators."""
    if named := set(campaign.team.values_list("id", flat=True)):
        return named.intersection(possible_judges(campaign.corpus).values_list("id", flat=True))
    annotators = Membership.objects.filter(corpus=campaign.corpus_id, role=Role.ANNOTATOR, user__is_active=True)
    return set(annotators.values_list("user", flat=True))


def with_open_link(campaign: Campaign) -> QuerySet[Campaign]:
    """The campaign, if it has a link that is not withdrawn. A withdrawn one has no secret."""
    return Campaign.objects.filter(pk=campaign.pk, open_link__secret__gt="")


def has_open_link(campaign: Campaign) -> bool:
    """Whether people whom `everyone_in` does not know of may judge."""
    return with_open_link(campaign).exists()
