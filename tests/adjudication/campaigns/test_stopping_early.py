"""A campaign asks fewer people where they agree, and more where they don't."""

import pytest

from tests.campaign_support import Annotator, assert_counters_are_right, outcome, start
from tests.support import member


@pytest.fixture
def six(sample):
    return [Annotator(member(sample, "annotator")) for _ in range(6)]


@pytest.mark.parametrize(
    ("judges", "answers", "gold"),
    [(5, "U U", "U"), (5, "U P U U", "U"), (3, "U P P", "P"), (2, "U P U", "U"), (2, "U P U+P NOT_THIS_WORD", None)],
)
def test_people_are_asked_until_the_rule_stops(api, sample, six, judges, answers, gold):
    campaign = start(api, sample, budget=1, judges=judges, stop_early=True)
    for person, answer in zip(six, answers.split(), strict=False):
        item = person.answer_next(campaign, *answer.split("+"))
    assert six[-1].take(campaign) == []
    assert outcome(item) == ("agreed", "agreed", [gold]) if gold else outcome(item)[0] == "conflict"
    assert_counters_are_right()


def test_no_more_people_hold_an_instance_than_it_is_sure_to_need(api, sample, people):
    campaign = start(api, sample, budget=1, judges=5, stop_early=True)
    assert [len(person.take(campaign)) for person in people] == [1, 1, 0]


def test_a_changed_answer_opens_the_instance_again(api, sample, six):
    campaign = start(api, sample, budget=1, judges=5, stop_early=True)
    for person in six[:2]:
        item = person.answer_next(campaign, "U")
    six[0].say(item, "P")
    assert (outcome(item)[:2], six[2].take(campaign)) == (("open", "undo"), [item])


def test_a_tie_goes_to_the_adjudicator_once_nobody_is_left_to_break_it(api, sample, people):
    campaign = start(api, sample, budget=1, judges=2, stop_early=True)
    item = people[0].answer_next(campaign, "U")
    people[1].answer_next(campaign, "P")
    people[2].take(campaign)
    people[2].post(f"assignments/{campaign.pk}/skip", item=item)
    assert outcome(item)[0] == "conflict"


def test_the_preview_gives_the_range_of_work_and_one_judge_is_refused(api, sample):
    plan = {"corpus": sample.pk, "budget": 10, "stop_early": True}
    preview = api.post("/api/v1/campaigns/preview/", plan | {"judges": 5}, format="json").json()
    assert (preview["judgements"], preview["most_judgements"]) == (20, 70)
    assert "at least 2 judges" in api.post("/api/v1/campaigns/", plan | {"judges": 1}, format="json").text


@pytest.mark.parametrize(("dissenter", "state"), [(2, "agreed"), (0, "open")])
def test_a_lead_of_one_is_enough_against_the_judge_whom_others_agree_with_least(api, sample, people, dissenter, state):
    campaign = start(api, sample, budget=11, judges=5, stop_early=True)
    for turn in range(11):
        odd_one = 2 if turn < 10 else dissenter
        for place in (2, 0, 1):
            item = people[place].answer_next(campaign, "P" if place == odd_one else "U")
    assert outcome(item)[0] == state
    assert campaign.items.filter(state="open").count() == 10 + (state == "open"), "nobody had a record before"
