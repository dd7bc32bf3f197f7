from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest
from cachetools import TTLCache
from django.db import connection

from adjudication.judging import judgements, leases, progress
from adjudication.models import Item, Judgement
from corpora.models import Instance, Sense
from tests.campaign_support import assert_counters_are_right, let_leases_lapse, outcome, senses_of, start
from tests.support import member


def test_no_instance_gets_more_judgements_than_asked_or_two_from_one_person(api, sample, people):
    campaign = start(api, sample, budget=6, judges=2)
    held = [person.take(campaign, 4) for person in people]
    assert max(Counter(item for own in held for item in own).values()) == 2
    assert people[0].take(campaign, 4) == held[0]
    done = [person.finish(campaign) for person in people]
    assert all(len(set(own)) == len(own) for own in done)
    assert list(Counter(item for own in done for item in own).values()) == [2] * 6


def test_a_person_stays_with_one_word(api, sample, people):
    campaign = start(api, sample, budget=24, judges=1)
    words = [Item.objects.get(pk=item).lexelt_id for item in people[0].finish(campaign)]
    assert len(list(groupby(words))) == len(set(words)) > 1


def test_abandoned_work_returns_and_a_late_answer_is_kept_but_not_counted(api, sample, people):
    campaign, (away, other, _) = start(api, sample, budget=1, judges=1), people
    [item] = away.take(campaign)
    assert other.take(campaign) == []
    let_leases_lapse()
    assert other.take(campaign) == [item]
    assert away.say(item, "P").json()["status"] == "late"
    assert other.say(item, "U").json()["status"] == "current"
    assert outcome(item) == ("judged", "judged", ["U"])
    assert [each["senses"] for each in away.api.get("/api/v1/judgements/").json()["results"]] == [["P"]]


def test_an_answer_after_its_lease_lapsed_counts_if_nobody_took_the_place(api, sample, people):
    [item] = people[0].take(start(api, sample, budget=1, judges=1))
    let_leases_lapse()
    assert people[0].say(item, "P").json()["status"] == "current"


def test_a_repeated_request_counts_once_even_after_a_change_or_the_close(api, sample, people):
    campaign, person = start(api, sample, budget=1), people[0]
    [item] = person.take(campaign)
    first = person.say(item, "U", token="a").json()["id"]
    person.say(item, "P", token="b")
    api.post(f"/api/v1/campaigns/{campaign.pk}/close/")
    assert person.say(item, "U", token="a").json()["id"] == first
    assert list(Judgement.objects.values_list("status", "first")) == [("replaced", True), ("current", False)]


def test_an_answer_that_names_what_it_replaces_replaces_nothing_else(api, sample, people):
    person = people[0]
    [item] = person.take(start(api, sample, budget=1))
    first = person.say(item, "U", replaces=0).json()["id"]
    assert person.say(item, "P", replaces=0).status_code == 409
    assert person.say(item, "P", replaces=first).status_code == 201
    assert person.say(item, "NOT_THIS_WORD", replaces=first).status_code == 409
    assert list(Judgement.objects.values_list("status", flat=True)) == ["replaced", "current"]


def test_a_judgement_is_refused_with_the_reason(api, sample, people):
    campaign, person = start(api, sample, budget=2), people[0]
    [item] = person.take(campaign)
    word = Item.objects.get(pk=item).lexelt
    foreign = Sense.objects.exclude(name__in=word.senses.values("name")).first().name
    word.senses.filter(name=senses_of(item)[0]).update(retired=True)
    assert f"is not a sense of {word.name}" in person.say(item, foreign).text
    assert "has been retired" in person.say(item, senses_of(item)[0]).text
    assert "together with a sense" in person.say(item, "U", "NOT_THIS_WORD").text
    assert person.say(campaign.items.exclude(pk=item).get().pk, "U").status_code == 404
    api.post(f"/api/v1/campaigns/{campaign.pk}/close/")
    closed = person.say(item, "U")
    assert (closed.status_code, closed.json()["detail"]) == (409, "The campaign “Campaign” is closed.")
    assert not Judgement.objects.exists()


def test_a_pause_hands_out_nothing_but_takes_the_answer_in_hand(api, sample, people):
    campaign, person = start(api, sample, budget=3), people[0]
    [item] = person.take(campaign)
    api.post(f"/api/v1/campaigns/{campaign.pk}/pause/")
    assert (person.take(campaign), person.say(item, "U").status_code) == ([], 201)
    assert person.say(item, "P").status_code == 409
    api.post(f"/api/v1/campaigns/{campaign.pk}/resume/")
    assert len(person.finish(campaign)) == 2


