import csv
import io
from datetime import UTC, datetime, timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext

from adjudication.campaigns import managing
from adjudication.crowd.models import Attempt, Exercise, Participant
from adjudication.crowd.roster import active_time
from adjudication.editing.instances import set_excluded
from adjudication.judging.decisions import decide
from adjudication.models import Item, Judgement
from tests.campaign_support import Annotator, let_leases_lapse, start
from tests.crowd_support import Visitor, open_link, rightly, wrongly
from tests.support import member, streamed

CODES = {"completed_code": "C-DONE", "failed_code": "C-FAILED", "no_work_code": "C-NONE"}


def codes_on(page):
    return [code for code in CODES.values() if code in page]


def test_the_steps_come_in_order_and_end_with_the_code_and_the_address(api, campaign):
    steps = {"practice": 2, "qualification": 4, "pass_mark": 75, "quota": 3}
    url = open_link(api, campaign, **steps, **CODES, completed_url="https://example.org/done?who={id}")
    visitor = Visitor(campaign).join(url, external_id="=a&b")
    assert (visitor.cards("judge"), visitor.cards("qualification")) == ([], [])
    assert visitor.client.get(f"{visitor.home}judge/")["Location"] == visitor.home
    assert visitor.finish().status_code == 409

    assert len(visitor.work_through("practice")) == 2
    assert visitor.cards("judge") == []
    ways = iter([wrongly, rightly, rightly, rightly])
    assert len(visitor.work_through("qualification", lambda item: next(ways)(item))) == 4
    assert (visitor.finish().status_code, codes_on(visitor.page())) == (409, [])
    judged = visitor.work_through("judge")
    page = visitor.finish().text
    assert (len(judged), codes_on(page)) == (3, ["C-DONE"])
    assert 'href="https://example.org/done?who=%3Da%26b"' in page
    last = Judgement.objects.last()
    assert "You have finished" in visitor.send("judge", action="undo", card=last.item_id, receipt=last.pk)["error"]

    table = streamed(api.get(f"/api/v1/campaigns/{campaign.pk}/participants/export/"))
    [row] = csv.DictReader(io.StringIO(table))
    expected = {"external_id": "'=a&b", "status": "completed", "answers": "3", "code": "C-DONE", "consented_at": ""}
    expected |= {"practice_right": "0", "qualification_right": "3", "qualification_answered": "4"}
    assert expected.items() <= row.items()


def test_practice_gives_the_answer_only_afterwards_and_until_the_person_goes_on(api, campaign):
    visitor = Visitor(campaign).join(open_link(api, campaign, practice=2), external_id="abc")
    before = visitor.send("practice")
    [item] = [card["key"] for card in before["cards"]]
    [gold] = rightly(item)
    assert gold not in before["cards"][0]["html"] + before["ending"]
    for reply in (visitor.answer("practice", item, ["U"]), visitor.send("practice")):
        assert (reply["cards"], "Not this time" in reply["ending"], gold in reply["ending"]) == ([], True, True)
    [second] = visitor.send("practice", action="go on")["cards"]
    assert "✓ Right" in visitor.answer("practice", second["key"], rightly(second["key"]))["ending"]


def test_the_qualification_tells_nothing_and_takes_one_try(api, campaign):
    visitor = Visitor(campaign).join(open_link(api, campaign, qualification=3, **CODES), external_id="abc")
    item = visitor.cards("qualification")[0]
    [gold] = rightly(item)
    replies = [
        visitor.answer(screen, item, senses) for screen, senses in (("qualification", ["U"]), ("practice", [gold]))
    ]
    assert [reply for reply in replies if gold in reply["ending"]] == []
    assert Attempt.objects.get().right is False
    visitor.work_through("qualification", rightly)
    assert (Participant.objects.get().status, codes_on(visitor.page())) == ("failed", ["C-FAILED"])
    assert (visitor.cards("judge"), codes_on(visitor.finish().text)) == ([], ["C-FAILED"])


def test_ticking_every_sense_is_not_right(api, campaign):
    visitor = Visitor(campaign).join(open_link(api, campaign, qualification=1), external_id="abc")
    [item] = visitor.cards("qualification")
    senses = Item.objects.get(pk=item).lexelt.senses.exclude(name__in=["U", "P"]).values_list("name", flat=True)
    visitor.answer("qualification", item, list(senses))
    assert Participant.objects.get().status == "failed"


def test_exercises_vary_in_sense_are_no_one_s_work_and_are_never_examples(api, sample, campaign):
    open_link(api, campaign, practice=2, qualification=2)
    items = Item.objects.filter(exercise__isnull=False)
    assert len({tuple(rightly(item.pk)) for item in items}) == 4
    assert {item.instance.split for item in items} == {"train"}
    campaign.refresh_from_db()
    assert not {item.instance_id for item in items} & {instance for _, instance in campaign.examples}
    assert len(Annotator(member(sample, "annotator")).finish(campaign)) == 6


