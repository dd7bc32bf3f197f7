"""The administrators' pages: workers, queues and accounts."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.administration import accounts_for, require_administrator
from accounts.links import new_reset_path
from corpora.models import Corpus
from frontend.views.shared import is_htmx, page_of
from jobs.overview import overview


def server(request: HttpRequest) -> HttpResponse:
    require_administrator(request.user)
    now, corpora = overview(), {corpus.folder: corpus for corpus in Corpus.objects.only("name")}
    context = {
        "workers": now.workers,
        "any_alive": any(worker.alive for worker in now.workers),
        "queue": [(job, corpora.get(job.scope)) for job in now.queue],
        "failed": [(job, corpora.get(job.scope)) for job in now.failed],
        "page": page_of(request, accounts_for(request.user)),
    }
    return render(request, "frontend/parts/workers.html" if is_htmx(request) else "frontend/server.html", context)


@never_cache
@require_POST
def reset_link(request: HttpRequest, id: int) -> HttpResponse:
    account = get_object_or_404(accounts_for(request.user), pk=id)
    context = {"account": account, "link": request.build_absolute_uri(new_reset_path(account))}
    return render(request, "frontend/reset_link.html", context)
