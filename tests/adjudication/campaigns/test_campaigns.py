from types import SimpleNamespace

import pytest

from adjudication.agreement.counted import CountedJudgements
from adjudication.agreement.people import annotators
from adjudication.campaigns.reordering import reorder_all
from adjudication.models import Campaign, Item
from corpora.gold.revisions import add_revision, gold_of
from corpora.models import Instance
from ensemble.evaluation.ranking import ENOUGH_GOLD
from tests.campaign_support import Annotator, outcome, start
from tests.support import corpus_of, do_jobs, instance, lexelt, member, train


def instances_of(campaign):
    return list(campaign.items.values_list("instance", flat=True))


def test_the_preview_counts_what_starting_then_gives(api, sample, people):
    word = sample.lexelts.first()
    settings = {"words": [word.name], "budget": 20, "judges": 2, "overlap": 0.25, "checks": 3}
    preview = api.post("/api/v1/campaigns/preview/", {"corpus": sample.pk} | settings, format="json").json()
    assert not sample.campaigns.exists()
    assert (preview["available"], preview["instances"]) == (word.instances.filter(split="train").count(), 20)
    campaign = start(api, sample, **settings)
    assert sum(len(person.finish(campaign)) for person in people) == preview["judgements"] == 15 * 2 + 8 * 3


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"words": ["absent.n"]}, "has no word"),
        ({"order": "suspect"}, "found by a run"),
        ({"run": 999}, "no finished run"),
        ({"split": "test", "order": "least_consensus"}, "judged blind"),
        ({"split": "test", "suggestions": True}, "judged blind"),
        ({"split": "unlabelled"}, "No instance fits"),
        ({"team": ["nobody"]}, "not someone who may judge"),
        ({"team": ["manager"], "judges": 2}, "A team of 1"),
        ({"judges": 0}, "judges"),
    ],
)
def test_settings_that_cannot_work_are_refused(api, sample, given, cause):
    refused = api.post("/api/v1/campaigns/", {"corpus": sample.pk} | given, format="json")
    assert (refused.status_code, cause in refused.text, sample.campaigns.count()) == (400, True, 0)


@pytest.mark.parametrize(
    ("order", "route"), [("least_consensus", "queue/?order=least_consensus&"), ("suspect", "suspects/?")]
)
def test_a_campaign_takes_the_head_of_its_run_s_list(api, run, order, route):
    listed = api.get(f"/api/v1/runs/{run.pk}/{route}page_size=15").json()["results"]
    assert instances_of(start(api, run.corpus, order=order, budget=15)) == [case["instance"] for case in listed]


def test_no_instance_waits_in_two_campaigns_or_is_asked_about_once_settled_or_excluded(api, sample, people):
    first = start(api, sample, budget=5, judges=1)
    people[0].finish(first)
    second = start(api, sample, budget=5)
    training = Instance.objects.filter(split="train")
    excluded = training.filter(items=None).first().pk
    training.filter(pk=excluded).update(excluded=True)
    sample.edition += 1
    sample.save(update_fields=["edition"])
    left_out = set(training.values_list("id", flat=True)) - set(instances_of(start(api, sample)))
    examples = (instance for _, instance in first.examples)
    assert left_out == {*instances_of(first), *instances_of(second), *examples, excluded}


def test_the_test_split_is_judged_in_random_order_with_no_model_in_sight(api, run, people):
    campaign = start(api, run.corpus, split="test", budget=4, judges=1, rule="never")
    assert set(campaign.items.values_list("origin", "suggestion", "instance__split")) == {("random", None, "test")}
    assert api.patch(f"/api/v1/campaigns/{campaign.pk}/", {"suggestions": True}).status_code == 400
    people[0].finish(campaign)
    shown = api.get(f"/api/v1/campaigns/{campaign.pk}/items/").json()["results"]
    assert [each["classifiers"] for each in shown] == [None] * 4


def test_what_a_model_chose_is_dropped_when_it_is_set_aside_for_testing(api, run, people):
    campaign = start(api, run.corpus, budget=3)
    Instance.objects.filter(pk=instances_of(campaign)[0]).update(split="test")
    assert len(people[0].finish(campaign)) == 2


