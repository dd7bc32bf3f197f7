"""Where a person lands: their corpora or, if they only annotate, their work."""

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.links import needs_setup
from corpora import browse
from corpora.access import visible_corpora, visible_uploads
from corpora.api.base import user_of
from corpora.importing.store import load_sample
from frontend.templatetags.campaigns import only_annotates
from frontend.views import annotate
from frontend.views.shared import page_of
from jobs.models import Job


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "frontend/welcome.html") if needs_setup() else redirect("sign-in")
    return annotate.assignments(request) if only_annotates(request.user) else corpora(request)


@require_safe
def corpora(request: HttpRequest) -> HttpResponse:
    page = page_of(request, visible_corpora(request.user))
    sizes = browse.split_sizes(list(page))
    unfinished = visible_uploads(request.user).filter(~Q(job__state=Job.State.FINISHED), owner=request.user.pk)
    listed = [(corpus, sizes[corpus.pk]) for corpus in page]
    return render(request, "frontend/home.html", {"page": page, "corpora": listed, "uploads": unfinished[:10]})


@require_POST
def sample(request: HttpRequest) -> HttpResponse:
    return redirect("corpus", load_sample(user_of(request)).pk)
