"""The administrators' pages: workers, queues and accounts."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.administration import accounts_for, disable, enable, require_administrator
from accounts.identities import connected_name
from accounts.links import new_reset_path, public_address
from corpora.api.base import user_of
from corpora.models import Corpus
from frontend.views.shared import is_htmx, page_of
from jobs.overview import overview


def server(request: HttpRequest) -> HttpResponse:
    require_administrator(request.user)
    now = overview()
    corpora = {corpus.folder: corpus for corpus in Corpus.objects.only("name")}
    context = {
        "workers": now.workers,
        "any_alive": any(worker.alive for worker in now.workers),
        "queue": [(job, corpora.get(job.scope)) for job in now.queue],
        "failed": [(job, corpora.get(job.scope)) for job in now.failed],
        "page": page_of(request, accounts_for(request.user).annotate(token_count=Count("tokens"))),
    }
    return render(request, "frontend/parts/workers.html" if is_htmx(request) else "frontend/server.html", context)


def account(request: HttpRequest, id: int) -> HttpResponse:
    """One person's roles and tokens, and the means to shut them out."""
    account = get_object_or_404(accounts_for(request.user), pk=id)
    if "disable" in request.POST:
        disable(account, user_of(request))
        messages.success(request, f"{account} is disabled.")
        return redirect("account", id)
    if "enable" in request.POST:
        enable(account)
        messages.success(request, f"{account} can sign in again.")
        return redirect("account", id)
    memberships = account.memberships.select_related("corpus")
    context = {
        "account": account,
        "memberships": memberships,
        "tokens": account.tokens.all(),
        "connected_as": connected_name(account),
    }
    return render(request, "frontend/account.html", context)


@never_cache
@require_POST
def reset_link(request: HttpRequest, id: int) -> HttpResponse:
    account = get_object_or_404(accounts_for(request.user), pk=id)
    link = public_address(new_reset_path(account, user_of(request)), request)
    return render(request, "frontend/reset_link.html", {"account": account, "link": link})
