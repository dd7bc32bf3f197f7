import csv
import json
from collections import Counter

import pytest

from corpora.formats.answers import read_answers
from corpora.formats.sensemap import read_sense_map
from ensemble.evaluation.scorer import GRAINS, score_answers
from ensemble.learning import pipeline
from ensemble.models import Run
from ensemble.predictions import blocks, cache
from tests.support import SAMPLE, corpus_of, do_jobs, instance, lexelt, source, streamed, train


def export(api, run, **query):
    return streamed(api.get(f"/api/v1/runs/{run.pk}/export/", query))


def records(api, run, **query):
    return [json.loads(line) for line in export(api, run, format="jsonl", **query).splitlines()]


def test_every_system_has_a_prediction_and_distribution_for_every_instance(api, run):
    assert run.systems.count() == 19
    for system in run.systems.all():
        found = [*records(api, run, system=system.name), *records(api, run, system=system.name, split="train")]
        assert len({each["instance"] for each in found}) == 320
        for each in found:
            assert sum(each["distribution"].values()) == pytest.approx(1, abs=1e-4)
            assert each["confidence"] == pytest.approx(each["distribution"][each["sense"]], abs=1e-5)


@pytest.mark.parametrize("grain", GRAINS)
def test_stored_scores_are_the_official_scorer_s_on_the_export(api, run, grain):
    key, sense_map = (source((SAMPLE / name).read_bytes()) for name in ("test.key", "sensemap"))
    scores = api.get(f"/api/v1/runs/{run.pk}/scores/", {"split": "test", "grain": grain}).json()
    assert len(scores) == 19
    for row in scores:
        answers = read_answers(source(export(api, run, system=row["system"])))
        expected = score_answers(answers, read_answers(key), grain, read_sense_map(sense_map))
        assert {name: row[name] for name in expected.as_dict()} == pytest.approx(expected.as_dict())


def test_the_consensus_beats_the_baseline_on_the_sample(api, run):
    recall = {(row["system"], row["split"]): row["recall"] for row in api.get(f"/api/v1/runs/{run.pk}/scores/").json()}
    assert run.scores == {split: recall["consensus", split] for split in ("train", "test")}
    assert recall["consensus", "train"] > recall["most_frequent", "train"] + 0.05


def test_blocks_of_any_size_hold_the_same_predictions(api, run, user, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 7)
    again = train(run.corpus, user)
    cache.forget_all()
    assert again.systems.first().blocks.count() > run.systems.first().blocks.count()
    assert records(api, again, split="train") == records(api, run, split="train")


def test_a_test_key_changes_no_prediction(api, user):
    files = {split: (SAMPLE / f"{split}.xml").read_text() for split in ("train", "test")}
    key = "".join(f"{' '.join(line.split()[:2])} strange\n" for line in (SAMPLE / "test.key").read_text().splitlines())
    keyed, blind = (
        train(corpus_of(user, "keyed", key=key, **files), user),
        train(corpus_of(user, "blind", **files), user),
    )
    assert [each["distribution"] for each in records(api, keyed)] == [
        each["distribution"] for each in records(api, blind)
    ]
    assert "test" not in blind.scores


@pytest.mark.parametrize("preset", ["standard", "paper", "swarthmore"])
def test_words_with_next_to_nothing_get_an_answer_or_an_abstention(api, user, preset, request):
    if preset == "standard":
        request.getfixturevalue("small_encoder")
    training = lexelt("one", instance("o1", "x")) + lexelt("same", *(instance(f"s{n}", "y") for n in range(6)))
    asked = {"one": "o9", "same": "s9", "unseen": "u9"}
    test = "".join(lexelt(word, instance(name, context="another <head>word</head>")) for word, name in asked.items())
    run = train(corpus_of(user, "und", train=training, test=test), user, preset)
    assert not run.job.units.filter(state="failed")
    assert {each["id"]: each["sense"] for each in records(api, run)} == {"o9": "x", "s9": "y", "u9": None}
    assert export(api, run) == "one o9 x\nsame s9 y\n"


