"""A manager sets a person's judgements aside, and restores them."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from adjudication.models import Campaign, Item, Judgement
from corpora.models import Instance
from tests.campaign_support import assert_counters_are_right, outcome, start
from tests.support import streamed


@pytest.fixture
def change(api):
    """Gives the judgements, the late ones, and the labels taken back and written."""

    def send(campaign, action, name):
        reply = api.post(f"/api/v1/campaigns/{campaign.pk}/{action}/", {"annotator": name}).json()
        assert_counters_are_right()
        return tuple(reply[key] for key in ("judgements", "late", "gold_withdrawn", "gold_written"))

    return send


def test_gold_that_rested_on_a_person_is_taken_back_and_returns_with_them(api, sample, people, change):
    campaign, (careless, other, _) = start(api, sample, budget=2), people
    item = other.answer_next(campaign, "U")
    imported = outcome(item)[2]
    careless.answer_next(campaign, "U")
    [in_hand] = careless.take(campaign)
    assert change(campaign, "set-aside", careless.name) == (1, 0, 1, 0)
    assert change(campaign, "set-aside", careless.name) == (0, 0, 0, 0)
    assert outcome(item) == ("open", "undo", imported)
    assert (careless.take(campaign), careless.say(in_hand, "U").status_code) == ([], 409)
    assert change(campaign, "restore", careless.name) == (1, 0, 0, 1)
    assert (outcome(item), careless.take(campaign)) == (("agreed", "agreed", ["U"]), [in_hand])


def test_their_places_go_to_others_and_are_not_filled_twice_when_they_are_restored(api, sample, people, change):
    campaign, (careless, other, third) = start(api, sample, budget=1), people
    item = careless.answer_next(campaign, "U")
    other.answer_next(campaign, "P")
    assert third.take(campaign) == []
    change(campaign, "set-aside", careless.name)
    third.answer_next(campaign, "P")
    assert change(campaign, "restore", careless.name) == (0, 1, 0, 0)
    assert outcome(item) == ("agreed", "agreed", ["P"])


def test_an_answer_to_a_place_that_was_restored_meanwhile_is_late(api, sample, people, change):
    campaign, (careless, other, _) = start(api, sample, budget=1, judges=1), people
    item = careless.answer_next(campaign, "U")
    change(campaign, "set-aside", careless.name)
    other.take(campaign)
    change(campaign, "restore", careless.name)
    assert (other.say(item, "P").json()["status"], outcome(item)) == ("late", ("judged", "judged", ["U"]))
    assert_counters_are_right()


def test_a_decision_stands_and_a_closed_campaign_s_instances_go_to_the_adjudicator(api, sample, people, change):
    campaign = start(api, sample, budget=2)
    people[0].finish(campaign)
    decided, agreed = people[1].finish(campaign)
    api.post("/api/v1/decisions/", {"instance": Item.objects.get(pk=decided).instance_id, "senses": ["P"]})
    api.post(f"/api/v1/campaigns/{campaign.pk}/close/")
    assert change(campaign, "set-aside", people[0].name) == (2, 0, 1, 0)
    assert (outcome(decided), outcome(agreed)[:2]) == (("adjudicated", "adjudicated", ["P"]), ("conflict", "undo"))


def test_they_are_left_out_of_agreement_and_marked_in_the_export(api, sample, people, change):
    campaign = start(api, sample, budget=2, judges=3)
    for person in people:
        person.finish(campaign)
    change(campaign, "set-aside", people[0].name)
    for counted in ("first", "current"):
        report = api.get(f"/api/v1/campaigns/{campaign.pk}/agreement/", {"counted": counted}).text
        assert [person.name in report for person in people] == [False, True, True]
    exported = streamed(api.get(f"/api/v1/campaigns/{campaign.pk}/export/", {"format": "jsonl"})).splitlines()
    assert [row["annotator"] for row in map(json.loads, exported) if row["status"] == "set_aside"] == [
        people[0].name
    ] * 2


def test_an_imported_annotator_is_set_aside_by_name(api, sample, change):
    case = Instance.objects.filter(split="train").first()
    rows = [f"{case.lexelt.name},{case.name},{who},{sense}\n" for who, sense in ("aU", "bU", "cP")]
    table = SimpleUploadedFile("crowd.csv", "".join(["lexelt,id,annotator,senses\n", *rows]).encode())
    api.post("/api/v1/campaigns/import/", {"corpus": sample.pk, "files": [table], "rule": "unanimous"})
    campaign = Campaign.objects.get()
    change(campaign, "set-aside", "c")
    assert outcome(campaign.items.get().pk) == ("agreed", "agreed", ["U"])
    assert change(campaign, "restore", "c") == (1, 0, 1, 0)


def test_the_page_does_the_same_and_refuses_a_stranger_s_name(api, client, user, sample, people):
    campaign = start(api, sample, budget=1)
    people[0].finish(campaign)
    client.force_login(user)

    def press(action, name):
        return client.post(f"/campaigns/{campaign.pk}/{action}/", {"annotator": name}, follow=True).text

    assert f"Restore {people[0].name}" in press("set-aside", people[0].name)
    assert "Restored 1 judgement" in press("restore", people[0].name)
    assert "is not an annotator of" in press("set-aside", "nobody")
    assert Judgement.objects.get().status == "current"
