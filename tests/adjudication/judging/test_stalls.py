"""A campaign says what it cannot finish with the people whom it has."""

from django.utils import timezone

from adjudication.crowd.models import OpenLink
from frontend.leading.standing import standing_of
from frontend.leading.steps import next_step
from tests.campaign_support import Annotator, start
from tests.crowd_support import Visitor, open_link
from tests.support import member


def stalls(api, campaign):
    """The people, the instances that have too few, those that wait for a skipper, and the skippers."""
    path = f"/api/v1/campaigns/{campaign.pk}"
    found = api.get(f"{path}/stalled/").json()
    for state in ("too_few_people", "skipped"):
        assert api.get(f"{path}/items/", {"state": state}).json()["count"] == found[state]
    return tuple(found.values())


def ending(client, campaign):
    """What the judging screen shows when its cards run out."""
    return client.post(f"/assignments/{campaign.pk}/", {}, "application/json").json()["ending"]


def test_a_team_that_is_too_small_is_flagged_before_anyone_judges(api, client, user, sample, people):
    campaign = start(api, sample, name="Pilot", budget=3, judges=4, checks=1)
    client.force_login(user)
    assert stalls(api, campaign) == (3, 3, 0, [])
    assert "With the 3 people that it has" in client.get(f"/campaigns/{campaign.pk}/").text
    assert next_step(standing_of(sample, user), "manager").state == "Pilot needs more people"
    Annotator(user).answer_next(campaign, "U")  # a manager who joins in counts
    assert stalls(api, campaign) == (4, 0, 0, [])
    assert "Too few people" not in client.get(f"/campaigns/{campaign.pk}/").text


def test_a_manager_who_works_alone_is_asked_to_judge_and_then_led_back(api, client, user, sample):
    campaign = start(api, sample, budget=1, judges=1)
    client.force_login(user)
    page = client.get(f"/campaigns/{campaign.pk}/").text
    assert "Start judging" in page
    assert "Too few people" not in page
    assert f'href="/corpora/{sample.pk}/"' in ending(client, campaign)


def test_an_annotator_is_not_led_to_a_dashboard(api, client, sample, people):
    campaign = start(api, sample, budget=1)
    client.force_login(people[0].user)
    assert f'href="/corpora/{sample.pk}/"' not in ending(client, campaign)


def test_a_named_team_can_shrink_but_the_answers_of_those_who_left_count(api, sample, people):
    campaign = start(api, sample, budget=3, team=[person.name for person in people[:2]])
    people[0].answer_next(campaign, "U")
    sample.memberships.filter(user=people[0].user).delete()
    assert stalls(api, campaign) == (1, 2, 0, [])
    api.post(f"/api/v1/campaigns/{campaign.pk}/set-aside/", {"annotator": people[1].name})
    assert stalls(api, campaign) == (0, 3, 0, [])
    api.post(f"/api/v1/campaigns/{campaign.pk}/close/")
    assert stalls(api, campaign) == (None, 0, 0, [])


def test_an_instance_that_waits_only_for_those_who_skipped_it_is_flagged(api, client, user, sample, people):
    campaign = start(api, sample, name="Pilot", budget=1)
    item = people[0].answer_next(campaign, "U")
    for person, expected in ((people[1], 0), (people[2], 1)):
        person.take(campaign)
        person.post(f"assignments/{campaign.pk}/skip", item=item)
        assert stalls(api, campaign)[1:3] == (0, expected)
    assert stalls(api, campaign)[3] == sorted(person.name for person in people[1:])
    client.force_login(user)
    assert "waits only for someone who skipped it" in client.get(f"/campaigns/{campaign.pk}/").text
    assert next_step(standing_of(sample, user), "manager").state == "Pilot is held up by 1 skipped instance"
    people[1].post(f"assignments/{campaign.pk}/unskip")
    assert stalls(api, campaign) == (3, 0, 0, [])


def test_an_instance_for_everyone_needs_two_people(api, sample):
    member(sample, "annotator")
    assert stalls(api, start(api, sample, budget=4, judges=1, overlap=0.5)) == (1, 2, 0, [])


def test_an_open_link_stalls_nothing_until_it_is_full_or_has_expired(api, sample):
    campaign = start(api, sample, budget=2, judges=3)
    url = open_link(api, campaign, cap=2, id_prompt="")
    Visitor(campaign).join(url)
    assert stalls(api, campaign) == (None, 0, 0, [])
    Visitor(campaign).join(url)
    assert stalls(api, campaign) == (2, 2, 0, [])
    OpenLink.objects.update(cap=3, expires_at=timezone.now())
    assert stalls(api, campaign) == (2, 2, 0, [])
