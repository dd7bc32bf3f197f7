from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from corpora import members
from corpora.access import Role, corpus_for, visible_corpora
from corpora.api.base import user_of
from corpora.api.serializers import InvitationSerializer
from corpora.exports import FORMATS
from corpora.models import Membership
from corpora.parameters import parse
from frontend.forms import AccountForm, CorpusForm
from frontend.views.accounts import spent_link
from frontend.views.shared import corpus_page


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
        sees_corpus = visible_corpora(user).filter(pk=invitation.corpus_id).exists()
        return redirect("corpus", invitation.corpus_id) if sees_corpus else redirect("assignments")
    return render(request, "frontend/join.html", {"form": form, "invitation": invitation})


def settings(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id, Role.MANAGER if request.method == "POST" else Role.VIEWER)
    form, link = CorpusForm(request.POST if "name" in request.POST else None, instance=corpus, label_suffix=""), ""
    if "role" in request.POST:
        link = request.build_absolute_uri(members.invite(corpus, parse(InvitationSerializer, request.POST)["role"]))
    elif form.is_valid():
        form.save(commit=False).save(update_fields=form.Meta.fields)
        messages.success(request, "Saved.")
        return redirect("corpus-settings", id)
    corpus.refresh_from_db()
    people = corpus.memberships.select_related("user")
    return corpus_page(
        request, "corpus_settings", corpus, form=form, link=link, members=people, roles=Role.choices, formats=FORMATS
    )


@require_POST
def change(request: HttpRequest, id: int) -> HttpResponse:
    membership = get_object_or_404(Membership, pk=id, corpus__in=visible_corpora(request.user))
    corpus = corpus_for(request.user, membership.corpus_id, Role.MANAGER)
    if "remove" in request.POST:
        members.remove(membership)
    else:
        members.change_role(membership, parse(InvitationSerializer, request.POST)["role"])
    still_in = visible_corpora(request.user).filter(pk=corpus.pk).exists()
    return redirect("corpus-settings", corpus.pk) if still_in else redirect("home")