def test_with_no_map_each_word_goes_at_random_until_a_run_has_enough_of_its_gold(
    api, user, django_capture_on_commit_callbacks, monkeypatch
):
    monkeypatch.setattr("adjudication.campaigns.managing.request_maps", lambda *_: [])
    contexts = ["the river <head>word</head> flows", "my money <head>word</head> pays"]
    cases = [instance(n, context=f"{contexts[n % 2]} {n}") for n in range(40)]
    corpus = corpus_of(user, unlabelled=lexelt("bank.n", *cases) + lexelt("plant.n", *cases))
    campaign = start(api, corpus, judges=1, retrain_every=ENOUGH_GOLD + 2)
    assert set(campaign.items.values_list("origin", flat=True)) == {"random"}
    annotator = Annotator(member(corpus, "annotator"))

    def judge(count):
        for _ in range(count):
            [item] = annotator.take(campaign)
            with django_capture_on_commit_callbacks(execute=True):
                annotator.say(item, "UP"[int(Item.objects.get(pk=item).instance.name) % 2])
        return Item.objects.get(pk=item).lexelt

    judge(2)
    corpus.refresh_from_db()
    train(corpus, user)
    assert set(campaign.items.values_list("origin", flat=True)) == {"random"}
    judge(ENOUGH_GOLD + 1)
    assert corpus.runs.count() == 1
    word = judge(1)
    do_jobs()
    campaign.refresh_from_db()
    assert (corpus.runs.count(), campaign.run, campaign.run.config["preset"]) == (2, corpus.runs.first(), "paper")
    waiting = campaign.items.filter(state="open")
    assert set(waiting.filter(lexelt=word).values_list("origin", flat=True)) == {"least_consensus"}
    assert set(waiting.exclude(lexelt=word).values_list("origin", flat=True)) == {"random"}
    assert campaign.items.count() == 80


def test_retraining_spends_the_rest_of_the_budget_on_the_new_run_s_doubts(api, run, people):
    campaign = start(api, run.corpus, budget=12, judges=1)
    done = [people[0].answer_next(campaign, "U") for _ in range(5)]
    held, before = people[1].take(campaign), instances_of(campaign)
    key = api.post(f"/api/v1/campaigns/{campaign.pk}/retrain/").json()["id"]
    assert api.post(f"/api/v1/campaigns/{campaign.pk}/retrain/").status_code == 409
    do_jobs()
    begun = set(campaign.items.filter(pk__in=done + held).values_list("instance", flat=True))
    rest = [each for each in instances_of(campaign) if each not in begun]
    queue = [case["instance"] for case in api.get(f"/api/v1/runs/{key}/queue/?order=least_consensus").json()["results"]]
    assert (len(begun), len(rest)) == (6, 6)
    assert rest == [each for each in queue if each not in begun][:6] != [each for each in before if each not in begun]


def test_closing_is_final_and_sends_what_was_begun_to_the_adjudicator(api, sample, people):
    campaign = start(api, sample, budget=2)
    item = people[0].answer_next(campaign, "U")
    path = f"/api/v1/campaigns/{campaign.pk}/"
    assert api.post(f"{path}close/").json()["progress"]["states"]["open"] == 1
    assert outcome(item)[0] == "conflict"
    assert [api.post(f"{path}resume/").status_code, api.delete(path).status_code] == [409, 409]


def test_only_the_team_judges(api, sample, people):
    campaign = start(api, sample, team=[person.name for person in people[:2]])
    assert [person.post(f"assignments/{campaign.pk}/next").status_code for person in people] == [200, 200, 404]


def test_instances_that_are_sent_back_are_judged_afresh_on_the_same_terms(api, sample, people):
    campaign = start(api, sample, budget=2, guidelines="Read twice.")
    for person in people[:2]:
        person.finish(campaign)
    test = Instance.objects.filter(split="test").first()
    sent = {"instances": [*instances_of(campaign), test.pk], "reason": "split", "clear_gold": True}
    made = api.post(f"/api/v1/corpora/{sample.pk}/send-back/", sent, format="json").json()
    assert [(each["split"], each["guidelines"], each["progress"]["instances"]) for each in made] == [
        ("", "Read twice.", 2),
        ("test", "Read twice.", 1),
    ]
    sample.refresh_from_db()
    assert gold_of(Instance.objects.filter(pk__in=sent["instances"]), sample.revision) == {}
    again = sample.campaigns.get(pk=made[0]["id"])
    for person in people[:2]:
        items = person.finish(again, lambda _: ["P"])
    assert [outcome(item) for item in items] == [("agreed", "agreed", ["P"])] * 2
    assert set(campaign.items.values_list("state", flat=True)) == {"sent_back"}


