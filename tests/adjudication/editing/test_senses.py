import pytest

from adjudication.editing.instances import set_excluded
from adjudication.judging.decisions import decide
from adjudication.models import Item, Origin
from corpora.browse import find_instances
from corpora.gold.revisions import sources_of
from corpora.models import Corpus, Sense
from tests.campaign_support import Annotator, outcome, start
from tests.support import member, streamed, train


def route(name, action=""):
    return f"/api/v1/senses/{Sense.objects.get(name=name).pk}/{action and action + '/'}"


def labelled(corpus, sense):
    corpus.refresh_from_db()
    return set(find_instances(corpus, sense=sense).values_list("id", flat=True))


def split_river(api):
    parts = [{"id": "bank.left", "definition": "on the left"}, {"id": "bank.right"}]
    return api.post(route("bank.river", "split"), {"parts": parts}, format="json")


def test_a_merge_relabels_and_keeps_how_each_label_was_reached(api, sample, user):
    branch, finance = labelled(sample, "bank.branch"), labelled(sample, "bank.finance")
    decided = find_instances(sample, sense="bank.river").first()
    decide(user, decided, ["bank.branch", "bank.finance"])
    assert api.post(route("bank.branch", "merge"), {"into": "bank.finance"}).status_code == 200
    assert labelled(sample, "bank.finance") == branch | finance | {decided.pk}
    assert not labelled(sample, "bank.branch")
    sources = sources_of(branch | {decided.pk}, sample.revision)
    assert sources == dict.fromkeys(branch, "import") | {decided.pk: "adjudicated"}
    assert "merged bank.branch into bank.finance" in api.get(route("bank.branch", "history")).text


@pytest.mark.parametrize("merged_first", [True, False])
def test_a_judgement_of_a_merged_sense_agrees_with_one_of_the_sense_that_it_became(api, sample, people, merged_first):
    def merge():
        api.post(route("bank.branch", "merge"), {"into": "bank.row"})
        api.post(route("bank.row", "merge"), {"into": "bank.river"})

    campaign = start(api, sample, words=["bank.n"], budget=1)
    item = people[0].answer_next(campaign, "bank.branch")
    if merged_first:
        merge()
    people[1].answer_next(campaign, "bank.river")
    if not merged_first:
        merge()
    assert outcome(item) == ("agreed", "agreed", ["bank.river"])


def test_a_merge_is_no_change_of_gold_to_a_campaign(api, sample, people):
    campaign = start(api, sample, words=["bank.n"], split="train", judges=1)
    branch = labelled(sample, "bank.branch")
    campaign.items.exclude(instance__in=branch).delete()
    settled = people[0].answer_next(campaign, "bank.branch")
    api.post(route("bank.branch", "merge"), {"into": "bank.finance"})
    people[0].say(settled, "bank.row")
    for item in (settled, people[0].answer_next(campaign, "bank.row")):
        assert outcome(item) == ("judged", "judged", ["bank.row"])


@pytest.mark.parametrize("merged", [True, False])
def test_an_excluded_instance_follows_a_merge_but_not_a_retirement(api, sample, user, merged):
    case = min(labelled(sample, "bank.branch"))
    api.patch(route("bank.branch"), {"parent": "bank.finance"})
    set_excluded(user, sample, [case], True)
    if merged:
        api.post(route("bank.branch", "merge"), {"into": "bank.finance"})
    else:
        api.patch(route("bank.branch"), {"retired": True})
    set_excluded(user, sample, [case], False)
    assert (case in labelled(sample, "bank.finance")) == merged


def test_a_second_look_keeps_the_most_judges_and_the_guidelines_and_says_so(api, sample, people):
    pilot = start(api, sample, words=["bank.n"], order="random", budget=5, judges=3, guidelines="Read twice.")
    people[0].finish(pilot, lambda _: ["bank.river"])
    start(api, sample, words=["bank.n"], order="random", judges=1)
    assert "has 3 judges for each instance, and earlier guidelines" in split_river(api).json()["summary"]
    assert set(sample.campaigns.filter(order="sent_back").values_list("judges", "guidelines")) == {(3, "Read twice.")}