@pytest.mark.parametrize(
    ("rule", "answers", "gold"),
    [
        ("unanimous", "U U U", ["U"]),
        ("unanimous", "U U P", None),
        ("majority", "U P U", ["U"]),
        ("majority", "U P U+P", None),
        ("common", "U+P P P", ["P"]),
        ("common", "U+P P U", None),
        ("never", "U U U", None),
        ("unanimous", "NOT_THIS_WORD NOT_THIS_WORD NOT_THIS_WORD", []),
        ("unanimous", "NOT_THIS_WORD U U", None),
    ],
)
def test_the_manager_s_rule_says_what_becomes_gold(api, sample, people, rule, answers, gold):
    campaign = start(api, sample, budget=1, judges=3, rule=rule)
    for person, answer in zip(people, answers.split(), strict=True):
        assert campaign.items.get().state == "open"
        item = person.answer_next(campaign, *answer.split("+"))
    assert outcome(item)[:2] == (("conflict", "import") if gold is None else ("agreed", "agreed"))
    assert gold is None or outcome(item)[2] == gold


def test_changing_or_undoing_an_answer_takes_back_the_gold_that_it_made(api, sample, people):
    campaign, (one, other, _) = start(api, sample, budget=1), people
    item = one.answer_next(campaign, "U")
    imported = outcome(item)[2]
    other.answer_next(campaign, "U")
    changed = one.say(item, "P").json()["id"]
    assert outcome(item) == ("conflict", "undo", imported)
    one.post(f"judgements/{changed}/undo")
    assert outcome(item) == ("agreed", "agreed", ["U"])
    one.post(f"judgements/{Judgement.objects.first().pk}/undo")
    assert (outcome(item), one.take(campaign)) == (("open", "undo", imported), [item])
    assert one.say(item, "P").json()["first"], "what was undone at once was a slip"


def test_an_adjudicator_has_the_last_word_until_it_is_undone(api, sample, people):
    campaign = start(api, sample, budget=1)
    item = people[0].answer_next(campaign, "U")
    people[1].answer_next(campaign, "P")
    [case] = api.get(f"/api/v1/campaigns/{campaign.pk}/items/", {"state": "conflict"}).json()["results"]
    assert [each["senses"] for each in case["judgements"]] == [["U"], ["P"]]
    decision = api.post("/api/v1/decisions/", {"instance": case["instance"], "senses": ["P"]}, format="json").json()
    people[1].say(item, "U")
    assert outcome(item) == ("adjudicated", "adjudicated", ["P"])
    api.post(f"/api/v1/decisions/{decision['id']}/undo/")
    assert outcome(item) == ("agreed", "agreed", ["U"])


def test_a_manager_can_keep_changes_of_gold_for_the_adjudicator(api, sample, people):
    campaign = start(api, sample, budget=2, judges=1, review_changes=True)
    assert outcome(people[0].answer_next(campaign, "U"))[:2] == ("conflict", "import")
    [item] = people[0].take(campaign)
    people[0].say(item, *outcome(item)[2])
    assert outcome(item)[:2] == ("judged", "judged")


def test_an_answer_whose_sense_has_since_been_retired_never_becomes_gold(api, sample, people):
    campaign = start(api, sample, budget=1, judges=3, rule="majority")
    [item] = people[0].take(campaign)
    for person in people[:2]:
        person.answer_next(campaign, senses_of(item)[0])
    Sense.objects.filter(name=senses_of(item)[0]).update(retired=True)
    people[2].answer_next(campaign, "U")
    assert outcome(item)[:2] == ("conflict", "import")


def test_an_excluded_instance_is_neither_handed_out_nor_labelled(api, sample, people):
    campaign = start(api, sample, budget=3, judges=1)
    [item] = people[0].take(campaign)
    Instance.objects.filter(items__in=[item, campaign.items.exclude(pk=item).first().pk]).update(excluded=True)
    people[0].say(item, "U")
    assert outcome(item)[1] == "import"
    assert len(people[0].finish(campaign)) == 1
    assert api.get(f"/api/v1/campaigns/{campaign.pk}/").json()["progress"]["instances"] == 1


def test_everyone_judges_the_shared_part_and_the_check_items(api, sample, people):
    campaign = start(api, sample, budget=10, judges=1, overlap=0.3, checks=2)
    counts = Counter(item for person in people for item in person.finish(campaign))
    assert Counter(counts.values()) == {1: 7, 3: 5}
    assert Counter(outcome(item)[1] for item in counts) == {"judged": 7, "agreed": 3, "import": 2}


