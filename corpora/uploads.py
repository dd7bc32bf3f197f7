"""An upload's life: received with a role proposed for each file, confirmed, and imported by a job."""

from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction

from accounts.models import User
from corpora import files
from corpora.formats.archives import Unpacker, is_litter
from corpora.formats.errors import InputError, quote
from corpora.formats.names import language_code
from corpora.formats.records import SPLITS
from corpora.formats.registry import ROLES, Proposal, propose
from corpora.formats.source import Source, check_encoding
from corpora.models import Corpus, Upload, UploadedFile
from corpora.store import check_name
from corpora.tasks import IMPORT
from jobs import lifecycle
from jobs.models import Job


def receive(
    owner: User, sent: "Iterable[File[bytes]]", adds_to: Corpus | None = None, names: Iterable[str] = ()
) -> Upload:
    """`names` may give the files' paths within a dropped folder, which browsers do not send."""
    unpacker, paths = Unpacker(), iter(names)
    named = [(next(paths, "") or file.name or "file", file) for file in sent]
    try:
        sources = [
            Source(*unpacked) for name, file in named if not is_litter(name) for unpacked in unpacker.unpack(name, file)
        ]
    except InputError as error:
        raise ValidationError(str(error)) from error
    if not sources:
        raise ValidationError("Choose at least one file.")
    folders = {PurePosixPath(source.name).parts[0] for source in sources}
    name = folders.pop().split(".")[0][:100] if len(folders) == 1 else ""
    # A source keeps its decoded text, so each is a copy that is dropped once it has been looked at.
    proposed = ((s, Proposal("answers") if adds_to else propose(Source(s.name, s.data))) for s in sources)
    return create(owner, proposed, adds_to, name)


def create(
    owner: User | None, sources: Iterable[tuple[Source, Proposal]], adds_to: Corpus | None = None, name: str = ""
) -> Upload:
    upload = Upload.objects.create(owner=owner, adds_to=adds_to, corpus=adds_to, name=name)
    try:
        rows = [
            UploadedFile(
                upload=upload,
                name="".join(letter if letter.isprintable() else "?" for letter in source.name),
                path=files.save(f"{upload.folder}/{number}", source.data),
                size=len(source.data),
                **vars(proposal),
            )
            for number, (source, proposal) in enumerate(sources)
        ]
        UploadedFile.objects.bulk_create(rows)
    except BaseException:
        discard(upload)
        raise
    return upload


@transaction.atomic
def confirm(
    upload: Upload, name: str = "", language: str = "", encoding: str = "", roles: Mapping[int, str] | None = None
) -> Job:
    """Start the import. One that failed can be confirmed again with other choices."""
    current = Upload.objects.select_for_update().get(pk=upload.pk)
    if current.job and (current.job.active or current.job.finished):
        raise ValidationError("These files are already being imported, or have been.", code="conflict")
    _set_roles(upload, roles or {})
    if current.corpus is None:
        upload.name = name.strip() or upload.name
        check_name(upload.name)
        if not upload.files.filter(role__in=SPLITS).exists():
            raise ValidationError("A corpus needs at least one file of training, test or unlabelled data.")
    upload.language, upload.encoding = _language(language), _encoding(encoding)
    if current.job:
        current.job.delete()
    with lifecycle.starting(IMPORT) as job:
        upload.corpus, upload.job = current.corpus, job
        upload.save()
    return job


def _set_roles(upload: Upload, roles: Mapping[int, str]) -> None:
    allowed = ["answers", "skip"] if upload.adds_to else list(ROLES)
    for file_id, role in roles.items():
        if role not in allowed:
            raise ValidationError(f"{quote(role)} is not a role here; use one of {', '.join(allowed)}.")
        if not upload.files.filter(pk=file_id).update(role=role):
            raise ValidationError(f"This upload has no file {file_id}.")


def _language(written: str) -> str:
    code = language_code(written) if written.strip() else ""
    if code is None:
        raise ValidationError(f"{quote(written)} is not an ISO 639 language code, such as en, es or eus.")
    return code


def _encoding(written: str) -> str:
    if name := written.strip():
        try:
            check_encoding(name)
        except InputError as error:
            raise ValidationError(str(error)) from error
    return name


@transaction.atomic
def discard(upload: Upload) -> None:
    folder = upload.folder
    if upload.job:
        upload.job.delete()
    upload.delete()
    transaction.on_commit(lambda: files.delete_folder(folder))
