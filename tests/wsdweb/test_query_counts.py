"""Work on a whole corpus makes no more queries for many words than for a few."""

import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from adjudication.editing.instances import set_excluded
from adjudication.editing.splits import set_aside
from adjudication.releases.archive import write_archive
from adjudication.releases.exports import export_history
from adjudication.releases.publishing import publish
from corpora.batches import instance_batches
from corpora.exports import export_corpus
from corpora.models import Instance
from corpora.records import stored_words
from ensemble.predictions import cache
from ensemble.predictions.exports import export_folds, export_predictions
from ensemble.predictions.results import Results
from ensemble.reports.catalogue import REPORTS
from jobs.models import Unit
from tests.support import corpus_of, instance, lexelt, streamed, train, upload


def trained(user, size):
    """A run on so many words, whose corpus has been changed since."""
    words = [
        lexelt(
            f"word{word}.n",
            *(
                instance(f"{word}.{n}", f"sense{n % 2}", context=f"cue{n % 2} <head>word</head> {word} {n}")
                for n in range(6)
            ),
        )
        for word in range(size)
    ]
    run = train(corpus_of(user, f"{size} words", train="".join(words)), user, members=["naive_bayes", "cosine"])
    set_excluded(user, run.corpus, [Instance.objects.filter(lexelt__corpus=run.corpus).first().pk], True)
    run.corpus.refresh_from_db()
    return run


def queries_by_task(api, user, run):
    corpus = run.corpus
    release = publish(user, corpus, "v1", "CC0", revision="imported")
    tasks = {
        "predictions": lambda: list(export_predictions(Results(run), "consensus", "train", "jsonl", min_agreeing=1)),
        "folds": lambda: list(export_folds(run)),
        "corpus": lambda: list(export_corpus(corpus, "xml", None, run.revision)),
        "history": lambda: list(export_history(corpus, "csv")),
        "release": lambda: write_archive(release, io.BytesIO(), lambda *_: None),
        "stored words": lambda: stored_words(corpus),
        **{
            name: lambda name=name: api.get(f"/api/v1/runs/{run.pk}/reports/{name}/")
            for name in REPORTS
            if name not in ("compare", "model")
        },
        "test split": lambda: set_aside(user, corpus, 30, divide_documents=True),
    }
    counts = {}
    for name, task in tasks.items():
        cache.forget_all()
        with CaptureQueriesContext(connection) as made:
            outcome = task()
        assert getattr(outcome, "status_code", 200) == 200, (name, outcome.content)
        counts[name] = len(made)
    return counts


def test_queries_do_not_grow_with_the_words(api, user):
    api.get("/api/v1/runs/")  # a token's first use is recorded
    few, many = (queries_by_task(api, user, trained(user, size)) for size in (2, 7))
    assert many == few


@pytest.mark.parametrize("size", [1, 5])
def test_exports_are_the_same_wherever_the_batches_end(user, monkeypatch, size):
    run = trained(user, 3)

    def exports():
        predictions = export_predictions(Results(run), "consensus", "train", "jsonl", min_agreeing=1)
        corpus = export_corpus(run.corpus, "xml", None, run.revision)
        return [*predictions, *corpus, *export_folds(run), *export_history(run.corpus, "csv")]

    whole = exports()
    monkeypatch.setattr("corpora.batches.BATCH_SIZE", size)
    assert len(list(instance_batches(run.corpus))) > 3
    assert exports() == whole


def test_late_instances_are_answered_in_batches_of_words(api, user, monkeypatch):
    run = trained(user, 6)
    late = [
        lexelt(f"word{word}.n", instance(f"late.{word}", context=f"cue{word % 2} <head>word</head> at last"))
        for word in range(6)
    ]
    monkeypatch.setattr("ensemble.runs.words._BATCHES", 2)
    upload(api, {"test.xml": "".join(late)}, run.corpus, run=run.pk)
    assert [len(unit.payload["instances"]) for unit in Unit.objects.filter(payload__has_key="instances")] == [3, 3]
    key = streamed(api.get(f"/api/v1/runs/{run.pk}/export/"))
    assert key.splitlines() == [f"word{word}.n late.{word} sense{word % 2}" for word in range(6)]
