import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from adjudication.answers import offered
from adjudication.editing.splits import set_aside
from corpora.gold.history import as_of
from corpora.models import Corpus, Instance
from tests.support import corpus_of, instance, lexelt, train, upload

# What three systems answer where the key says `a`.
ANSWERS = {"hard": "bcd", "fine": "aaa", "close": "aab", "slip": "bbb"} | {f"easy{n}": "aaa" for n in range(4)}


def printed(*arguments):
    call_command(*arguments, stdout=(output := StringIO()))
    return output.getvalue()


def suspects(*arguments):
    return [json.loads(line) for line in printed("suspects", "small", *arguments).splitlines()]


def answered(api, user, **files):
    tested = [instance(name, "a", context=f"{name} <head>word</head>") for name in ANSWERS]
    corpus = corpus_of(user, test=lexelt("w", *tested), **files)
    systems = {f"system{n}.key": "".join(f"w {name} {given[n]}\n" for name, given in ANSWERS.items()) for n in range(3)}
    upload(api, systems, corpus)
    return corpus


@pytest.fixture
def trainable(api, user):
    return answered(api, user, train=lexelt("w", *(instance(f"t{n}", "a" if n else "b") for n in range(6))))


def test_uploaded_systems_that_unite_against_the_key_come_first(api, user):
    run = answered(api, user).runs.get()
    ranked = suspects("--split=test")
    assert [each["id"] for each in ranked[:3]] == ["slip", "hard", "close"]
    assert ranked[0]["sense"] == "b"
    assert ranked[0]["gold_probability"] + ranked[0]["confidence"] == pytest.approx(1)
    assert (len(ranked), ranked[-1]["sense"], ranked[-1]["gold_probability"]) == (8, None, 1)
    assert suspects() == ranked
    for route in ("suspects/?split=test", "queue/?order=suspect&split=test"):
        assert api.get(f"/api/v1/runs/{run.pk}/{route}").json()["results"][0]["id"] == "slip"


def test_a_training_run_votes_once_beside_the_uploaded_systems(user, trainable):
    train(trainable, user)
    first = suspects("--split=test")[0]
    assert (first["id"], first["sense"]) == ("slip", "b")
    assert 0 < first["gold_probability"] < suspects("--split=test")[-1]["gold_probability"]
    assert {each["id"][0] for each in suspects()} == {"t"}


def test_of_two_labels_that_systems_doubt_alike_the_one_unlike_the_word_s_others_comes_first(api, user):
    keys = {"usual": "a", "odd": "c"} | {f"easy{n}": "a" for n in range(6)}
    corpus = corpus_of(
        user, test=lexelt("w", *(instance(n, s, context=f"{n} <head>w</head>") for n, s in keys.items()))
    )
    upload(api, {"mine": "".join(f"w {name} {'a' if 'easy' in name else 'b'}\n" for name in keys)}, corpus)
    assert [each["id"] for each in suspects()[:2]] == ["odd", "usual"]


def test_an_adjudicator_can_choose_a_sense_that_only_a_system_named(api, client, user):
    corpus = answered(api, user)
    run, slip = corpus.runs.get(), Instance.objects.get(name="slip")
    official = api.get(f"/api/v1/runs/{run.pk}/scores/").json()
    client.force_login(user)
    dealt = client.post(f"/runs/{run.pk}/adjudicate/?order=suspect&split=test", {}, "application/json").json()
    assert 'data-sense="b" data-key="2"' in dealt["words"][str(slip.lexelt_id)]

    made = api.post("/api/v1/decisions/", {"instance": slip.pk, "senses": ["b"]}, format="json")
    assert made.status_code == 201
    assert [sense.name for sense in offered(slip.lexelt)] == ["a", "b"]
    assert "w slip b" in printed("export_corpus", "small", "--format=key", "--split=test")
    assert [sense.origin for sense in as_of(slip.lexelt.senses.filter(name="b"), corpus.pk, 1)] == ["outside"]
    assert api.get(f"/api/v1/runs/{run.pk}/scores/").json() == official
    assert api.post("/api/v1/decisions/", {"instance": slip.pk, "senses": ["z"]}, format="json").status_code == 400


def test_hidden_test_scores_hide_the_suspects(api, client, user):
    run = answered(api, user).runs.get()
    Corpus.objects.update(hide_test_scores=True)
    with pytest.raises(CommandError, match="hides test scores"):
        suspects("--split=test")
    client.force_login(user)
    page = client.get(f"/runs/{run.pk}/suspects/").content.decode()
    assert "hides test scores" in page
    assert "slip" not in page


def test_a_split_that_was_set_aside_has_no_suspects(api, user):
    labelled = [instance(f"t{n}", "ab"[n % 2], context=f"the <head>word</head> number {n}") for n in range(20)]
    corpus = corpus_of(user, train=lexelt("w", *labelled))
    set_aside(user, corpus, percent=30)
    corpus.refresh_from_db()
    assert Instance.objects.filter(split="test").exists()
    train(corpus, user)
    assert suspects("--split=test") == []


@pytest.mark.django_db(transaction=True)
def test_a_mended_key_changes_no_score_unannounced(api, client, user, trainable):
    def table(run, **query):
        found = api.get(f"/api/v1/runs/{run.pk}/reports/leaderboard/", query).json()["tables"]
        return {row[0]: row[1:] for each in found if each["key"] == "revisions" for row in each["rows"]}

    before = train(trainable, user)
    official = api.get(f"/api/v1/runs/{before.pk}/scores/").json()
    api.post("/api/v1/decisions/", {"instance": Instance.objects.get(name="slip").pk, "senses": ["b"]}, format="json")
    assert api.get(f"/api/v1/runs/{before.pk}/scores/").json() == official
    assert table(before) == {}
    assert table(before, beside="latest")["system0"] == [87.5, 75, -12.5]

    assert "Test labels changed since the import: 1." in printed("train", "small", "--preset=paper", "--workers=1")
    after = trainable.runs.first()
    assert table(after)["system0"] == [75, 87.5, 12.5]
    assert api.get(f"/api/v1/runs/{after.pk}/scores/", {"split": "test"}).json()[0]["relabelled"] == 1
    client.force_login(user)
    assert client.get(f"/corpora/{trainable.pk}/").content.decode().count("edited key") == 1
