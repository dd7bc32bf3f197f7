"""Writes a corpus, whole or not at all, and removes one."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Q

from accounts.models import User
from corpora import files
from corpora.formats.assemble import assemble
from corpora.formats.errors import InputError
from corpora.formats.records import CorpusRecord, InstanceRecord, LexeltRecord, SenseRecord
from corpora.formats.registry import read_file
from corpora.formats.source import Source
from corpora.gold import add_revision
from corpora.models import SHARED_SENSES, Corpus, Instance, Lexelt, Membership, Revision, Sense, SenseLink, Upload
from jobs.models import Job

_SAMPLE = Path(__file__).parent / "sample"
_SAMPLE_FILES = {
    "train.xml": "train",
    "test.xml": "test",
    "test.key": "key",
    "sensemap": "sensemap",
    "senses.csv": "inventory",
}
_BATCH = 2000


def check_name(name: str) -> None:
    if not name.strip() or len(name) > 100 or not name.isprintable():
        raise ValidationError("A corpus needs a name, on one line and of at most 100 characters.")
    if Corpus.objects.filter(name=name).exists():
        raise ValidationError(f"There is already a corpus called “{name}”. Choose another name.")


@transaction.atomic
def store_corpus(name: str, record: CorpusRecord, owner: User | None, description: str = "") -> Corpus:
    try:
        corpus = Corpus.objects.create(name=name, language=record.language, notes=record.notes, description=description)
    except IntegrityError as error:
        raise InputError(f"There is already a corpus called “{name}”. Choose another name.") from error
    if owner:
        corpus.memberships.create(user=owner, role=Membership.Role.MANAGER)
    lexelts = Lexelt.objects.bulk_create(
        Lexelt(corpus=corpus, name=word.name, lemma=word.lemma, pos=word.pos) for word in record.lexelts
    )
    words = list(zip(lexelts, record.lexelts, strict=True))
    senses = Sense.objects.bulk_create((sense for word in words for sense in _senses(*word)), _BATCH)
    sense_keys = {(sense.lexelt_id, sense.name): sense.pk for sense in senses}
    records = [(lexelt.pk, instance) for lexelt, word in words for instance in word.instances]
    instances = Instance.objects.bulk_create((_instance(*pair) for pair in records), _BATCH)
    gold = {
        stored.pk: [sense_keys[lexelt, sense] for sense in instance.senses]
        for stored, (lexelt, instance) in zip(instances, records, strict=True)
        if instance.senses
    }
    corpus.revision = add_revision(corpus.pk, gold, Revision.Source.IMPORT, owner).number
    links = record.sense_map.parents.items()
    SenseLink.objects.bulk_create(
        (SenseLink(corpus=corpus, child=child, parent=parent, children=n) for child, (parent, n) in links), _BATCH
    )
    return corpus


def _senses(lexelt: Lexelt, word: LexeltRecord) -> Iterator[Sense]:
    """Ordered by training frequency alone, so that the order tells nothing of a test key."""
    trained = Counter(sense for instance in word.instances if instance.split == "train" for sense in instance.senses)
    names = {*word.senses, *(sense for instance in word.instances for sense in instance.senses)}
    for position, name in enumerate(sorted(names, key=lambda name: (name in SHARED_SENSES, -trained[name], name))):
        listed = word.senses.get(name, SenseRecord(word.lemma, word.pos, name))
        yield Sense(
            lexelt=lexelt,
            name=name,
            definition=listed.definition,
            examples=listed.examples,
            origin=Sense.Origin.INVENTORY if name in word.senses else Sense.Origin.GOLD,
            position=position,
        )


def _instance(lexelt_id: int, record: InstanceRecord) -> Instance:
    context = record.context
    return Instance(
        lexelt_id=lexelt_id,
        split=record.split,
        name=record.id,
        document=record.document,
        text=context.text,
        spans=context.spans,
        satellites=context.satellites,
        tags=context.tags,
        topics=context.topics,
    )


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
    corpus.delete()
    jobs.delete()
    for folder in folders:
        transaction.on_commit(partial(files.delete_folder, folder))