def test_too_few_known_answers_are_refused_and_unseen_check_items_serve(api, sample):
    word = sample.lexelts.first()
    labelled = word.instances.filter(split="train").count()
    campaign = start(api, sample, words=[word.name], split="train", budget=labelled - 3, checks=2)
    refused = api.post(f"/api/v1/campaigns/{campaign.pk}/link/", {"qualification": 4}, format="json")
    assert "need 4 instances with known answers, and there are 3" in refused.json()["detail"]
    assert api.get(f"/api/v1/campaigns/{campaign.pk}/link/").status_code == 404
    open_link(api, campaign, qualification=3)
    assert list(campaign.items.filter(origin="check").values_list("judgements_needed", flat=True)) == [0, 0, 0]


def test_exercises_are_marked_by_today_s_gold(api, user, sample, campaign):
    visitor = Visitor(campaign).join(open_link(api, campaign, qualification=2, pass_mark=100), external_id="abc")
    corrected, unfair = (exercise.item for exercise in Exercise.objects.all())
    decide(user, corrected.instance, ["P"])
    set_excluded(user, sample, [unfair.instance_id], True)
    assert visitor.work_through("qualification", lambda item: ["P"]) == [corrected.pk]
    assert Participant.objects.get().status == "judging"


def test_participants_make_gold_and_one_who_finds_no_work_gets_that_code_at_once(api, campaign):
    url = open_link(api, campaign, practice=1, quota=10, **CODES)
    first, second, slow = (Visitor(campaign).join(url, external_id=name) for name in ("a", "b", "slow"))
    for visitor in (first, second, slow):
        visitor.work_through("practice")
    for visitor in (first, second):
        assert len(visitor.work_through("judge")) == 6
        assert codes_on(visitor.finish().text) == ["C-DONE"]  # short of the quota through no fault of theirs
    assert campaign.items.filter(state="agreed").count() == 6
    assert codes_on(slow.finish().text) == ["C-NONE"]
    assert codes_on(Visitor(campaign).join(url, external_id="late").page()) == ["C-NONE"]


def test_nobody_is_told_that_the_work_has_run_out_while_others_only_hold_it(api, sample):
    campaign = start(api, sample, budget=2, judges=1)
    url = open_link(api, campaign, id_prompt="")
    Visitor(campaign).join(url).cards("judge")
    waiting = Visitor(campaign).join(url)
    reply = waiting.send("judge")
    assert (reply["cards"], reply["left"], "in other people's hands" in reply["ending"]) == ([], 2, True)
    let_leases_lapse()
    assert len(waiting.work_through("judge")) == 2
    assert "no more work" in waiting.send("judge")["ending"]


def test_check_items_beyond_a_person_s_share_are_not_counted_as_left(api, sample):
    campaign = start(api, sample, words=[sample.lexelts.first().name], split="train", budget=1, checks=5, judges=1)
    visitor = Visitor(campaign).join(open_link(api, campaign, quota=4), external_id="abc")
    assert len(visitor.work_through("judge")) == 2
    reply = visitor.send("judge")
    assert (reply["left"], "no more work" in reply["ending"]) == (0, True)


def test_a_tie_waits_for_another_participant_until_the_link_is_withdrawn(api, sample):
    campaign = managing.start(sample, None, budget=2, judges=2, stop_early=True, rule="lead")
    url = open_link(api, campaign, id_prompt="")
    for answer in (rightly, wrongly):
        Visitor(campaign).join(url).work_through("judge", answer)
    third = Visitor(campaign).join(url)
    item = third.cards("judge")[0]
    third.answer("judge", item, rightly(item))
    assert sorted(campaign.items.values_list("state", flat=True)) == ["agreed", "open"]
    api.delete(f"/api/v1/campaigns/{campaign.pk}/link/")
    assert sorted(campaign.items.values_list("state", flat=True)) == ["agreed", "conflict"]


def test_the_table_sets_a_person_aside_and_still_counts_their_answers(api, user, client, campaign):
    url = open_link(api, campaign, quota=8, **CODES)
    first, second = (Visitor(campaign).join(url, external_id=name) for name in "ab")
    for visitor in (first, second):
        visitor.work_through("judge")
    client.force_login(user)
    key, table = Participant.objects.first().pk, f"/api/v1/campaigns/{campaign.pk}/participants/"
    assert "Set aside 6 judgements" in client.post(f"/participants/{key}/set-aside/", follow=True).text
    assert [(row["answers"], row["set_aside"]) for row in api.get(table).json()["results"]] == [(6, True), (6, False)]
    assert (campaign.items.filter(state="open").count(), first.cards("judge")) == (6, [])
    assert codes_on(first.finish().text) == ["C-DONE"]
    assert "<td>C-DONE</td>" in client.get(f"/campaigns/{campaign.pk}/crowd/").text
    client.post(f"/participants/{key}/restore/")
    assert campaign.items.filter(state="agreed").count() == 6


