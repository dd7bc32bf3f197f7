"""Corpora of other shapes than SENSEVAL's get the scores that they deserve."""

import csv
import random

import numpy as np
import pytest

from adjudication.editing.splits import set_aside
from ensemble.models import Run
from ensemble.predictions.exports import export_folds
from ensemble.predictions.results import Results
from ensemble.runs.additions import launch_answering
from ensemble.runs.combining import launch_combination
from tests.support import corpus_of, do_jobs, instance, lexelt, load_word, train, upload
from tests.toy_words import FILLERS

QUICK = {"members": ["naive_bayes", "cosine"], "combiners": ["vote"]}


def random_rows(count, seed=0):
    """Sentences with labels that nothing in them predicts."""
    rng = random.Random(seed)
    words = [f"{first}{second}" for first in FILLERS for second in FILLERS]
    return [
        (f"{' '.join(rng.choices(words, k=6))} [[bank]] {rng.choice(words)}.", rng.choice("abcd")) for _ in range(count)
    ]


def table(rows, prefix="r", document=lambda number: ""):
    lines = (f"bank.n,{prefix}{n},{text},{sense},{document(n)}\n" for n, (text, sense) in enumerate(rows))
    return "lexelt,id,context,sense,document\n" + "".join(lines)


def folds_of(run):
    return {row["id"]: row["fold"] for row in csv.DictReader(export_folds(run))}


def answers(run, system="consensus"):
    results = Results(run)
    return [results.senses[key].name if key >= 0 else None for key in results.column(results.systems[system]).best]


def test_a_word_with_one_instance_is_not_predicted_from_its_own_label(user):
    words = "".join(lexelt(f"word{n}.n", instance(f"i{n}", f"sense{n}")) for n in range(30))
    assert set(answers(train(corpus_of(user, train=words), user))) == {None}


def test_a_phrase_is_not_known_from_the_label_of_the_instance_that_has_it(user):
    plain = [instance(f"i{n}", "skill", context=f"the <head>art</head> of war {n}") for n in range(6)]
    phrase = instance("g", "art_gallery%1:06:00::", context="an <head>art</head> gallery")
    assert set(answers(train(corpus_of(user, train=lexelt("art.n", *plain, phrase)), user))) == {"skill"}


def test_models_read_the_inventory_s_own_order_and_the_baseline_its_first_sense(user):
    senses = (
        "lemma,pos,sense,definition\nbank,n,z,last by name\nbank,n,a,common\ncrane,n,y,a bird\ncrane,n,b,a machine\n"
    )
    corpus = corpus_of(
        user,
        train=table([(text, "a") for text, _ in random_rows(5)]),
        test="lexelt,context,sense\ncrane.n,A [[crane]].,y\n",
        inventory=senses,
    )
    run = train(corpus, user, **QUICK)
    assert load_word(run, corpus.lexelts.get(name="bank.n").pk)[0].senses == ("z", "a")
    assert answers(run, "most_frequent")[-1] == answers(run, "lesk")[-1] == answers(run, "first_sense")[-1] == "y"


def test_rows_given_twice_share_a_fold(user):
    rows = random_rows(120)
    respelt = [(f"It rained. {text.upper().replace(' ', '  ')}", sense) for text, sense in rows]
    run = train(corpus_of(user, train=table(rows + respelt)), user, **QUICK)
    folds = folds_of(run)
    assert all(folds[f"r{n}"] == folds[f"r{n + 120}"] for n in range(120))
    assert run.scores["train"] < 0.4


@pytest.mark.parametrize(("preset", "whole"), [("standard", True), ("paper", False), ("swarthmore", False)])
def test_a_document_s_rows_share_a_fold_except_in_the_papers_presets(user, preset, whole):
    corpus = corpus_of(user, train=table(random_rows(60), document=lambda number: f"d{number % 12}"))
    run = train(corpus, user, preset, encoders=[], members=["plain_bayes"])
    pairs = {(int(name[1:]) % 12, fold) for name, fold in folds_of(run).items()}
    assert (len(pairs) == 12, "Each document is in one fold" in run.analysis["summary"]) == (whole, whole)


def test_the_training_twin_of_a_test_sentence_is_not_trained_on(user):
    rows = random_rows(120)
    run = train(corpus_of(user, train=table(rows), test=table(rows[:60], "t")), user, **QUICK)
    assert run.scores["test"] < 0.4
    assert (run.analysis["left_out"], len(folds_of(run))) == (60, 60)
    assert "their sentence or their document: 60." in run.analysis["summary"]