def test_a_skipped_item_goes_to_others_and_comes_back_when_asked(api, sample, people):
    campaign, (one, other, _) = start(api, sample, budget=1, judges=1), people
    [item] = one.take(campaign)
    one.post(f"assignments/{campaign.pk}/skip", item=item)
    assert (one.take(campaign), other.take(campaign)) == ([], [item])
    other.post(f"assignments/{campaign.pk}/skip", item=item)
    one.post(f"assignments/{campaign.pk}/unskip")
    assert one.take(campaign) == [item]


def test_a_flag_that_is_repeated_is_raised_again_and_loses_no_words(api, sample, people):
    item = people[0].take(start(api, sample, budget=1))[0]
    first = people[0].post("flags", item=item, comment="cut off").json()["id"]
    api.post(f"/api/v1/flags/{first}/resolve/")
    for comment in ("cut off", "and garbled", "and garbled"):
        people[0].post("flags", item=item, comment=comment)
    raised = [(each["comment"], each["resolved"]) for each in api.get("/api/v1/flags/").json()["results"]]
    assert sorted(raised) == [("and garbled", False), ("cut off", False)]


def test_a_flag_reaches_the_manager_and_no_other_annotator(api, sample, people):
    campaign = start(api, sample, budget=1)
    flag = people[0].post("flags", item=people[0].take(campaign)[0], comment="cut off").json()["id"]
    assert [each["comment"] for each in api.get("/api/v1/flags/").json()["results"]] == ["cut off"]
    assert people[1].api.get("/api/v1/flags/").json()["count"] == 0
    assert people[0].post(f"flags/{flag}/resolve").status_code == 403
    assert api.post(f"/api/v1/flags/{flag}/resolve/").json()["resolved"]


@pytest.mark.django_db(transaction=True)
def test_of_twenty_people_at_once_none_is_lost_doubled_or_over_assigned(api, sample):
    campaign = start(api, sample, budget=40, judges=3)

    def work(user):
        own, saved = type(campaign).objects.get(pk=campaign.pk), []
        while held := leases.take(own, user, 2):
            saved += {judgements.judge(own, user, held[0].item_id, ["U"], f"t{held[0].pk}").pk for _ in range(2)}
        connection.close()
        return saved

    with ThreadPoolExecutor(20) as pool:
        saved = [key for own in pool.map(work, [member(sample, "annotator") for _ in range(20)]) for key in own]
    assert sorted(saved) == list(Judgement.objects.filter(status="current").values_list("id", flat=True))
    assert list(Counter(Judgement.objects.values_list("item", flat=True)).values()) == [3] * 40
    assert sample.revisions.filter(source="agreed").count() == 40
    assert_counters_are_right()


def test_an_answer_to_an_item_that_was_sent_back_does_not_count(api, sample, people):
    campaign = start(api, sample, budget=1, overlap=1)
    item = people[0].answer_next(campaign, "U")
    people[1].take(campaign)
    api.post(f"/api/v1/corpora/{sample.pk}/send-back/", {"instances": [campaign.items.get().instance_id]})
    assert people[1].say(item, "U").json()["status"] == "late"
    assert "was sent back" in people[0].say(item, "P").json()["detail"]


def test_unassignable_is_not_given_with_a_sense(api, sample, people):
    [item] = people[0].take(start(api, sample, budget=1))
    assert "no sense fits" in people[0].say(item, "U", senses_of(item)[0]).json()["detail"]
    assert people[0].say(item, "P", senses_of(item)[0]).status_code == 201


def test_a_screen_counts_a_long_queue_once_a_minute_and_sees_at_once_that_it_is_empty(api, sample, people, monkeypatch):
    clock = [0]
    monkeypatch.setattr(progress, "MOST_COUNTED", 3)
    monkeypatch.setattr(progress, "_with_plenty", TTLCache(10, ttl=60, timer=lambda: clock[0]))
    campaign, (first, second, _) = start(api, sample, budget=4, judges=1), people

    def tally(person):
        return tuple(vars(progress.running_tally(campaign, person.user)).values())

    assert tally(first) == (0, 0, 3)
    for item in first.take(campaign, 2):
        first.say(item, "U")
    assert tally(first) == (2, 0, 3)
    clock[0] = 61
    assert tally(first) == (2, 0, 2)

    progress._with_plenty[campaign.pk, second.user.pk] = True
    first.finish(campaign)
    assert tally(second) == (0, 0, 0)
