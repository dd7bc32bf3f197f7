"""The import job."""

from collections.abc import Callable

from django.db import transaction

from corpora import files
from corpora.formats.assemble import assemble
from corpora.formats.errors import InputError
from corpora.formats.registry import read_file
from corpora.formats.source import Source
from corpora.models import Upload, UploadedFile
from corpora.store import store_corpus
from jobs.kinds import Assignment, Commit, JobKind, Planned, Stage, register
from jobs.models import Job

Importer = Callable[[Upload, list[Source], Assignment], Callable[[], list[str]]]
"""Reads files for a stored corpus, and returns the function that stores them and gives notes for the user."""

LATER_ROLES: dict[str, Importer] = {}
"""Roles whose files belong to an app above this one, which adds its importer here."""


def _source(file: UploadedFile, upload: Upload) -> Source:
    return Source(file.name, files.load(file.path), upload.encoding)


def _plan_corpus(job: Job) -> list[Planned]:
    return [] if Upload.objects.get(job=job).corpus_id else [Planned("Starting")]


def _import_corpus(task: Assignment) -> Commit:
    upload = Upload.objects.get(job=task.job)
    chosen = list(upload.files.exclude(role__in=["skip", *LATER_ROLES]))
    total, done, read = sum(file.size for file in chosen) or 1, 0, []
    for file in chosen:
        task.report(0.5 * done / total, f"Reading {file.name}")
        read.append(read_file(_source(file, upload), file.role))
        done += file.size
    record = assemble(read, upload.language)
    task.report(0.55, f"Storing {sum(len(lexelt.instances) for lexelt in record.lexelts):,} instances")

    def commit() -> None:
        upload.corpus, upload.notes = store_corpus(upload.name, record, upload.owner), record.notes
        upload.save(update_fields=["corpus", "notes"])
        if not upload.files.filter(role__in=LATER_ROLES).exists():
            _release_files(upload)

    return commit


def _plan_later_roles(job: Job) -> list[Planned]:
    return [Planned("Starting")] if UploadedFile.objects.filter(upload__job=job, role__in=LATER_ROLES) else []


def _import_later_roles(task: Assignment) -> Commit:
    upload = Upload.objects.get(job=task.job)
    stores = [
        importer(upload, sources, task)
        for role, importer in LATER_ROLES.items()
        if (sources := [_source(file, upload) for file in upload.files.filter(role=role)])
    ]

    def commit() -> None:
        upload.notes += [note for store in stores for note in store()]
        upload.save(update_fields=["notes"])
        _release_files(upload)

    return commit


def _release_files(upload: Upload) -> None:
    transaction.on_commit(lambda: files.delete_folder(upload.folder), robust=True)


IMPORT = register(
    JobKind(
        "import",
        (
            Stage("Importing the corpus", _import_corpus, _plan_corpus, share=3),
            Stage("Importing systems' answers", _import_later_roles, _plan_later_roles),
        ),
        user_errors=(InputError,),
    )
)