def test_nor_does_it_answer_a_test_sentence_that_came_after_the_run(api, user):
    rows = random_rows(120)
    corpus = corpus_of(user, train=table(rows))
    run = train(corpus, user, **QUICK)
    upload(api, {"test.csv": table(rows[:60], "t")}, corpus)
    launch_answering(Run.objects.get(pk=run.pk))
    do_jobs()
    run.refresh_from_db()
    assert 0 < run.scores["test"] < 0.4


def test_a_row_added_to_a_held_out_document_is_not_trained_on(api, user):
    corpus = corpus_of(user, train=table(random_rows(40), document=lambda number: f"d{number % 4}"))
    set_aside(user, corpus, 25)
    held = corpus.lexelts.get().instances.filter(split="test").first().document
    other = corpus.lexelts.get().instances.filter(split="train").first().document
    upload(api, {"train.csv": table(random_rows(4, seed=1), "n", lambda number: held if number else other)}, corpus)
    corpus.refresh_from_db()
    run = train(corpus, user, **QUICK)
    assert (run.analysis["left_out"], [name for name in folds_of(run) if name[0] == "n"]) == (3, ["n0"])


def test_a_document_that_its_files_divide_is_trained_on(user):
    def document(number):
        return f"d{number % 4}"

    corpus = corpus_of(user, train=table(random_rows(20), "r", document), test=table(random_rows(8, 1), "t", document))
    assert train(corpus, user, **QUICK).analysis["left_out"] == 0


def combined(corpus, user, systems, combiner):
    run = launch_combination(corpus, user, [system.pk for system in systems], combiner)
    do_jobs()
    run.refresh_from_db()
    return run


def test_combining_a_run_s_members_fits_weights_on_their_inner_answers(user):
    corpus = corpus_of(user, train=table(random_rows(60)))
    run = train(corpus, user, members=["naive_bayes", "cosine", "tbl"], combiners=["mse"])
    again = combined(corpus, user, run.systems.filter(votes=True), "mse")
    first, second = (Results(each).column(Results(each).consensus).confidence for each in (run, again))
    np.testing.assert_allclose(first, second, atol=1e-4)
    assert "may be a little high" not in again.analysis["summary"]


def test_a_combination_has_no_cross_validation_if_most_of_its_systems_have_none(api, user):
    corpus = corpus_of(user, train=table(random_rows(20)), test=table(random_rows(5, seed=1), "t"))
    run = train(corpus, user, **QUICK)
    for name in "xy":
        upload(api, {f"{name}.answers": "".join(f"bank.n t{n} a\n" for n in range(5))}, corpus)
    vote = combined(corpus, user, [run.systems.get(name="cosine"), *corpus.systems.filter(run=None)], "vote")
    assert list(vote.scores) == ["test"]
    assert "cross-validation cannot be measured" in vote.analysis["summary"]


def test_a_run_made_before_the_folds_were_sealed_says_so_and_offers_to_retrain(client, user, run):
    client.force_login(user)
    assert "may be too high" not in client.get(f"/runs/{run.pk}/").text
    Run.objects.update(optimistic=True)
    notice = client.get(f"/runs/{run.pk}/").text.partition("may be too high")[2].partition("</p>")[0]
    assert '<button form="retrain">' in notice


def test_such_a_run_s_cross_validation_is_marked_wherever_it_is_shown(client, api, user, run):
    client.force_login(user)
    later = train(run.corpus, user, **QUICK)
    pages = [f"/corpora/{run.corpus_id}/", f"/runs/{later.pk}/reports/compare/?split=train"]
    assert not any("may be too high" in client.get(page).text for page in pages)
    Run.objects.filter(pk=run.pk).update(optimistic=True)
    assert all("may be too high" in client.get(page).text for page in pages)
    assert [each["optimistic"] for each in api.get("/api/v1/runs/").json()["results"]] == [False, True]
    leaderboard = f"/api/v1/runs/{run.pk}/reports/leaderboard/?split="
    assert "may be too high" in api.get(leaderboard + "train").text
    assert "may be too high" not in api.get(leaderboard + "test").text


@pytest.mark.parametrize("retyped", ["{}", "“{}”", "`` {} . ''", "- {}!"])
def test_a_sentence_is_its_twin_however_it_is_punctuated(user, retyped):
    rows = random_rows(30)
    twins = [(retyped.format(text.removesuffix(".")), sense) for text, sense in rows]
    folds = folds_of(train(corpus_of(user, train=table(rows + twins)), user, **QUICK))
    assert [folds[f"r{n}"] for n in range(30)] == [folds[f"r{n}"] for n in range(30, 60)]
