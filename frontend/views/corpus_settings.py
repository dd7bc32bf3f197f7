"""A corpus's own affairs: its settings, and what can be exported of it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from corpora import browse
from corpora.access import Role, corpus_for, role_in
from corpora.exports import CORPUS_FORMATS
from ensemble.runs.launching import usual_run
from frontend.forms.corpora import CorpusForm
from frontend.views.shared import corpus_page

_SPLITS = {"train": "Training", "test": "Test", "unlabelled": "Unlabelled"}


def settings(request: HttpRequest, id: int) -> HttpResponse:
    posted = request.method == "POST"
    corpus = corpus_for(request.user, id, Role.MANAGER if posted else Role.VIEWER)
    if role_in(request.user, corpus) != Role.MANAGER:
        return redirect("corpus-members", id)  # where a manager can be found
    form = CorpusForm(request.POST if posted else None, instance=corpus, label_suffix="")
    if form.is_valid():
        form.save(commit=False).save(update_fields=form.Meta.fields)
        messages.success(request, "Saved.")
        return redirect("corpus-settings", id)
    corpus.refresh_from_db()  # the form has put what it refused into it
    return corpus_page(request, "corpus_settings", corpus, form=form)


@require_safe
def export(request: HttpRequest, id: int) -> HttpResponse:
    corpus = corpus_for(request.user, id)
    sizes = browse.split_sizes([corpus])[corpus.pk]
    splits = [(split, label) for split, label in _SPLITS.items() if sizes[split]]
    return corpus_page(
        request, "corpus_export", corpus, splits=splits, formats=CORPUS_FORMATS, latest=usual_run(corpus)
    )
