"""A corpus's members, and joining it by an invitation."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.links import public_address
from accounts.models import User
from corpora import members
from corpora.access import Role, corpus_for, includes, require, role_in, visible_corpora
from corpora.api.base import user_of
from corpora.api.serializers import InvitationSerializer
from corpora.models import Corpus, Invitation, Membership
from corpora.parameters import parse
from frontend.forms.corpora import AccountForm
from frontend.views.accounts import spent_link
from frontend.views.shared import corpus_page

_MEANINGS: dict[str, str] = {
    Role.ANNOTATOR: "judges in campaigns, and sees no gold or predictions.",
    Role.VIEWER: "reads and exports everything, the gold and the predictions included, and does not judge.",
    Role.ADJUDICATOR: "sees the gold and the predictions, judges, and decides gold.",
    Role.MANAGER: "sees the gold, decides it, trains, uploads, invites, and can delete the corpus.",
}
_RIGHTS = {role: f"{'An' if role[0] == 'a' else 'A'} {role} {meaning}" for role, meaning in _MEANINGS.items()}


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    if (invitation := members.find_invitation(secret)) is None:
        return spent_link(request, "Ask a manager of the corpus for another.")
    signed_in, posted = request.user.is_authenticated, request.method == "POST"
    form = AccountForm(request.POST if posted else None)
    if posted and (signed_in or form.is_valid()):
        user = user_of(request) if signed_in else form.save(commit=False)
        members.accept(invitation, secret, user)
        login(request, user)
        return after_joining(user, invitation)
    context = {"form": form, "invitation": invitation, "rights": _RIGHTS[invitation.role]}
    if signed_in and (present_role := role_in(request.user, invitation.corpus)):
        context |= {"present_role": present_role, "keeps_role": includes(present_role, invitation.role)}
    return render(request, "frontend/join.html", context)


def after_joining(user: User, invitation: Invitation) -> HttpResponse:
    sees_corpus = visible_corpora(user).filter(pk=invitation.corpus_id).exists()
    return redirect("corpus", invitation.corpus_id) if sees_corpus else redirect("assignments")


def index(request: HttpRequest, id: int) -> HttpResponse:
    """Lists the members. A POST makes an invitation."""
    corpus = corpus_for(request.user, id, Role.MANAGER if request.method == "POST" else Role.VIEWER)
    link = ""
    if request.method == "POST":
        _, path = members.invite(corpus, parse(InvitationSerializer, request.POST)["role"], user_of(request))
        link = public_address(path, request)
    role = _role_on_offer(corpus, user_of(request))
    context = {
        "link": link,
        "invited_role": role,
        "rights": _RIGHTS[role],
        "meanings": _MEANINGS,
        "invitations": members.open_invitations().filter(corpus=corpus),
        "members": corpus.memberships.select_related("user"),
        "roles": Role.choices,
    }
    return corpus_page(request, "corpus_members", corpus, 200, **context)


def _role_on_offer(corpus: Corpus, user: User) -> str:
    """What the menu of roles shows: the user's last choice, or else the role that sees least."""
    last = corpus.invitations.filter(link__maker=user).order_by("id").last()
    return last.role if last else Role.ANNOTATOR


@require_POST
def withdraw_invitation(request: HttpRequest, id: int) -> HttpResponse:
    invitation = get_object_or_404(members.open_invitations(), pk=id, corpus__in=visible_corpora(request.user))
    require(request.user, invitation.corpus, Role.MANAGER)
    members.withdraw(invitation)
    messages.success(request, f"The link for one {invitation.role} is withdrawn.")
    return redirect("corpus-members", invitation.corpus_id)


def change(request: HttpRequest, id: int) -> HttpResponse:
    """A GET says what a new role or a removal would mean, and asks. Its POST does it."""
    membership = get_object_or_404(Membership, pk=id, corpus__in=visible_corpora(request.user))
    corpus = corpus_for(request.user, membership.corpus_id, Role.MANAGER)
    asked = request.POST if request.method == "POST" else request.GET
    if "remove" in asked:
        role = ""
    elif asked.get("role", membership.role) == membership.role:
        return redirect("corpus-members", corpus.pk)
    else:
        role = parse(InvitationSerializer, asked)["role"]

    if request.method != "POST":
        return corpus_page(request, "member_change", corpus, member=membership, role=role, rights=_RIGHTS.get(role))
    if role:
        members.change_role(membership, role)
        messages.success(request, f"The role of {membership.user} is now {role}.")
    else:
        members.remove(membership)
        messages.success(request, f"{membership.user} is removed from {corpus.name}.")
    still_in = visible_corpora(request.user).filter(pk=corpus.pk).exists()
    return redirect("corpus-members", corpus.pk) if still_in else redirect("home")
