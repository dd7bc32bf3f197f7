"""A corpus's releases."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from adjudication.api.releases import TermsSerializer
from adjudication.releases import publishing
from corpora.access import Role, corpus_for, require
from corpora.api.base import user_of
from corpora.parameters import parse
from frontend.views.shared import change_job, corpus_page, is_htmx
from jobs.progress import progress_of


def releases(request: HttpRequest, id: int) -> HttpResponse:
    posted = request.method == "POST"
    corpus = corpus_for(request.user, id, Role.MANAGER if posted else Role.VIEWER)
    if posted:
        publishing.publish(user_of(request), corpus, **parse(TermsSerializer, request.POST))
        return redirect("releases", id)
    found = [(each, None if each.path else progress_of(each.job)) for each in corpus.releases.select_related("job")]
    busy = any(progress and progress.active for _, progress in found)
    return corpus_page(request, "parts/releases" if is_htmx(request) else "releases", corpus, releases=found, busy=busy)


@require_POST
def act(request: HttpRequest, id: int, action: str) -> HttpResponse:
    release = get_object_or_404(publishing.visible_releases(request.user), pk=id)
    require(request.user, release.corpus, Role.MANAGER)
    if action == "delete":
        publishing.withdraw(release)
        messages.success(request, f"Release {release.name} is deleted.")
    else:
        change_job(release.job, action)
    return redirect("releases", release.corpus_id)
