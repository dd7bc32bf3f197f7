from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from corpora import uploads
from corpora.access import Role, corpus_for, visible_uploads
from corpora.api.base import user_of
from corpora.formats.registry import ROLES
from frontend.views.shared import change_job, is_htmx, refresh
from jobs.progress import progress_of


@require_POST
def receive(request: HttpRequest) -> HttpResponse:
    key = request.POST.get("corpus", "")
    corpus = corpus_for(request.user, int(key), Role.MANAGER) if key.isdecimal() else None
    received = uploads.receive(user_of(request), request.FILES.getlist("files"), corpus, request.POST.getlist("paths"))
    if corpus:
        uploads.confirm(received)
    return redirect("upload", received.pk)


def upload(request: HttpRequest, id: int) -> HttpResponse:
    found, error = get_object_or_404(visible_uploads(request.user), pk=id), ""
    files = list(found.files.all())
    if request.method == "POST":
        choices = {name: request.POST.get(name, "") for name in ("name", "language", "encoding")}
        for file in files:
            file.role = request.POST.get(f"role-{file.pk}", file.role)
        try:
            uploads.confirm(found, **choices, roles={file.pk: file.role for file in files})
            return redirect("upload", id)
        except ValidationError as refusal:
            error = " ".join(refusal.messages)
            vars(found).update(choices)
    job = found.job
    if is_htmx(request) and not (job and job.active):
        return refresh()
    if job and job.finished and found.corpus and not found.notes:
        messages.success(request, "The answers are imported." if found.adds_to else f"{found.corpus.name} is imported.")
        return redirect("systems" if found.adds_to else "corpus", found.corpus.pk)
    roles = {role: label for role, label in ROLES.items() if not found.corpus or role in ("answers", "skip")}
    context = {
        "upload": found,
        "files": sorted((f for f in files if f.role in roles), key=lambda file: [*ROLES].index(file.role)),
        "roles": roles,
        "progress": job and progress_of(job),
        "error": error,
    }
    return render(request, "frontend/parts/progress.html" if is_htmx(request) else "frontend/upload.html", context)


@require_POST
def act(request: HttpRequest, id: int, action: str) -> HttpResponse:
    found = get_object_or_404(visible_uploads(request.user), pk=id)
    if action == "discard":
        uploads.discard(found)
        return redirect("systems", found.corpus_id) if found.corpus_id else redirect("home")
    change_job(found.job, action)
    return redirect("upload", id)
