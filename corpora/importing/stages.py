"""The work of the import job, and of the job that previews the forms in a text."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from corpora import files
from corpora.formats import manifest
from corpora.formats.contract import ReadFile
from corpora.formats.parts.registry import read_file
from corpora.formats.parts.remembered_columns import after_reading
from corpora.formats.records import SPLITS, CorpusRecord, LexeltRecord
from corpora.formats.source import Source
from corpora.importing.collector import collecting_rarely
from corpora.importing.instance_rows import InstanceRows
from corpora.importing.matching.assemble import assemble, matched_forms
from corpora.importing.matching.languages import language_of
from corpora.importing.matching.occurrences import Sampling
from corpora.importing.matching.searching import offer_words
from corpora.importing.matching.wordnets import StoredWordnets
from corpora.importing.merging import add_to_corpus
from corpora.importing.staging import reveal, stage_corpus, writing_to
from corpora.importing.store import fill_corpus
from corpora.inventories import InventoryRows, stored_parts
from corpora.models import Corpus, Inventory, Upload, UploadedFile
from corpora.records import stored_words
from jobs.kinds import Assignment, Commit, Planned
from jobs.models import Job

Importer = Callable[[Upload, list[Source], Assignment], Callable[[], list[str]]]
"""Reads files for a stored corpus, and returns the function that stores them and gives notes for the user."""

_Step = Callable[[], list[str]]
"""Stores something, and gives notes for the user."""

LATER_ROLES = ("answers", "judgements", "guidelines", "card")
"""The roles of files that are read against a stored corpus, each by an `Importer` of an app above this one."""


def source_of(file: UploadedFile, upload: Upload) -> Source:
    return Source(file.name, files.load(file.path), upload.encoding, file.columns)


def manifests_of(upload: Upload) -> QuerySet[UploadedFile]:
    """One for each release among its files."""
    return upload.files.filter(name__endswith=manifest.NAME)


def read_typed_words(typed: str) -> ReadFile:
    return read_file(Source("The words to look for", typed.encode(), "utf-8"), "words")


def _shared_inventories(upload: Upload) -> StoredWordnets | None:
    return partial(stored_parts, upload.adds_to_id) if upload.adds_to_id else None


def _own_files(upload: Upload) -> list[UploadedFile]:
    return list(upload.files.exclude(role__in=["skip", *LATER_ROLES]))


def _read(upload: Upload, task: Assignment) -> tuple[list[ReadFile], str, list[LexeltRecord]]:
    """The files, their language if it is settled, and the words of the corpus that they are added to."""
    chosen = _own_files(upload)
    total = sum(file.size for file in chosen) or 1
    done = 0
    read = []
    for number, file in enumerate(chosen):
        if file.size > total / 100 or number % 50 == 0:
            task.report(0.3 * done / total, f"Reading {file.name}")
        read.append(read_file(source_of(file, upload), file.role))
        done += file.size
    if upload.words and any(file.role == "text" for file in chosen):
        read.append(read_typed_words(upload.words))
    corpus = upload.adds_to
    return read, corpus.language if corpus else upload.language, stored_words(corpus) if corpus else []


def _searching(task: Assignment) -> Callable[[float], None]:
    return lambda fraction: task.report(0.3 + 0.3 * fraction, "Finding the words in the text")


def plan_corpus(job: Job) -> list[Planned]:
    upload = Upload.objects.get(job=job)
    is_stored = upload.corpus_id and not upload.adds_to_id
    return [Planned("Starting")] if _own_files(upload) and not is_stored else []


@collecting_rarely()
def import_corpus(importers: Mapping[str, Importer], task: Assignment) -> Commit:
    """Read the files, and store them as a new corpus or add them to one."""
    upload = Upload.objects.get(job=task.job)
    read, language, stored = _read(upload, task)
    sampling = Sampling(upload.per_word, upload.seed, upload.left_out)
    is_release = manifests_of(upload).exists()
    record = assemble(read, language, sampling, stored, _searching(task), is_release, _shared_inventories(upload))
    task.report(0.6, "Storing")
    by_role = _later_sources(upload, importers, _with_judgements(read))
    later = [partial(importers[role], upload, sources) for role, sources in by_role.items()]
    columns = _columns_to_remember(upload)

    def store_later_roles() -> list[str]:
        """These can be checked only against the stored instances. A fault in them leaves none of those."""
        unreported = replace(task, report=lambda fraction, activity: None)
        return [note for importer in later for note in importer(unreported)()]

    if upload.adds_to:
        finish = _prepare_addition(upload, upload.adds_to, record, store_later_roles)
    else:
        finish = _stage_new_corpus(upload, record, store_later_roles, task)
    task.report(0.9, "Storing")
    inventories = _stage_wordnets(record, task)

    @collecting_rarely()
    def commit() -> None:
        upload.notes = finish()
        assert upload.corpus
        for rows, held in reversed(inventories):  # the last one given counts first
            rows.give_to(upload.corpus, held)
        Corpus.objects.filter(pk=upload.corpus.pk).update(table_columns=columns)
        upload.save(update_fields=["corpus", "notes"])

    return commit


def _stage_new_corpus(upload: Upload, record: CorpusRecord, store_later_roles: _Step, task: Assignment) -> _Step:
    """Store everything where nobody sees it. The commit then has only to reveal it."""
    upload.corpus = corpus = stage_corpus(task.lease)
    corpus.name = upload.name  # for messages
    with writing_to(corpus):
        fill_corpus(corpus, record, upload.owner, as_listed=manifests_of(upload).exists())
        notes = [*corpus.notes, *_passing_notes(upload, record), *store_later_roles()]

    def finish() -> list[str]:
        reveal(corpus, upload.name, upload.owner)
        return notes

    return finish


def _prepare_addition(upload: Upload, corpus: Corpus, record: CorpusRecord, store_later_roles: _Step) -> _Step:
    rows = InstanceRows(record, corpus)

    def finish() -> list[str]:
        upload.corpus = corpus
        added = add_to_corpus(corpus, record, upload.owner, rows, as_listed=manifests_of(upload).exists())
        return [str(added), *added.notes, *record.notes, *_passing_notes(upload, record), *store_later_roles()]

    return finish


def _stage_wordnets(record: CorpusRecord, task: Assignment) -> list[tuple[InventoryRows, Inventory]]:
    if not record.wordnets:
        return []
    holder = stage_corpus(task.lease)
    return [(rows, rows.store(holder)) for rows in map(InventoryRows, record.wordnets)]


def _passing_notes(upload: Upload, record: CorpusRecord) -> list[str]:
    """What is said of this import alone, and not kept with the corpus."""
    notes = list(record.passing_notes)
    if unread := [*upload.files.filter(role="skip").exclude(problem="").values_list("name", flat=True)[:10]]:
        notes.append(f"Left out, and not readable as they are: {', '.join(unread)}.")
    return notes


def _columns_to_remember(upload: Upload) -> dict[str, str]:
    remembered: dict[str, str] = upload.adds_to.table_columns if upload.adds_to else {}
    for file in upload.files.filter(role__in=SPLITS):
        if file.columns:
            remembered = after_reading(source_of(file, upload), remembered)
    return remembered


def _with_judgements(read: list[ReadFile]) -> set[str]:
    """The names of the files of instances that also say what each annotator answered."""
    return {file.name for file in read if file.contents.judgements and file.role != "unlabelled"}


def _later_sources(upload: Upload, roles: Iterable[str], judged: Container[str] = ()) -> dict[str, list[Source]]:
    by_role: dict[str, list[Source]] = {role: [] for role in roles}
    for file in upload.files.all():
        if (role := "judgements" if file.name in judged else file.role) in by_role:
            by_role[role].append(source_of(file, upload))
    return {role: sources for role, sources in by_role.items() if sources}


def plan_later_roles(job: Job) -> list[Planned]:
    """Only for files that come alone. Otherwise the first stage has stored them with their instances."""
    has_files = UploadedFile.objects.filter(upload__job=job, role__in=LATER_ROLES).exists()
    return [Planned("Starting")] if has_files and not job.units.exists() else []


def import_later_roles(importers: Mapping[str, Importer], task: Assignment) -> Commit:
    upload = Upload.objects.get(job=task.job)
    stores = [importers[role](upload, sources, task) for role, sources in _later_sources(upload, importers).items()]

    def commit() -> None:
        upload.notes += [note for store in stores for note in store()]
        upload.save(update_fields=["notes"])

    return commit


def delete_files(task: Assignment) -> Commit:
    """Delete the uploaded files. It comes last, as an import that stops can be confirmed again."""
    folder = Upload.objects.get(job=task.job).folder
    return lambda: transaction.on_commit(lambda: files.delete_folder(folder), robust=True)


@collecting_rarely()
def preview_forms(task: Assignment) -> Commit:
    """Find which forms of each word the text has or, with no word named, its frequent words, for the user to choose."""
    upload = Upload.objects.get(job=task.job)
    read, language, stored = _read(upload, task)
    language = language or language_of(read, [])
    forms = matched_forms(read, language, stored, _searching(task), _shared_inventories(upload))
    found = {"forms": forms, "offered": [] if forms else [offer._asdict() for offer in offer_words(read, language)]}
    proposed = {} if upload.adds_to or language == "und" else {"language": language}
    return lambda: Upload.objects.filter(pk=upload.pk).update(**found, **proposed)
