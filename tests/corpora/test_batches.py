from functools import partial

import pytest
from django.core.exceptions import ValidationError

from corpora.deletion import delete_corpus
from corpora.exports import export_corpus
from ensemble.predictions.exports import export_folds
from ensemble.predictions.filters import Filters
from ensemble.predictions.label_studio import export_tasks
from ensemble.predictions.results import Results
from ensemble.runs.deleting import delete_run
from ensemble.runs.joining import export_dataset


def assert_breaks_off(lines, delete):
    next(lines)
    delete()
    with pytest.raises(ValidationError, match="deleted while it was being read"):
        list(lines)


def test_an_export_fails_if_its_corpus_is_deleted_meanwhile(sample):
    assert_breaks_off(export_corpus(sample, "jsonl", None, sample.revision), partial(delete_corpus, sample))


def disputed_tasks(run):
    lines = export_tasks(Results(run), Filters())
    assert next(lines) == "["
    return lines


@pytest.mark.parametrize("export", [export_folds, export_dataset, disputed_tasks])
def test_an_export_fails_if_its_run_is_deleted_meanwhile(run, export):
    assert_breaks_off(export(run), partial(delete_run, run))
