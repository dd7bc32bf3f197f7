import pytest
from django.core.exceptions import ValidationError

from adjudication.editing.instances import set_excluded
from adjudication.judging import decisions
from adjudication.judging.decisions import decide_in_bulk
from adjudication.judging.settled import used_by
from corpora.gold.history import amend
from corpora.gold.revisions import add_revision, gold_of
from corpora.models import Instance, Label
from tests.support import api_as, do_jobs, load_word, member, train


@pytest.fixture
def case(sample):
    return Instance.objects.filter(split="train").first()


def decide(api, instance, *senses, **more):
    return api.post("/api/v1/decisions/", {"instance": instance.pk, "senses": senses, **more}, format="json")


def undo(api, decision):
    return api.post(f"/api/v1/decisions/{decision.json()['id']}/undo/")


def shown(api, instance):
    return api.get(f"/api/v1/instances/{instance.pk}/").json()


def test_a_decision_and_its_undoing_only_add_to_the_history(api, case):
    imported, labels = shown(api, case)["gold"], list(Label.objects.order_by("id").values())
    decision = decide(api, case, "U", "P", reason="garbled")
    assert shown(api, case)["gold"] == ["U", "P"]
    assert undo(api, decision).json()["undone_by"] == 3
    history = shown(api, case)["history"]
    assert [(c["revision"]["source"], c["senses"]) for c in history] == [
        ("undo", imported),
        ("adjudicated", ["U", "P"]),
        ("import", imported),
    ]
    assert (history[1]["revision"]["author"], history[1]["revision"]["reason"]) == ("manager", "garbled")
    assert list(Label.objects.order_by("id").values())[: len(labels)] == labels


def test_decisions_are_undone_last_first_and_once(api, case):
    imported = shown(api, case)["gold"]
    first, second = decide(api, case, "U"), decide(api, case, "P")
    assert [undo(api, each).status_code for each in (first, second, second, first)] == [409, 200, 409, 200]
    assert shown(api, case)["gold"] == imported


@pytest.mark.parametrize("senses", [[], ["nonsense"], ["U", "nonsense"]])
def test_a_decision_needs_senses_of_the_word(api, sample, case, senses):
    assert decide(api, case, *senses).status_code == 400
    assert sample.revisions.count() == 1


def test_nobody_overwrites_a_change_unseen_and_a_repeated_request_counts_once(api, sample, case):
    other = api_as(member(sample, "adjudicator"))
    first = decide(api, case, "U", seen=1)
    assert decide(api, case, "U", seen=1).json() == first.json()
    refused = decide(other, case, "P", seen=1)
    assert (refused.status_code, refused.json()["detail"]) == (
        409,
        "manager has just made this instance U. Look again.",
    )
    assert undo(other, first).status_code == 403
    assert decide(other, case, "P", seen=2).status_code == 201


@pytest.mark.parametrize("asking", [{"replace": True}, {"seen": 2}])
@pytest.mark.parametrize("in_bulk", [False, True])
@pytest.mark.parametrize("sense", ["U", "NOT_THIS_WORD"])
def test_another_person_s_decision_is_overwritten_only_when_asked(api, sample, case, user, sense, in_bulk, asking):
    other = api_as(member(sample, "adjudicator"))
    if in_bulk:
        decide_in_bulk(user, sample, [case.pk], [sense], replace=True)
    else:
        decide(api, case, sense)
    refused = decide(other, case, "P")
    assert (refused.status_code, sample.revisions.count()) == (409, 2)
    assert "manager has decided" in refused.json()["detail"]
    assert decide(other, case, "P", seen=99).status_code == 400
    assert decide(other, case, "P", **asking).status_code == 201
    assert shown(api, case)["gold"] == ["P"]


def test_an_undone_decision_needs_no_asking(api, sample, case):
    undo(api, decide(api, case, "U"))
    assert decide(api_as(member(sample, "adjudicator")), case, "P").status_code == 201