def test_a_split_sends_the_sense_s_instances_back_and_offers_only_the_parts(api, sample):
    river = labelled(sample, "bank.river")
    assert set(split_river(api).json()["sent_back"]) == river
    assert set(find_instances(Corpus.objects.get(), source="none").values_list("id", flat=True)) == river
    assert set(Item.objects.filter(origin=Origin.SENT_BACK).values_list("instance", flat=True)) == river
    annotator = Annotator(member(sample, "annotator"))
    [item] = annotator.take(sample.campaigns.get(split=""))
    assert "retired" in annotator.say(item, "bank.river").json()["detail"]
    assert annotator.say(item, "bank.left").status_code == 201


def test_a_split_also_sends_back_what_only_a_judgement_gave_that_sense(api, sample):
    campaign = start(api, sample, name="Pilot", words=["bank.n"], order="random", budget=40)
    annotator, river = Annotator(member(sample, "annotator")), labelled(sample, "bank.river")
    judged = {Item.objects.get(pk=annotator.answer_next(campaign, "bank.river")).instance_id for _ in range(10)}
    assert judged - river
    assert set(split_river(api).json()["sent_back"]) == river | judged


def test_an_earlier_run_keeps_its_senses_scores_and_predictions(api, client, run, user):
    def seen():
        board = api.get(f"/api/v1/runs/{run.pk}/reports/leaderboard/?grain=coarse").json()
        return board, streamed(api.get(f"/api/v1/runs/{run.pk}/export/"))

    before, case = seen(), min(labelled(run.corpus, "bank.river"))
    split_river(api)
    api.post(route("bank.row", "merge"), {"into": "bank.reserve"})
    api.patch(route("bank.branch"), {"parent": "", "definition": "a new wording"})
    assert seen() == before
    assert "bank.river" in before[1]
    client.force_login(user)
    assert client.get(f"/instances/{case}/?run={run.pk}").status_code == 200
    later = streamed(api.get(f"/api/v1/runs/{train(Corpus.objects.get(), user).pk}/export/"))
    assert "bank.river" not in later
    assert "bank.row" not in later


def test_parents_make_the_coarse_grain(api, run, user):
    def coarse():
        query = "grain=coarse&revision=latest&gold=bank.row&outcome=wrong&min_dissenters=0"
        return api.get(f"/api/v1/runs/{run.pk}/disagreements/?{query}").json()["count"]

    assert coarse() > 0
    for name, parent in {"bank.river": "bank.money", "bank.reserve": "bank.finance", "bank.row": "bank.river"}.items():
        assert api.patch(route(name), {"parent": parent}).status_code == 200
    assert coarse() == 0


def test_a_new_sense_requeues_the_unassignables_only_if_asked(api, sample, user):
    case = find_instances(sample, word="bank.n", split="train").first()
    decide(user, case, ["U"])
    new = {"word": case.lexelt_id, "definition": "a tilt in a turn"}
    assert api.post("/api/v1/senses/", new | {"id": "bank.tilt"}).json()["sent_back"] == []
    requeued = api.post("/api/v1/senses/", new | {"id": "bank.shot", "requeue": True}).json()["sent_back"]
    assert set(requeued) == (labelled(sample, "U") & set(case.lexelt.instances.values_list("id", flat=True)))
    assert decide(user, case, ["bank.shot"])


@pytest.mark.parametrize(
    ("action", "body", "cause"),
    [
        ("", {"parent": "bank.row"}, "ancestor"),
        ("", {"parent": "draw.pull"}, "is not a sense of bank.n"),
        ("merge", {"into": "bank.river"}, "another sense"),
        ("split", {"parts": [{"id": "one"}]}, "two or more"),
        ("split", {"parts": [{"id": "one"}, {"id": "one"}]}, "already has a sense"),
        ("split", {"parts": [{"id": "one"}, {"id": "bank.row"}]}, "already has a sense"),
        ("split", {"parts": [{"id": "one"}, {"id": "U"}]}, "cannot be a sense's id"),
    ],
)
def test_a_refused_change_leaves_nothing(api, sample, action, body, cause):
    api.patch(route("bank.row"), {"parent": "bank.river"})
    before = sample.revisions.count(), list(Sense.objects.values())
    refused = (api.post if action else api.patch)(route("bank.river", action), body, format="json")
    assert cause in refused.json()["detail"]
    assert (sample.revisions.count(), list(Sense.objects.values())) == before