def test_a_closed_campaign_still_gives_people_their_code(api, campaign):
    visitor = Visitor(campaign).join(open_link(api, campaign, quota=5, **CODES), external_id="abc")
    visitor.answer("judge", visitor.cards("judge")[0], ["U"])
    managing.move(campaign, "close")
    assert "has ended" in visitor.page()
    assert codes_on(visitor.finish().text) == ["C-DONE"]


def test_a_quota_holds_against_skipping_and_lapsed_items_and_allows_changes(api, campaign):
    visitor = Visitor(campaign).join(open_link(api, campaign, quota=3), external_id="abc")
    first, second, third = visitor.cards("judge")
    assert "can't be skipped" in visitor.send("judge", action="skip", card=first)["error"]
    api.patch(f"/api/v1/campaigns/{campaign.pk}/link/", {"quota": 2}, format="json")
    let_leases_lapse()
    visitor.answer("judge", first, ["U"])
    reply = visitor.answer("judge", second, ["U"])
    assert (reply["done"], reply["left"], reply["cards"]) == (2, 0, [])
    assert "already given all 2" in visitor.answer("judge", third, ["U"])["error"]
    [card] = visitor.send(f"answers/{first}")["cards"]
    assert "error" not in visitor.send(f"answers/{first}", action="answer", card=first, senses=["P"], seen=card["seen"])


def test_check_items_take_at_most_a_quarter_of_a_quota_and_show_in_the_table(api, sample):
    campaign = start(api, sample, words=[sample.lexelts.first().name], split="train", budget=8, checks=10, judges=1)
    url = open_link(api, campaign, quota=8)
    campaign.items.filter(origin="check").update(position=0)  # as a latecomer finds them
    campaign.items.exclude(origin="check").update(position=1)
    done = Visitor(campaign).join(url, external_id="abc").work_through("judge", rightly)
    assert (len(done), campaign.items.filter(pk__in=done, origin="check").count()) == (8, 2)
    [row] = api.get(f"/api/v1/campaigns/{campaign.pk}/participants/").json()["results"]
    assert (row["answers"], row["checks_right"], row["checks_answered"]) == (8, 2, 2)


def test_a_quota_is_filled_where_everyone_judges_everything(api, sample):
    campaign = start(api, sample, budget=6, overlap=1)
    assert len(Visitor(campaign).join(open_link(api, campaign, quota=5), external_id="abc").work_through("judge")) == 5


def test_a_participant_s_judgement_takes_no_more_queries_than_a_member_s(api, client, sample):
    campaign = start(api, sample, words=[sample.lexelts.first().name], budget=12, judges=3)
    visitor = Visitor(campaign).join(open_link(api, campaign, quota=10), external_id="abc")
    client.force_login(member(sample, "annotator"))
    counts = []
    for browser, path in ((visitor.client, f"{visitor.home}judge/"), (client, f"/assignments/{campaign.pk}/")):
        dealt = browser.post(path, {}, content_type="application/json").json()
        first, *held = (card["key"] for card in dealt["cards"])
        act = {"action": "answer", "card": first, "senses": rightly(first), "held": held, "words": [*dealt["words"]]}
        with CaptureQueriesContext(connection) as queries:
            assert browser.post(path, act, content_type="application/json").json()["done"] == 1
        counts.append(len(queries))
    assert counts[0] <= counts[1]


def test_active_time_leaves_out_breaks():
    joined = datetime(2026, 1, 1, tzinfo=UTC)

    def seconds(*answered):
        return active_time(joined, [joined + timedelta(seconds=each) for each in answered]).total_seconds()

    assert seconds() == 0
    assert seconds(300, 310, 330) == 330
    assert seconds(5010, 30, 40, 5000) == 30 + 10 + 120 + 10
    assert seconds(86_400) == 600


def test_a_flag_that_is_repeated_after_it_was_resolved_is_raised_again(api, campaign):
    visitor = Visitor(campaign).join(open_link(api, campaign), external_id="abc")
    item = Item.objects.get(pk=visitor.cards("judge")[0])
    for comment in ("Odd", "Odd", "Very odd"):
        visitor.send("judge", action="flag", card=item.pk, comment=comment)
    item.flags.update(resolved=True)
    visitor.send("judge", action="flag", card=item.pk, comment="Odd")
    assert list(item.flags.values_list("comment", "resolved")) == [("Odd", False), ("Very odd", True)]