def test_annotators_never_overwrite_gold_that_changed_after_the_campaign_began(api, sample, people):
    campaign = start(api, sample, budget=1, judges=1)
    add_revision(sample.pk, {instances_of(campaign)[0]: []}, "senses", None)
    assert outcome(people[0].answer_next(campaign, "U")) == ("conflict", "senses", [])


def test_an_instance_that_was_an_example_is_not_asked_about_later(api, sample, people):
    first = start(api, sample, name="First", order="random", words=["bright.a"], budget=20)
    people[0].answer_next(first, "U")
    assert api.post(f"/api/v1/campaigns/{first.pk}/close/").status_code == 200
    later = start(api, sample, name="Later", order="random", words=["bright.a"])
    shown = {instance for _, instance in first.examples}
    assert len(shown) == 4
    assert not later.items.filter(instance__in=shown).exists()


def test_a_team_of_one_settles_what_everyone_judges(api, sample, people):
    campaign = start(api, sample, name="Alone", order="random", budget=2, judges=1, overlap=1, team=[people[0].name])
    assert {outcome(item)[0] for item in people[0].finish(campaign)} == {"judged"}


def test_retraining_gives_no_instance_to_two_campaigns(api, run, people):
    several = [start(api, run.corpus, budget=15, judges=1) for _ in range(3)]
    for _ in range(8):
        people[0].answer_next(several[0], "U")
    later = train(run.corpus, run.author, seed=7)
    chosen = [key for campaign in several for key in instances_of(campaign)]
    assert len(chosen) == len(set(chosen)) == 45
    queue = api.get(f"/api/v1/runs/{later.pk}/queue/?order=least_consensus").json()["results"]
    begun = {*instances_of(several[0]), *(key for _, key in several[0].examples)}
    assert next(case["instance"] for case in queue if case["instance"] not in begun) in chosen


def test_retraining_adds_nothing_that_was_taken_while_it_ranked(api, run, user):
    campaign = start(api, run.corpus, budget=10, order="random")
    Campaign.objects.update(seed=5)  # so that it ranks other instances first
    commit = reorder_all(SimpleNamespace(job=run.job))
    other = start(api, run.corpus)
    commit()
    assert len(instances_of(campaign)) == 10
    assert not set(instances_of(campaign)) & set(instances_of(other))


def test_not_this_word_is_gold_that_a_review_guards(api, sample, people, user):
    case = Instance.objects.filter(split="train").first()
    add_revision(sample.pk, {case.pk: []}, "bulk", user)
    campaign = start(api, sample, budget=1, judges=1, review_changes=True)
    campaign.items.update(instance=case, lexelt=case.lexelt)
    assert outcome(people[0].answer_next(campaign, "U")) == ("conflict", "bulk", [])


def test_a_check_item_whose_answer_was_corrected_fails_nobody(api, sample, people, user):
    def checked():
        return annotators(CountedJudgements(Campaign.objects.get())).rows[0][5].value

    campaign = start(api, sample, budget=1, judges=1, checks=2)
    people[0].finish(campaign, lambda _: ["P"])
    assert checked() == 2
    add_revision(sample.pk, {campaign.items.filter(origin="check").first().instance_id: []}, "senses", user)
    assert checked() == 1


def test_a_form_changes_only_the_settings_that_it_names(api, run, people):
    campaign = start(api, run.corpus, budget=1, suggestions=True, team=[person.name for person in people])
    changed = api.patch(f"/api/v1/campaigns/{campaign.pk}/", {"name": "Renamed"}, format="multipart").json()
    assert (changed["name"], changed["suggestions"], len(changed["team"])) == ("Renamed", True, 3)


@pytest.mark.parametrize("begun", [False, True])
def test_sending_back_is_undone_until_someone_has_judged_afresh(api, client, sample, people, user, begun):
    def act(action):
        message = {"action": action, "card": instances_of(campaign)[0], "comment": "Read the next sentence."}
        return client.post(f"/campaigns/{campaign.pk}/conflicts/", message, "application/json").json()

    campaign = start(api, sample, budget=1)
    item = people[0].answer_next(campaign, "U")
    people[1].answer_next(campaign, "P")
    client.force_login(user)
    act("send back")
    look = sample.campaigns.get(order="sent_back")
    assert "Read the next sentence." in client.get(f"/campaigns/{look.pk}/flags/").text
    if begun:
        people[2].answer_next(sample.campaigns.get(order="sent_back"), "U")
    assert ("error" in act("call off")) == begun
    assert (outcome(item)[0], sample.campaigns.count()) == (("sent_back", 2) if begun else ("conflict", 1))
