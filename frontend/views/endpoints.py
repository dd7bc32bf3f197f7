"""Language models' endpoints: an administrator's pages, and a manager's permission for a corpus."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from corpora.access import Role, corpus_for
from corpora.api.base import user_of
from corpora.parameters import parse
from ensemble.api.endpoints import PermissionSerializer
from ensemble.inquiries.endpoints import all_endpoints, check_endpoint, offered_to, save_endpoint, set_permission
from ensemble.inquiries.keys import why_unreadable
from ensemble.models import Endpoint, Run
from ensemble.runs.launching import finished_runs
from frontend.forms.language_models import EndpointForm
from frontend.views.shared import corpus_page


@sensitive_post_parameters("key")
def index(request: HttpRequest) -> HttpResponse:
    listed, new = all_endpoints(request.user), Endpoint()
    form = EndpointForm(new, request.POST or None)
    if _save(request, form, new):
        return redirect("endpoint", new.pk)
    return render(request, "frontend/models/endpoints.html", {"endpoints": listed, "form": form})


@sensitive_post_parameters("key")
def endpoint(request: HttpRequest, id: int) -> HttpResponse:
    found = get_object_or_404(all_endpoints(request.user), pk=id)
    if "delete" in request.POST:
        found.delete()
        messages.success(request, f"{found.name} is deleted. The runs that asked it stay.")
        return redirect("endpoints")
    if "test" in request.POST:
        checkup = check_endpoint(found)
        messages.add_message(request, messages.SUCCESS if checkup.works else messages.ERROR, checkup.message)
        return redirect("endpoint", id)
    form = EndpointForm(found, request.POST or None)
    if _save(request, form, found):
        return redirect("endpoint", id)
    found.refresh_from_db()  # a refused change is not shown as if it were made
    permissions = found.permissions.select_related("corpus", "author")
    context = {"endpoint": found, "form": form, "permissions": permissions, "key_problem": why_unreadable(found)}
    return render(request, "frontend/models/endpoint.html", context)


def _save(request: HttpRequest, form: EndpointForm, endpoint: Endpoint) -> bool:
    if not form.is_valid():
        return False
    try:
        save_endpoint(user_of(request), endpoint, **form.changes())
    except ValidationError as refusal:
        form.add_error(None, refusal)
        return False
    messages.success(request, f"{endpoint.name} is saved.")
    return True


def permissions(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id, Role.MANAGER)
    if request.method == "POST":
        given = parse(PermissionSerializer, request.POST)
        chosen = get_object_or_404(Endpoint, pk=given["endpoint"])
        set_permission(user_of(request), corpus, chosen, given["allowed"])
        return redirect("corpus-endpoints", id)
    latest = finished_runs(corpus).filter(kind=Run.Kind.TRAINING).first()
    offered = list(offered_to(corpus))
    any_allowed = any(vars(each)["allowed"] for each in offered)
    return corpus_page(request, "models/permissions", corpus, endpoints=offered, latest=latest, any_allowed=any_allowed)
