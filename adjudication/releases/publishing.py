"""Naming a release, and the job that writes its archive once."""

import hashlib
import re
import tempfile
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse

from accounts.models import User
from adjudication.releases.archive import file_stem, write_archive
from corpora import files
from corpora.access import Role, require, visible_corpora
from corpora.gold import revisions
from corpora.models import Corpus, Release
from jobs import lifecycle
from jobs.kinds import Assignment, Commit


def visible_releases(user: Any) -> QuerySet[Release]:
    return Release.objects.filter(corpus__in=visible_corpora(user)).select_related("corpus", "job")


@transaction.atomic
def publish(user: User | None, corpus: Corpus, name: str, licence: str, notes: str = "", revision: str = "") -> Release:
    """Name a gold revision as a release, and start writing its archive. The command line has no `user`."""
    corpus = revisions.lock(corpus.pk)
    if user:
        require(user, corpus, Role.MANAGER)
    if not re.fullmatch(r"\w[\w.+-]*", name) or name.isdigit() or name.lower() in revisions.REVISION_NAMES:
        raise ValidationError(
            "A release's name is letters, digits, dots and hyphens, such as v1 or 1.0. "
            "A whole number, “latest” and “imported” already name revisions."
        )
    if corpus.releases.filter(name=name).exists():
        raise ValidationError(f"There is already a release {name}, and a release never changes.", "conflict")
    given = {"name": name, "licence": licence, "notes": notes, "revision": revisions.resolve_revision(corpus, revision)}
    with lifecycle.starting("release", corpus.folder) as job:
        return corpus.releases.create(author=user, job=job, **given)


@transaction.atomic
def withdraw(release: Release) -> None:
    folder = _folder(release)
    release.job.delete()
    transaction.on_commit(lambda: files.delete_folder(folder))


def download(release: Release) -> FileResponse:
    if not release.path:
        raise ValidationError("The archive is not written yet.", "conflict")
    return FileResponse(default_storage.open(release.path), as_attachment=True, filename=f"{file_stem(release)}.zip")


def _folder(release: Release) -> str:
    return f"{release.corpus.folder}/releases/{release.pk}"


def write_release(task: Assignment) -> Commit:
    release = Release.objects.select_related("corpus").get(job=task.job)
    with tempfile.TemporaryFile() as archive:
        write_archive(release, archive, task.report)
        archive.seek(0)
        data = archive.read()
    path, sha256 = files.save(f"{_folder(release)}/archive.zip", data), hashlib.sha256(data).hexdigest()
    return lambda: Release.objects.filter(pk=release.pk).update(path=path, sha256=sha256)
