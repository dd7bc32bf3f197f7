"""Makes a corpus, whole or not at all, and removes one."""

from functools import partial
from itertools import count
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Q

from accounts.models import User
from corpora import files
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import read_file
from corpora.formats.records import CorpusRecord
from corpora.formats.source import Source
from corpora.importing.instance_rows import InstanceRows
from corpora.importing.matching.assemble import assemble
from corpora.importing.merging import add_to_corpus
from corpora.inventories import give_up_inventories
from corpora.models import Corpus, Membership, Upload
from jobs.models import Job

_SAMPLE = Path(__file__).parents[1] / "sample"
_SAMPLE_FILES = {
    "train.xml": "train",
    "test.xml": "test",
    "test.key": "key",
    "sensemap": "sensemap",
    "senses.csv": "inventory",
}
MAX_CORPUS_NAME = 100


def check_name(name: str) -> None:
    if not name.strip() or len(name) > MAX_CORPUS_NAME or not name.isprintable():
        raise ValidationError(f"A corpus needs a name, on one line and of at most {MAX_CORPUS_NAME} characters.")
    if Corpus.objects.filter(name=name).exists():
        raise ValidationError(f"There is already a corpus called “{name}”. Choose another name.")


@transaction.atomic
def store_corpus(
    name: str,
    record: CorpusRecord,
    owner: User | None,
    description: str = "",
    rows: InstanceRows | None = None,
    as_listed: bool = False,
) -> Corpus:
    try:
        corpus = Corpus.objects.create(name=name, language=record.language, notes=record.notes, description=description)
    except IntegrityError as error:
        raise InputError(f"There is already a corpus called “{name}”. Choose another name.") from error
    if owner:
        corpus.memberships.create(user=owner, role=Membership.Role.MANAGER)
    if notes := add_to_corpus(corpus, record, owner, rows, as_listed).notes:
        corpus.notes = [*record.notes, *notes]
        corpus.save(update_fields=["notes"])
    return corpus


def load_sample(owner: User | None) -> Corpus:
    names = (f"Sample {number}".removesuffix(" 1") for number in count(1))
    name = next(name for name in names if not Corpus.objects.filter(name=name).exists())
    record = assemble([read_file(Source.from_path(_SAMPLE / file), role) for file, role in _SAMPLE_FILES.items()])
    credit = "A small corpus for trying wsdweb. Its contexts are model-written and its senses model-labelled."
    return store_corpus(name, record, owner, credit)


@transaction.atomic
def delete_corpus(corpus: Corpus) -> None:
    uploads = list(Upload.objects.filter(corpus=corpus))
    folders = [corpus.folder, *(upload.folder for upload in uploads)]
    jobs = Job.objects.filter(Q(scope=corpus.folder) | Q(pk__in=[upload.job_id for upload in uploads]))
    give_up_inventories(corpus)
    corpus.delete()
    jobs.delete()
    for folder in folders:
        transaction.on_commit(partial(files.delete_folder, folder))
