"""A model from elsewhere joins a run: its data, its inner answers, and the run that results."""

import csv
import json

import pytest

from ensemble.models import Run
from tests.support import corpus_of, do_jobs, instance, lexelt, streamed, train, upload

FEW = {"members": ["naive_bayes", "cosine"], "combiners": ["em"], "consensus": "em"}


def lines(api, path):
    return [json.loads(line) for line in streamed(api.get(f"/api/v1/runs/{path}")).splitlines()]


def join(api, run, name, rows, **options):
    upload(api, {f"{name}.jsonl": "\n".join(map(json.dumps, rows))}, run.corpus)
    body = {"systems": [run.corpus.systems.get(name=name).pk], **options}
    started = api.post(f"/api/v1/runs/{run.pk}/join/", body, format="json")
    assert started.status_code == 202, started.json()
    do_jobs()
    return Run.objects.get(pk=started.json()["id"])


def test_the_dataset_has_the_run_s_folds_and_only_the_gold_that_it_learnt_from(api, run):
    rows = lines(api, f"{run.pk}/dataset/")
    folds = csv.DictReader(streamed(api.get(f"/api/v1/runs/{run.pk}/folds/")).splitlines())
    assert {row["id"]: str(row["fold"]) for row in rows if row["gold"]} == {row["id"]: row["fold"] for row in folds}
    assert [(row["fold"], row["gold"]) for row in rows if row["split"] == "test"] == [(None, [])] * 80
    other = next(sense for sense in rows[0]["candidates"] if sense not in rows[0]["gold"])
    assert api.post("/api/v1/decisions/", {"instance": rows[0]["instance"], "senses": other}).status_code == 201
    assert lines(api, f"{run.pk}/dataset/") == rows
    upload(api, {"test.csv": f"lexelt,context\n{rows[0]['lexelt']},A new [[one]]"}, run.corpus)
    assert "test split has changed" in api.get(f"/api/v1/runs/{run.pk}/dataset/").json()["detail"]


def test_a_fold_s_weights_come_from_the_inner_answers_if_they_are_of_the_run_s_folds(api, run):
    def answers(own_fold):
        """Always right, but for the inner answers, which are always wrong."""
        for row in (row for row in lines(api, f"{run.pk}/dataset/") if row["gold"]):
            wrong = {next(sense for sense in row["candidates"] if sense not in row["gold"]): 1}
            inner = {fold: wrong for fold in range(1, 6) if fold != own_fold(row)}
            yield {"id": row["id"], "distribution": {row["gold"][0]: 1}, "inner": inner}

    followed = join(api, run, "followed", answers(lambda row: row["fold"]), combiner="em")
    shifted = join(api, run, "shifted", answers(lambda row: row["fold"] % 5 + 1), combiner="em")
    assert followed.scores["train"] < 0.95 < shifted.scores["train"]
    assert ["a little high" in each.analysis["summary"] for each in (followed, shifted)] == [False, True]


def test_a_word_with_no_labels_keeps_its_guess_and_a_second_model_joins_the_first(api, user):
    labelled = (instance(f"w.{n}", "ab"[n % 2], context=f"{'xy'[n % 2]} {n} <head>w</head>") for n in range(10))
    senses = "lemma,sense,definition\nw,a,one\nw,b,two\nv,c,three\nv,d,four\n"
    corpus = corpus_of(user, train=lexelt("w", *labelled), test=lexelt("v", instance("v.0", "c")), inventory=senses)
    run = train(corpus, user, **FEW)
    rows = [{"id": f"w.{n}", "distribution": {"a": 0.5, "b": 0.5}} for n in range(10)]
    joined = join(api, join(api, run, "one", rows), "two", rows)
    assert joined.title == "paper with one, two"
    assert lines(api, f"{joined.pk}/export/?format=jsonl") == lines(api, f"{run.pk}/export/?format=jsonl")
    assert joined.scores["test"] == 1


def test_labels_given_to_unlabelled_instances_count_as_held_out_answers(api, user):
    unlabelled = (instance(f"w.{n}", context=f"{'xy'[n % 2]} {n} <head>w</head>") for n in range(10))
    corpus = corpus_of(user, unlabelled=lexelt("w", *unlabelled), inventory="lemma,sense,gloss\nw,a,one\nw,b,two\n")
    for n, row in enumerate(api.get(f"/api/v1/corpora/{corpus.pk}/instances/").json()["results"]):
        api.post("/api/v1/decisions/", {"instance": row["instance"], "senses": "ab"[n % 2]})
    corpus.refresh_from_db()
    rows = [{"id": f"w.{n}", "distribution": {"ab"[n % 2]: 1}} for n in range(10)]
    assert join(api, train(corpus, user, **FEW), "mine", rows).scores["train"] == 1


def test_one_export_has_every_split_unless_it_is_a_key(api, run):
    apart = [row for split in ("train", "test") for row in lines(api, f"{run.pk}/export/?format=jsonl&split={split}")]
    assert lines(api, f"{run.pk}/export/?format=jsonl&split=all") == apart
    assert "Choose one split" in api.get(f"/api/v1/runs/{run.pk}/export/?split=all").json()["detail"]


@pytest.mark.parametrize("inner", [{"1": {"a": 1}}, {str(fold): {} for fold in range(4)}, [1]])
def test_inner_answers_name_four_folds(api, run, inner):
    row = json.dumps({"id": "x", "distribution": {"a": 1}, "inner": inner})
    assert "line 1: “inner” has a distribution for each" in upload(api, {"m.jsonl": row}, run.corpus)["job"]["error"]
