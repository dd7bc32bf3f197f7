"""Uploading files, choosing how they are read, and following their import."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from corpora.access import Role, corpus_for, visible_uploads
from corpora.api.base import user_of
from corpora.api.serializers import ChoicesSerializer
from corpora.formats import plain_text
from corpora.formats.parts.registry import ROLES, choosable_fields
from corpora.importing import uploads
from corpora.models import Upload, UploadedFile
from corpora.parameters import parse
from corpora.text.finding import shortfall
from ensemble.runs import additions
from frontend.file_groups import group_files
from frontend.views.shared import change_job, is_htmx, refresh
from jobs.progress import progress_of

_TYPED = ("name", "language", "encoding", "words", "per_word", "seed")
_FORMS_SHOWN = 600
_COLUMN_MENUS = {
    "context": "Context",
    "left": "Left context",
    "target": "Target's form",
    "right": "Right context",
    "lexelt": "Word",
    "pos": "Part of speech",
    "senses": "Senses",
    "id": "Instance id",
    "start": "Target's start",
    "end": "Target's end",
    "spans": "Target's range",
    "document": "Document",
    "split": "Split",
}
_SENSE_LIST_MENUS = {
    "lemma": "Lemma",
    "lexelt": "Word's full name",
    "pos": "Part of speech",
    "sense": "Sense id",
    "definition": "Definition",
    "examples": "Examples",
    "parent": "Parent sense",
}


@require_POST
def receive(request: HttpRequest) -> HttpResponse:
    key, role = request.POST.get("corpus", ""), request.POST.get("role", "")
    corpus = corpus_for(request.user, int(key), Role.MANAGER) if key.isdecimal() else None
    if not corpus or role not in ROLES:
        role = ""
    sent, paths = request.FILES.getlist("files"), request.POST.getlist("paths")
    received = uploads.receive(user_of(request), sent, corpus, paths, role)
    if role:
        uploads.confirm(received, uploads.Choices())
    return redirect("upload", received.pk)


def upload(request: HttpRequest, id: int) -> HttpResponse:
    found, error = get_object_or_404(visible_uploads(request.user), pk=id), ""
    files = list(found.files.all())
    if request.method == "POST":
        try:
            choices = _choices(request.POST, found, files)
            if "preview" in request.POST:
                uploads.preview(found, choices)
            else:
                additions.confirm(found, choices)
            return redirect("upload", id)
        except ValidationError as refusal:
            error = " ".join(refusal.messages)
            found.refresh_from_db()
            vars(found).update({name: request.POST.get(name, "") for name in _TYPED})
    job, done = found.job, uploads.is_imported(found)
    if is_htmx(request) and not (job and job.active):
        return refresh()
    only_answers = bool(found.adds_to) and {file.role for file in files} <= {"answers", "skip"}
    if done and found.corpus and not found.notes:
        messages.success(request, "The files are imported." if found.adds_to else f"{found.corpus.name} is imported.")
        return redirect("systems" if only_answers else "corpus", found.corpus.pk)
    roles = uploads.roles_for(found)
    in_order = sorted(files, key=lambda file: list(ROLES).index(file.role))
    groups = [group for group in group_files(in_order, singly="all" in request.GET) if group.first.role in roles]
    context = {
        "upload": found,
        "done": done,
        "only_answers": only_answers,
        "groups": [(group, _menus(group.first)) for group in groups],
        "is_grouped": any(len(group.files) > 1 for group in groups),
        "has_list": any(file.role == "words" for file in files),
        "has_text": any(file.role == "text" for file in files),
        "forms": [(word, forms, found.left_out.get(word, [])) for word, forms in _shown_forms(found)],
        "words_not_shown": len(found.forms or {}) - len(_shown_forms(found)),
        "shortfall": _shortfall(found, files),
        "roles": roles,
        "progress": job and not job.finished and progress_of(job),
        "error": error,
    }
    return render(request, "frontend/parts/progress.html" if is_htmx(request) else "frontend/upload.html", context)


def _shortfall(found: Upload, files: Iterable[UploadedFile]) -> str:
    """What a preview has missed for want of a lemmatiser. A treebank brings its own lemmas."""
    is_plain = any(file.role == "text" and file.format == plain_text.NAME for file in files)
    language = found.adds_to.language if found.adds_to else found.language
    return shortfall(language or "und") if found.forms and is_plain else ""


def _shown_forms(found: Upload) -> list[tuple[str, list[Any]]]:
    """The forms of as many words as one form can post, the commonest words first if that is not all."""
    shown, size = [], 0
    for word, forms in sorted((found.forms or {}).items(), key=lambda pair: -sum(count for _, count, _ in pair[1])):
        size += len(forms) or 1
        if size <= _FORMS_SHOWN:
            shown.append((word, forms))
    return sorted(shown)


def _menus(file: UploadedFile) -> list[tuple[str, str, str]]:
    labels = _SENSE_LIST_MENUS if file.role == "inventory" else _COLUMN_MENUS
    offered = choosable_fields(file.role, file.format) if file.header else ()
    return [(field, label, file.columns.get(field, "")) for field, label in labels.items() if field in offered]


def _chosen_columns(posted: QueryDict, file: UploadedFile, role: str) -> dict[str, str]:
    """A menu that was empty and is left so is no choice, and must not settle which of two columns has the senses."""
    keys = {field: f"column-{file.pk}-{field}" for field in choosable_fields(role, file.format)}
    menus = {field: posted.get(key, "") for field, key in keys.items() if key in posted}
    return {field: name for field, name in menus.items() if name or field in file.columns}


def _choices(posted: QueryDict, found: Upload, files: list[UploadedFile]) -> uploads.Choices:
    """The form's choices. They are also put on `files`, so that a refusal shows them again."""
    roles, columns = {}, {}
    for group in group_files(files, singly="grouped" not in posted):
        for file in group.files:
            if f"role-{group.first.pk}" in posted:
                roles[file.pk] = posted.get(f"role-{group.first.pk}", "")
            if file.header:
                columns[file.pk] = _chosen_columns(posted, group.first, roles.get(file.pk, file.role))
    for file in files:
        if roles.get(file.pk) in ROLES:
            file.role = roles[file.pk]
        file.columns |= columns.get(file.pk, {})
    ticked = set(posted.getlist("form"))
    left_out = {}
    for word, forms in _shown_forms(found):
        if unticked := [form for form, _, _ in forms if f"{word} {form}" not in ticked]:
            left_out[word] = unticked
    cleared: dict[str, Any] = {"language": "", "encoding": "", "words": "", "per_word": 0}
    words = "\n".join([posted.get("words", ""), *posted.getlist("offered")])
    typed = parse(ChoicesSerializer, posted.dict() | {"words": words.strip()})
    return uploads.Choices(**cleared | typed, roles=roles, columns=columns, left_out=left_out)


@require_POST
def act(request: HttpRequest, id: int, action: str) -> HttpResponse:
    found = get_object_or_404(visible_uploads(request.user), pk=id)
    if action == "discard":
        uploads.discard(found)
        return redirect("corpus", found.corpus_id) if found.corpus_id else redirect("home")
    change_job(found.job, action)
    return redirect("upload", id)