def test_a_bad_word_loses_no_other_and_a_retry_completes_the_run(api, run, user, monkeypatch):
    real, bad = pipeline.train_words, run.corpus.lexelts.first().name
    with monkeypatch.context() as patch:
        patch.setattr(
            pipeline, "train_words", lambda words, *rest: 1 / 0 if words[0].name == bad else real(words, *rest)
        )
        partial = train(run.corpus, user, seed=1)
    job = api.get(f"/api/v1/runs/{partial.pk}/").json()["job"]
    assert job["failures"] == [{"name": bad, "state": "failed", "error": "ZeroDivisionError: division by zero"}]
    assert len(export(api, partial).splitlines()) == 60
    api.post(f"/api/v1/runs/{partial.pk}/retry/")
    do_jobs()
    assert records(api, partial) == records(api, train(run.corpus, user, seed=1))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"members": []}, "choose at least one"),
        ({"members": ["oracle"]}, "not a valid choice"),
        ({"spacy_model": "no_such_model"}, "does not allow"),
        ({"revision": "7"}, "from 1 to 1"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_configuration_that_cannot_work_is_refused_at_launch(api, sample, options, reason):
    response = api.post("/api/v1/runs/", {"corpus": sample.pk, "preset": "paper", **options}, format="json")
    assert response.status_code == 400
    assert reason in response.text
    assert not Run.objects.exists()


def test_a_launch_by_form_data_keeps_the_preset_s_own_options(api, sample):
    config = api.post("/api/v1/runs/", {"corpus": sample.pk, "preset": "swarthmore"}).json()["config"]
    assert (config["bagging"], config["tie_break"], len(config["members"])) == (True, True, 3)


def test_an_unfinished_run_says_so(api, sample):
    key = api.post("/api/v1/runs/", {"corpus": sample.pk, "preset": "paper"}).json()["id"]
    assert api.get(f"/api/v1/runs/{key}/export/").status_code == 409
    assert api.post(f"/api/v1/runs/{key}/cancel/").json()["state"] == "cancelled"


def test_an_export_abstains_below_a_threshold(api, run):
    everything = records(api, run)
    confident = [each["id"] for each in everything if each["confidence"] >= 0.8]
    assert 0 < len(confident) < len(everything)
    assert [line.split()[1] for line in export(api, run, min_confidence=0.8).splitlines()] == confident
    unanimous = api.get(f"/api/v1/runs/{run.pk}/predictions/", {"split": "test", "dissenters": 0}).json()["results"]
    assert [each for each in records(api, run, min_agreeing=6) if each["sense"]] == unanimous


def test_the_folds_divide_the_training_split(api, run):
    rows = list(csv.DictReader(streamed(api.get(f"/api/v1/runs/{run.pk}/folds/")).splitlines()))
    assert Counter(row["fold"] for row in rows) == dict.fromkeys("12345", 48)


def test_reasons_are_for_the_stored_answers_and_point_into_the_sentence(api, run):
    case = api.get(f"/api/v1/runs/{run.pk}/disagreements/", {"split": "train"}).json()["results"][0]
    reasons = api.get(f"/api/v1/runs/{run.pk}/instances/{case['instance']}/reasons/").json()
    assert {reason["system"]: reason["sense"] for reason in reasons["members"]} == case["answers"]
    assert not any("software has changed" in reason["note"] for reason in reasons["members"])
    evidence = [piece for reason in reasons["members"] for piece in reason["evidence"] if piece["spans"]]
    assert any(case["context"][slice(*piece["spans"][0])].lower() in piece["text"] for piece in evidence)
    folds = {row[1]: row[2] for row in csv.reader(streamed(api.get(f"/api/v1/runs/{run.pk}/folds/")).splitlines())}
    assert len(reasons["similar"]) == 5
    assert all(folds[neighbour["id"]] != folds[case["id"]] for neighbour in reasons["similar"])


def test_features_that_the_corpus_lacks_are_refused(api, sample):
    assert (
        "has no topics" in api.post("/api/v1/runs/", {"corpus": sample.pk, "preset": "paper", "features": "topic"}).text
    )
