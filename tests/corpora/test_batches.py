import pytest
from django.core.exceptions import ValidationError

from corpora.exports import export_corpus
from corpora.models import Corpus


def test_an_export_fails_if_its_corpus_is_deleted_meanwhile(sample):
    lines = export_corpus(sample, "jsonl", None, sample.revision)
    next(lines)
    Corpus.objects.filter(pk=sample.pk).update(state=Corpus.State.DELETED)
    with pytest.raises(ValidationError, match="deleted while it was being read"):
        list(lines)
