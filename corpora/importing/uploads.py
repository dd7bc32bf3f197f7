"""An upload's life: received with a role proposed for each file, confirmed, and imported by a job."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import PurePosixPath

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from corpora import files
from corpora.formats import sense_list
from corpora.formats.instance_table import FIELDS as INSTANCE_FIELDS
from corpora.formats.instance_table import suffices
from corpora.formats.parts.archives import Unpacker, is_litter
from corpora.formats.parts.companions import PROSE_ROLES, companions
from corpora.formats.parts.errors import InputError, quote
from corpora.formats.parts.limits import MAX_NAME_LENGTH
from corpora.formats.parts.names import language_code
from corpora.formats.parts.registry import ROLES, Proposal, propose, propose_all, split_by_name
from corpora.formats.records import SPLITS
from corpora.formats.source import Source, check_encoding
from corpora.importing.stages import LATER_ROLES, read_typed_words, source_of
from corpora.importing.store import MAX_CORPUS_NAME, check_name
from corpora.models import Corpus, Instance, Upload, UploadedFile
from jobs import lifecycle
from jobs.models import Job

FIELDS = (*INSTANCE_FIELDS, *sense_list.OWN_FIELDS)
"""Those whose columns can be chosen: of a table of instances, and of a sense list."""


def receive(
    owner: User, sent: "Iterable[File[bytes]]", adds_to: Corpus | None = None, names: Iterable[str] = (), role: str = ""
) -> Upload:
    """Unpack and keep the files that someone sent. With no `role`, one is proposed for each.

    `names` may give the files' paths within a dropped folder, which browsers do not send.
    """
    unpacker, paths = Unpacker(), iter(names)
    named = [(next(paths, "") or file.name or "file", file) for file in sent]
    try:
        sources = []
        for name, file in named:
            if not is_litter(name):
                sources += [Source(*unpacked) for unpacked in unpacker.unpack(name, file)]
        proposals = list(proposals_for(sources, adds_to, role))
    except InputError as error:
        raise ValidationError(str(error)) from error
    if not sources:
        raise ValidationError("Choose at least one file.")
    return create(owner, zip(sources, proposals, strict=True), adds_to, _proposed_name(sources))


def proposals_for(sources: Sequence[Source], adds_to: Corpus | None, role: str = "") -> Iterator[Proposal]:
    """A proposal for each file, in the light of the corpus that they are added to."""
    if adds_to is None:
        return propose_all(sources, role)

    def has_ids(ids: set[str]) -> bool:
        return ids == set(Instance.objects.filter(lexelt__corpus=adds_to, name__in=ids).values_list("name", flat=True))

    return propose_all(sources, role, True, adds_to.table_columns, has_ids)


def _proposed_name(sources: list[Source]) -> str:
    """A corpus is named after its one folder or file, without the suffixes."""
    folders = {PurePosixPath(source.name).parts[0] for source in sources}
    if len(folders) != 1:
        return ""
    stem = re.sub(r"(\.[A-Za-z]\w*)+$", "", folders.pop()[:MAX_NAME_LENGTH])
    return _printable(stem[:MAX_CORPUS_NAME])


def create(
    owner: User | None, sources: Iterable[tuple[Source, Proposal]], adds_to: Corpus | None = None, name: str = ""
) -> Upload:
    """Store an upload's files with what is proposed for each, all of them or none."""
    for interrupted in Upload.objects.filter(files=None, created_at__lt=timezone.now() - timedelta(days=1)):
        discard(interrupted)
    upload = Upload.objects.create(owner=owner, adds_to=adds_to, corpus=adds_to, name=name)
    try:
        rows = [
            UploadedFile(
                upload=upload,
                name=_printable(source.name),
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


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in name)


@dataclass(frozen=True)
class Choices:
    """What the user says of an upload. None keeps what it has."""

    name: str | None = None
    language: str | None = None
    encoding: str | None = None
    roles: Mapping[int, str] = field(default_factory=dict)
    columns: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    words: str | None = None
    """To look for in text, as a file would list them."""
    per_word: int | None = None
    """Zero for all."""
    seed: int | None = None
    left_out: Mapping[str, Sequence[str]] | None = None
    replace: bool | None = None
    """Whether answers replace the uploaded system of the same name."""


def is_imported(upload: Upload) -> bool:
    return bool(upload.job and upload.job.finished and upload.job.kind == "import")


def roles_for(upload: Upload) -> dict[str, str]:
    """The roles that an upload's files may take. Once its new corpus is stored, only later stages' are left."""
    later = {*LATER_ROLES, "skip"}
    return {role: label for role, label in ROLES.items() if upload.adds_to or not upload.corpus or role in later}


@transaction.atomic
def confirm(upload: Upload, choices: Choices) -> Job:
    """Start the import. One that failed can be confirmed again with other choices."""
    _choose(upload, choices)
    if upload.corpus is None:
        check_name(upload.name)
        if not upload.files.filter(role__in=[*SPLITS, "text"]).exists():
            raise ValidationError("A corpus needs at least one file of training, test or unlabelled data, or of text.")
    elif not upload.files.exclude(role="skip").exists():
        raise ValidationError("Every file is left out. Give at least one a role.")
    return _start(upload, "import")


def preview(upload: Upload, choices: Choices) -> None:
    """Describe the files again, as the choices would have them read. Text is searched by a job, for its forms."""
    before = {file.pk: (file.role, file.columns, upload.encoding) for file in upload.files.exclude(preview="")}
    with transaction.atomic():
        _choose(upload, choices)
        if upload.files.filter(role="text").exists():
            _start(upload, "preview")
    for file in upload.files.filter(role__in=roles_for(upload)):
        if before.get(file.pk) == (file.role, file.columns, upload.encoding):
            continue  # reading a wordnet again takes seconds
        described = vars(propose(source_of(file, upload), file.role))
        upload.files.filter(pk=file.pk).update(**described | {"columns": described["columns"] | file.columns})


def _start(upload: Upload, kind: str) -> Job:
    with lifecycle.starting(kind) as job:
        upload.job = job
        upload.save()
    return job


def _choose(upload: Upload, choices: Choices) -> None:
    upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
    if upload.job and (upload.job.active or is_imported(upload)):
        raise ValidationError("These files are already being imported, or have been.", code="conflict")
    allowed = roles_for(upload)
    for file_id, role in choices.roles.items():
        if role not in allowed:
            raise ValidationError(f"{quote(role)} is not a role here; use one of {', '.join(allowed)}.")
        upload.files.filter(pk=file_id).update(role=role)
    _choose_columns(upload, choices.columns, allowed)
    _leave_out_companions(upload)
    if choices.name and upload.corpus is None:
        if len(choices.name) > MAX_CORPUS_NAME or not choices.name.isprintable():
            check_name(choices.name)
        upload.name = choices.name.strip()
    if choices.language is not None:
        upload.language = _language(choices.language)
    if choices.encoding is not None:
        upload.encoding = _encoding(choices.encoding)
    if choices.words is not None:
        upload.words = _words(choices.words)
    if choices.per_word is not None:
        upload.per_word = choices.per_word or None
    for name in ("seed", "left_out", "replace"):
        if getattr(choices, name) is not None:
            setattr(upload, name, getattr(choices, name))
    if upload.job:
        upload.job.delete()
    upload.job = None
    upload.save()


def _choose_columns(upload: Upload, by_file: Mapping[int, Mapping[str, str]], allowed: Mapping[str, str]) -> None:
    for file_id, columns in by_file.items():
        if unknown := columns.keys() - FIELDS:
            raise ValidationError(f"{quote(min(unknown))} is not a field; use one of {', '.join(FIELDS)}.")
        for file in upload.files.filter(pk=file_id):
            file.role = _role_once_mapped(file, columns, allowed)
            file.columns = _with_choices(file, columns)
            file.save(update_fields=["role", "columns"])
    of_senses = {field for columns in by_file.values() for field in columns if field in sense_list.OWN_FIELDS}
    if of_senses and not upload.files.filter(role="inventory").exists():
        cause = f"{quote(min(of_senses))} is a field of a sense list, and there is none"
        raise ValidationError(f"{cause}; for instances, use one of {', '.join(INSTANCE_FIELDS)}.")


def _leave_out_companions(upload: Upload) -> None:
    """A role that is given to a whole folder or workbook is not meant for its README."""
    for name, what in companions(list(upload.files.values_list("name", flat=True))).items():
        files = upload.files.filter(name=name).exclude(role__in=["skip", *PROSE_ROLES])
        files.update(role="skip", summary=what, problem="")


def _with_choices(file: UploadedFile, columns: Mapping[str, str]) -> dict[str, str]:
    """What was proposed or remembered stands, but for a column that is now chosen as another field."""
    own = sense_list.FIELDS if file.role == "inventory" else INSTANCE_FIELDS
    taken = {name for field, name in columns.items() if field in own}
    kept = {field: name for field, name in file.columns.items() if not name or name not in taken}
    return kept | dict(columns)


def _role_once_mapped(file: UploadedFile, columns: Mapping[str, str], allowed: Mapping[str, str]) -> str:
    """A table that was left out for want of its columns is wanted by whoever names them."""
    had = [field for field, name in file.columns.items() if name]
    has = [field for field, name in (file.columns | dict(columns)).items() if name]
    if file.role == "skip" and "inventory" in allowed and "sense" in columns and sense_list.suffices(has):
        return "inventory"
    if file.role != "skip" or "train" not in allowed or suffices(had) or not suffices(has):
        return file.role
    return split_by_name(file.name) or ("train" if "senses" in has else "unlabelled")


def _language(written: str) -> str:
    code = language_code(written) if written.strip() else ""
    if code is None:
        raise ValidationError(f"{quote(written)} is not an ISO 639 language code, such as en, es or eus.")
    return code


def _words(typed: str) -> str:
    if typed.strip():
        try:
            read_typed_words(typed)
        except InputError as error:
            raise ValidationError(str(error)) from error
    return typed.strip()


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
