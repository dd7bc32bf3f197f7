"""Whatever the gold, the predictions and the others' answers are, an annotator is sent the very same bytes."""

import re

import pytest
from django.db import transaction
from django.test import Client

from adjudication.campaigns.choices import blind_choices
from adjudication.models import Item, Judgement
from corpora.gold.revisions import add_revision
from corpora.models import Sense
from ensemble.models import PredictionBlock
from tests.campaign_support import Annotator, outcome, senses_of, start
from tests.support import corpus_of, instance, lexelt, member
from tests.wsdweb.test_access import routes

VARYING = r'csrfmiddlewaretoken" value="\w+|csrfToken: "\w+|"expires_at":"[^"]+|(a|\d+)\s(second|minute)s?\sago|\bnow\b'


def everything_sent(person, campaign, item, only=""):
    """Every route that names no object, or one that has to do with the person's item, and the two ways to take work."""
    own = Item.objects.get(pk=item)
    keys = {"corpora": campaign.corpus_id, "runs": campaign.run_id, "instances": own.instance_id, "items": item}
    keys |= {"campaigns": campaign.pk, "assignments": campaign.pk, "words": own.lexelt_id}
    keys |= {"judgements": own.judgements.filter(user=person.user).get().pk}
    client, sent = Client(), {}
    client.force_login(person.user)
    for route in routes():
        path = re.sub(r"([\w-]+)/\{\w+\}", lambda found: f"{found[1]}/{keys.get(found[1], 1)}", route)
        if only in path and not path.endswith(("/schema/", "/docs/")):
            sent["GET", path] = client.get(path)
    screen = f"/assignments/{campaign.pk}/"
    for path in (screen, f"{screen}items/{item}/", f"/api/v1{screen}next/"):
        sent["POST", path] = client.post(path, {}, "application/json")
        assert sent["POST", path].status_code == 200
    return {
        request: (reply.status_code, re.sub(VARYING, "", reply.getvalue().decode())) for request, reply in sent.items()
    }


@pytest.mark.parametrize("role", ["annotator", "manager"])
def test_nothing_that_an_annotator_is_sent_depends_on_gold_predictions_or_others(api, run, people, user, role):
    campaign, other = start(api, run.corpus, budget=4, judges=2, checks=1), people[1]
    person, only = (people[0], "") if role == "annotator" else (Annotator(user), "/assignments/")
    item = person.answer_next(campaign, "U")
    person.take(campaign, 3)
    with transaction.atomic():
        other.finish(campaign, lambda _: ["U"])
        agreeing = everything_sent(person, campaign, item, only)
        transaction.set_rollback(True)
    other.finish(campaign, lambda item: senses_of(item)[:1])
    other.post("flags", item=item, comment="plainly the first sense")
    add_revision(
        run.corpus_id, {each.instance_id: [each.lexelt.senses.last().pk] for each in campaign.items.all()}, "bulk", None
    )
    campaign.items.update(suggestion=None, confidence=None, origin="random")
    PredictionBlock.objects.all().delete()
    assert everything_sent(person, campaign, item, only) == agreeing
    assert sum(status == 200 for status, _ in agreeing.values()) >= 10


def test_no_example_of_a_sense_is_an_instance_that_a_campaign_asks_about(api, sample):
    def examples():
        return {choice.example.pk for choice in blind_choices(campaign, sample.lexelts.first()) if choice.example}

    campaign = start(api, sample, budget=30)
    assert examples()
    assert not campaign.items.filter(instance__in=examples()).exists()
    start(api, sample)
    assert not examples()


def test_a_suggestion_is_shown_only_when_turned_on_and_the_judgement_says_so(api, run, people):
    campaign, person = start(api, run.corpus, budget=2, judges=1), people[0]

    def suggested():
        [held] = person.post(f"assignments/{campaign.pk}/next").json()["items"]
        api.patch(f"/api/v1/campaigns/{campaign.pk}/", {"suggestions": not held["suggestion"]})
        person.say(held["item"], "U")
        return held["suggestion"] in senses_of(held["item"])

    assert [suggested(), suggested()] == list(Judgement.objects.values_list("suggested", flat=True)) == [False, True]


def keyed(user, *test_senses, name="keyed"):
    """A corpus with no sense list, whose training data has the senses a and b."""
    training = [instance(n, sense, context=f"train {n} <head>w</head>") for n, sense in enumerate("ab")]
    test = [instance(f"t{n}", sense, context=f"test {n} <head>w</head>") for n, sense in enumerate(test_senses)]
    return corpus_of(user, name, train=lexelt("w", *training), test=lexelt("w", *test))


def offered(person, campaign):
    path = f"/api/v1/assignments/{campaign.pk}/words/{campaign.corpus.lexelts.get().pk}/"
    return [choice["id"] for choice in person.api.get(path).json()]


@pytest.mark.parametrize("split", ["test", "train"])
def test_a_sense_that_only_the_test_key_has_is_not_offered(api, user, split):
    corpus = keyed(user, "a", "secret")
    campaign, person = start(api, corpus, split=split), Annotator(member(corpus, "annotator"))
    assert offered(person, campaign) == ["a", "b", "U", "P"]
    client = Client()
    client.force_login(person.user)
    dealt = client.post(f"/assignments/{campaign.pk}/", {}, "application/json")
    assert dealt.json()["cards"]
    assert "secret" not in dealt.text
    guesses = [person.say(person.take(campaign)[0], name).text.replace(name, "") for name in ("secret", "nothing")]
    assert guesses[0] == guesses[1]
    api.patch(f"/api/v1/senses/{Sense.objects.get(name='secret').pk}/", {"definition": "now one of the list"})
    assert offered(person, campaign) == ["a", "b", "secret", "U", "P"]


def test_judges_never_overwrite_a_key_whose_sense_they_were_not_offered(api, user):
    corpus = keyed(user, "a", "secret")
    campaign = start(api, corpus, split="test", judges=1)
    items = Annotator(member(corpus, "annotator")).finish(campaign, lambda _: ["b"])
    assert sorted(map(outcome, items)) == [("conflict", "import", ["secret"]), ("judged", "judged", ["b"])]


def test_a_word_with_no_sense_to_offer_is_not_asked_about(api, user):
    corpus = corpus_of(user, test=lexelt("w", instance(1, "secret")))
    refused = api.post("/api/v1/campaigns/", {"corpus": corpus.pk, "split": "test"})
    assert (refused.status_code, "Add a sense list" in refused.text) == (400, True)


def test_no_example_is_a_copy_of_a_sentence_that_is_asked_about(api, user):
    corpus = corpus_of(user, train=lexelt("w", instance(1, "a")), test=lexelt("w", instance(2, "a")))
    assert start(api, corpus, split="test").examples == []