def test_a_decision_on_an_excluded_instance_is_not_undone(api, sample, case, user):
    decision = decide(api, case, "NOT_THIS_WORD")
    set_excluded(user, sample, [case.pk], True)
    assert (undo(api, decision).status_code, shown(api, case)["gold"]) == (409, [])


def test_the_queue_has_the_likeliest_errors_first_and_drops_what_is_decided(api, run):
    def queue():
        return api.get(f"/api/v1/runs/{run.pk}/queue/", {"page_size": 1000}).json()["results"]

    before = queue()
    confidence, agreeing = ([case[name] for case in before] for name in ("confidence", "agreeing"))
    assert confidence == sorted(confidence)
    assert sum(agreeing[:20]) < 0.8 * sum(agreeing[-20:])
    assert {case["split"] for case in before} == {"train"}
    decision = decide(api, Instance.objects.get(pk=before[0]["instance"]), "U")
    assert queue() == before[1:]
    undo(api, decision)
    assert queue() == before


def test_retraining_learns_from_decisions_unless_told_to_use_the_import(api, run, case, user):
    decide(api, case, "P")
    undo(api, decide(api, Instance.objects.filter(split="train").last(), "P"))
    key = api.post(f"/api/v1/runs/{run.pk}/retrain/").json()["id"]
    do_jobs()
    again, official = run.corpus.runs.get(pk=key), train(run.corpus, user, revision="imported")
    assert (again.config, again.revision) == (run.config, 4)
    assert [instance for _, instance in used_by(again)] == [case.pk]
    assert load_word(again, case.lexelt_id)[0].gold[0] == ("P",)
    assert load_word(official, case.lexelt_id)[0].gold == load_word(run, case.lexelt_id)[0].gold
    assert (official.scores, used_by(official).count()) == (run.scores, 0)


def test_a_retired_sense_and_an_excluded_instance_take_no_decision(api, case):
    retired = case.lexelt.senses.first()
    case.lexelt.senses.filter(pk=retired.pk).update(retired=True)
    assert "has been retired" in decide(api, case, retired.name).json()["detail"]
    Instance.objects.filter(pk=case.pk).update(excluded=True)
    assert "is excluded" in decide(api, case, "U").json()["detail"]


def test_a_bulk_label_is_one_revision_and_its_undoing_spares_later_changes(api, sample, case, user):
    lines = list(case.lexelt.instances.filter(split="train")[:5])
    imported = gold_of(lines, 1)
    made = decide_in_bulk(user, sample, [line.pk for line in lines], ["P"], seen=1, replace=True).decisions
    assert {(each.revision.number, each.revision.source) for each in made} == {(2, "bulk")}
    assert [each["senses"] for each in api.get("/api/v1/decisions/").json()["results"]] == [["P"]] * 5
    decide(api, lines[0], "U")
    assert decisions.undo(user, made[0]) == 4
    assert gold_of(lines, 4) == imported | {lines[0].pk: [case.lexelt.senses.get(name="U")]}


def test_a_bulk_label_is_for_one_word_and_overwrites_nothing_unseen(api, sample, case, user):
    with pytest.raises(ValidationError, match="one word"):
        decide_in_bulk(user, sample, [case.pk, Instance.objects.last().pk], ["U"])
    decide(api, case, "P")
    with pytest.raises(ValidationError, match="changed since you looked"):
        decide_in_bulk(user, sample, [case.pk], ["U"], seen=1, replace=True)


def test_the_queue_never_offers_a_test_split_that_was_set_aside(api, run, case, user):
    def offered():
        found = api.get(f"/api/v1/runs/{run.pk}/queue/", {"split": "test", "page_size": 1000}).json()["results"]
        return {each["instance"] for each in found}

    imported = offered()
    amend(add_revision(run.corpus_id, {}, "instances", user), [(case, {"split": "test"})])
    assert offered() == imported != set()
