"""A word that has definitions and no labels, beside words that have labels."""

import csv
import json

import pytest

from adjudication.campaigns.suspects import rank_suspects
from adjudication.judging.decisions import decide
from corpora.models import Instance
from ensemble.predictions.exports import export_predictions
from ensemble.predictions.results import Results
from ensemble.runs.tagging import tag_text
from tests.campaign_support import start
from tests.support import train, upload

FILES = {
    "test.csv": "lexelt,context,sense\ncrane.n,The [[crane]] lifted steel.,machine\ncrane.n,A [[crane]] flew.,bird\n",
    "senses.csv": "lemma,pos,sense,definition\ncrane,n,bird,a wading bird\ncrane,n,machine,a machine that lifts\n",
    "unlabelled.csv": "lexelt,context\ncrane.n,The [[crane]] was a machine.\n",
}


@pytest.fixture
def corpus(api, sample):
    assert upload(api, FILES, sample)["job"]["state"] == "finished"
    sample.refresh_from_db()
    return sample


@pytest.fixture
def run(corpus, user):
    return train(corpus, user, members=["naive_bayes", "cosine"])


def test_a_guess_is_called_one_wherever_it_shows(api, client, user, run):
    (tag,) = tag_text(run, "The crane lifts a lot.").tags
    assert (tag.sense.name, tag.votes, "a guess" in tag.note) == ("machine", (), True)
    (table,) = api.get(f"/api/v1/runs/{run.pk}/reports/leaderboard/").json()["tables"]
    assert "2 of the consensus's answers are guesses" in table["note"]
    assert table["rows"][-1][0::7] == ["Oracle of the members", pytest.approx(100 * 80 / 82)]
    listed = f"/runs/{run.pk}/instances/?word=crane.n&min_dissenters=0"
    cases = api.get(f"/api/v1{listed.replace('instances', 'disagreements')}").json()["results"]
    assert [case["guessed"] for case in cases] == [True] * 3
    client.force_login(user)
    assert client.get(listed).text.count("the consensus is a guess") == 3


def test_exports_mark_the_guesses_of_whichever_run_made_them(api, corpus, user, run):
    def guesses(of, system="consensus", format="jsonl", **limits):
        lines = export_predictions(Results(of), system, "test", format, **limits)
        rows = map(json.loads, lines) if format == "jsonl" else csv.DictReader(lines)
        return [row["lexelt"] for row in rows if row["guessed"] in (True, "True")]

    assert guesses(run) == guesses(run, format="csv") == ["crane.n"] * 2
    assert guesses(run, "cosine") == guesses(run, min_agreeing=1) == []
    other = train(corpus, user, members=["cosine"], lesk=False)
    assert (guesses(other), guesses(other, f"consensus@{run.pk}")) == ([], ["crane.n"] * 2)
    listed = api.get(f"/api/v1/runs/{run.pk}/predictions/?split=test&page_size=100").json()["results"]
    assert [row["lexelt"] for row in listed if row["guessed"]] == ["crane.n"] * 2


def test_a_guess_is_not_suggested_and_makes_no_label_suspect(api, user, corpus, run):
    campaign = start(api, corpus, run=run.pk, words=["crane.n"], suggestions=True)
    assert [item.suggestion for item in campaign.items.all()] == [None]
    labelled = Instance.objects.get(split="unlabelled")
    decide(user, labelled, ["bird"])
    run.corpus.refresh_from_db()
    results = Results(run, "latest")
    assert results.rows.instances[rank_suspects(results)[-1]] == labelled.pk


def test_with_an_encoder_new_text_gets_the_stored_answer_of_the_glosses(corpus, user, small_encoder):
    run, case = train(corpus, user, "standard"), Instance.objects.get(split="unlabelled")
    results, (tag,) = Results(run), tag_text(run, case.text).tags
    assert [name for name, _ in tag.votes] == ["gloss", "definitions"]
    stored = results.column(results.consensus).confidence[results.rows.of(case.pk)]
    assert (tag.sense.name, tag.confidence) == ("machine", pytest.approx(stored, abs=2e-6))
