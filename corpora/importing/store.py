"""Makes a corpus, whole or not at all."""

from itertools import count
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import User
from corpora.formats.parts.registry import read_file
from corpora.formats.records import CorpusRecord
from corpora.formats.source import Source
from corpora.importing.matching.assemble import assemble
from corpora.importing.merging import add_to_corpus
from corpora.importing.staging import reveal, stage_corpus
from corpora.models import Corpus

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
def store_corpus(name: str, record: CorpusRecord, owner: User | None, description: str = "") -> Corpus:
    """Make a corpus in one transaction, which suits a small one."""
    corpus = stage_corpus(description=description)
    fill_corpus(corpus, record, owner)
    reveal(corpus, name, owner)
    return corpus


def fill_corpus(corpus: Corpus, record: CorpusRecord, author: User | None, as_listed: bool = False) -> None:
    """Store a record in a staged corpus that is still empty."""
    added = add_to_corpus(corpus, record, author, as_listed=as_listed)
    corpus.language, corpus.notes = record.language, [*record.notes, *added.notes]
    corpus.save(update_fields=["language", "notes"])


def load_sample(owner: User | None) -> Corpus:
    names = (f"Sample {number}".removesuffix(" 1") for number in count(1))
    name = next(name for name in names if not Corpus.objects.filter(name=name).exists())
    record = assemble([read_file(Source.from_path(_SAMPLE / file), role) for file, role in _SAMPLE_FILES.items()])
    credit = "A small corpus for trying wsdweb. Its contexts are model-written and its senses model-labelled."
    return store_corpus(name, record, owner, credit)
