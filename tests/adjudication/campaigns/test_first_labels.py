"""Until a word has enough labels, the uses that represent its clusters are asked about first."""

import json

import numpy as np
import pytest

from adjudication.agreement.annotators import basis
from adjudication.agreement.counted import CountedJudgements
from adjudication.campaigns import managing
from adjudication.campaigns.listing import export_queue
from adjudication.editing.splits import _swayed_by_a_model
from ensemble.encoders import EncoderError
from ensemble.maps.few_labels import representatives_first
from ensemble.models import StoredMap
from jobs.models import Job
from tests.campaign_support import Annotator, start
from tests.support import corpus_of, do_jobs, member, train
from tests.two_senses import banks, sense_of, uses

pytestmark = pytest.mark.usefixtures("small_encoder")


def asked(campaign):
    return list(campaign.items.values_list("lexelt__name", "instance__name", "origin"))


def test_words_take_turns_in_the_places_that_they_had():
    turns = np.array([np.inf, 1, np.nan, 0, 0, np.nan, 1])
    assert representatives_first(np.arange(7), turns).tolist() == [3, 4, 2, 1, 6, 5, 0]


def test_a_campaign_with_no_run_takes_each_word_s_representatives_once_their_maps_are_drawn(api, user):
    corpus = banks(user, unlabelled=uses() + uses("shore.n"))
    preview = api.post("/api/v1/campaigns/preview/", {"corpus": corpus.pk, "budget": 20}, format="json").json()
    assert (preview["words_with_few_labels"], StoredMap.objects.count()) == (2, 0)
    campaign = start(api, corpus, budget=4, judges=1)
    do_jobs()
    assert {(word, sense_of(name), origin) for word, name, origin in asked(campaign)} == {
        (word, sense, "representative") for word in ("bank.n", "shore.n") for sense in ("money", "river")
    }
    Annotator(member(corpus, "annotator")).finish(campaign)
    assert "4 chosen to represent their word's clusters. That is no random sample" in basis(CountedJudgements(campaign))
    assert _swayed_by_a_model(corpus) == set(campaign.items.values_list("instance", flat=True))
    start(api, corpus, budget=4)
    assert Job.objects.filter(kind="maps").count() == 1


@pytest.mark.parametrize("given", [{"order": "random"}, {"split": "test"}])
def test_a_random_sample_and_the_test_split_owe_nothing_to_a_map(api, user, given):
    corpus = banks(user, test=uses().replace("</context>", "Again.</context>"))
    start(api, corpus, budget=2)
    do_jobs()
    assert {origin for *_, origin in asked(start(api, corpus, budget=20, **given))} == {"random"}


def test_without_its_encoder_a_campaign_goes_on_at_random(api, user, monkeypatch):
    def refuse(name):
        raise EncoderError("Hugging Face can't be reached.")

    monkeypatch.setattr("ensemble.encoders.vectors.locate", refuse)
    campaign = start(api, banks(user), budget=3)
    do_jobs()
    assert [origin for *_, origin in asked(campaign)] == ["random"] * 3


def test_training_maps_a_word_with_few_labels_and_every_queue_moves_on_when_it_has_enough(api, user):
    corpus = corpus_of(user, train=uses("few.n", labelled=1) + uses("enough.n", labelled=5))
    run = train(corpus, user, "standard", members=["naive_bayes", "gloss"])
    [stored] = StoredMap.objects.all()
    unlabelled = stored.lexelt.instances.filter(labels=None).in_bulk()
    expected = [key for key in np.frombuffer(stored.representatives, "<i8").tolist() if key in unlabelled]
    quick = api.get(f"/api/v1/runs/{run.pk}/queue/?word=few.n").json()["results"]
    assert (stored.lexelt.name, [case["instance"] for case in quick[: len(expected)]]) == ("few.n", expected)
    listed = [json.loads(line) for line in export_queue(managing.draft(corpus))]
    assert [(each["lexelt"], each["id"], each["chosen_by"]) for each in listed] == asked(start(api, corpus))
    assert {each["chosen_by"] for each in listed if each["lexelt"] == "enough.n"} == {"least_consensus"}
    assert [each["id"] for each in listed if each["chosen_by"] == "representative"] == [
        unlabelled[key].name for key in expected
    ]


def test_the_command_needs_no_run_and_no_worker(installed):
    (installed.folder / "uses.xml").write_text(uses())
    installed.run("import_corpus", "banks", "--language", "en", "--unlabelled", "uses.xml")
    listed = [json.loads(line) for line in installed.run("queue", "banks").stdout.splitlines()]
    assert (len(listed), listed[0]["lexelt"], listed[0]["chosen_by"]) == (24, "bank.n", "representative")
    assert {sense_of(each["id"]) for each in listed[:2]} == {"money", "river"}
    assert "no finished run" in installed.run("queue", "banks", "--run", 5, check=False).stderr
