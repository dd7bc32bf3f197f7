"""Whatever takes a label away for a while gives it back as it was, with all that rested on it."""

import random
from importlib import import_module

import pytest
from django.apps import apps

from adjudication.campaigns.sending_back import send_back
from adjudication.editing import senses
from adjudication.editing.instances import correct_target, set_excluded
from adjudication.judging.decisions import decide, undo
from adjudication.models import Item
from corpora.gold.history import amend
from corpora.gold.revisions import add_revision, gold_of, sources_of
from corpora.models import Corpus, Instance, Sense
from tests.adjudication.editing.test_senses import labelled, route, split_river
from tests.campaign_support import outcome, start


def sense(name):
    return Sense.objects.get(name=f"bank.{name}")


def labels():
    """Every instance's senses, and how they were reached."""
    number, instances = Corpus.objects.get().revision, Instance.objects.all()
    gold, sources = gold_of(instances, number), sources_of(instances.values_list("id", flat=True), number)
    return {key: (sorted(each.name for each in gold.get(key, [])), source) for key, source in sources.items()}


def inventory():
    return list(Sense.objects.filter(origin="inventory").values("name", "parent", "retired", "merged"))


def waiting():
    return set(Item.objects.filter(origin="sent_back", state="open").values_list("instance", flat=True))


def agreed(api, sample, people, answers=("bank.row", "bank.row"), on="bank.river"):
    """An item whose judges gave those answers, for an instance that was imported with another sense."""
    campaign = start(api, sample, words=["bank.n"], split="train")
    campaign.items.exclude(pk=campaign.items.filter(instance__in=labelled(sample, on)).first().pk).delete()
    for person, answer in zip(people, answers, strict=False):
        item = person.answer_next(campaign, answer)
    return Item.objects.get(pk=item)


def take_away(api, how, **more):
    if how == "retire":
        return api.patch(route("bank.river"), {"retired": True, **more}).json()
    body = {"into": "bank.finance"} if how == "merge" else {"parts": [{"id": "left"}, {"id": "right"}]}
    return api.post(route("bank.river", how), body | more, format="json").json()


def bring_back(api, **more):
    return api.patch(route("bank.river"), {"retired": False, **more}).json()


@pytest.mark.parametrize("how", ["merge", "retire", "split"])
def test_a_change_says_first_what_it_touches_and_its_undoing_restores_every_label(api, sample, user, how):
    decide(user, Instance.objects.get(pk=min(labelled(sample, "bank.row"))), ["bank.river", "bank.finance"])
    before, listed, size = labels(), inventory(), len(labelled(sample, "bank.river"))
    assert take_away(api, how, preview=True)["labels"] == size > 1
    assert (labels(), inventory(), sample.revisions.count(), Item.objects.count()) == (before, listed, 2, 0)
    assert take_away(api, how)["labels"] == size
    assert bring_back(api, preview=True)["labels"] == size
    assert not labelled(sample, "bank.river")
    assert f"Labels restored: {size}" in bring_back(api)["summary"]
    assert (labels(), sample.campaigns.count()) == (before, 0)
    assert [each for each in inventory() if each["name"] not in ("left", "right")] == listed


@pytest.mark.parametrize("how", ["merge", "retire"])
def test_a_label_given_since_is_kept_and_counted(api, sample, user, how):
    river = labelled(sample, "bank.river")
    take_away(api, how)
    decision = decide(user, Instance.objects.get(pk=min(river)), ["bank.finance"])
    assert "their gold has changed since: 1." in bring_back(api)["summary"]
    assert labelled(sample, "bank.river") == river - {min(river)}
    if how == "merge":
        undo(user, decision)
        assert labelled(sample, "bank.river") == river


def test_editing_a_retired_sense_by_a_form_does_not_bring_it_back(api, sample):
    take_away(api, "retire")
    api.patch(route("bank.river"), {"definition": "a shore"}, format="multipart")
    assert (sense("river").definition, sense("river").retired) == ("a shore", True)


def test_a_merge_into_a_child_is_undone_with_the_child_s_parent(api, sample, user):
    senses.change(user, sense("row"), parent="bank.river")
    before = inventory()
    senses.merge(user, sense("river"), "bank.row")
    assert api.patch(route("bank.river"), {"parent": "bank.finance"}).status_code == 409
    bring_back(api)
    assert inventory() == before


@pytest.mark.parametrize("seed", range(12))
def test_any_run_of_changes_undone_in_any_order_leaves_the_gold_as_it_was(sample, user, seed):
    chance, banks = random.Random(seed), list(Instance.objects.filter(lexelt__name="bank.n"))
    decide(user, banks[0], ["bank.river", "bank.row"])
    decide(user, banks[1], ["NOT_THIS_WORD"])
    before, in_use, gone, excluded = labels(), ["river", "row", "finance", "branch", "reserve"], [], []

    def step(kinds):
        kind = chance.choice(kinds)
        if kind in ("merge", "retire") and len(in_use) > 1:
            gone.append(in_use.pop(chance.randrange(len(in_use))))
            if kind == "merge":
                senses.merge(user, sense(gone[-1]), f"bank.{chance.choice(in_use)}")
            else:
                senses.change(user, sense(gone[-1]), retired=True)
        elif kind == "bring back" and gone:
            in_use.append(gone.pop(chance.randrange(len(gone))))
            senses.change(user, sense(in_use[-1]), retired=False)
        elif kind == "exclude":
            excluded.append([each.pk for each in chance.sample(banks, 30)])
            set_excluded(user, sample, excluded[-1], True)
        elif kind == "return" and excluded:
            set_excluded(user, sample, excluded.pop(), False)

    for _ in range(10):
        step(["merge", "retire", "bring back", "exclude", "return"])
    while gone or excluded:
        step(["bring back", "return"])
    assert (labels(), waiting()) == (before, set())


@pytest.mark.parametrize("how", ["retire", "split"])
def test_an_instance_that_was_excluded_meanwhile_gets_its_second_look(api, sample, user, how):
    case = min(labelled(sample, "bank.river"))
    set_excluded(user, sample, [case], True)
    take_away(api, how)
    assert case not in waiting()
    back = api.post(f"/api/v1/corpora/{sample.pk}/exclude/", {"instances": [case], "excluded": False}, format="json")
    assert (back.json()["sent_back"], case in waiting(), case in labels()) == ([case], True, False)


def test_so_does_one_that_only_a_judgement_gave_the_sense(api, sample, people, user):
    item = agreed(api, sample, people, ["bank.river"], on="bank.row")
    set_excluded(user, sample, [item.instance_id], True)
    split_river(api)
    assert set_excluded(user, sample, [item.instance_id], False).sent_back == {item.instance_id}
    bring_back(api)
    assert (waiting(), outcome(item.pk)[0]) == (set(), "open")


def test_a_second_look_that_an_adjudicator_asked_for_outlasts_both(api, sample, user):
    case = min(labelled(sample, "bank.river"))
    send_back(user, sample, [case])
    for excluded in (True, False):
        set_excluded(user, sample, [case], excluded)
    take_away(api, "retire")
    bring_back(api)
    assert waiting() == {case}


def decide_and_undo(user, corpus, case):
    undo(user, decide(user, case, ["U"]))


def exclude_and_return(user, corpus, case):
    set_excluded(user, corpus, [case.pk], True)
    set_excluded(user, corpus, [case.pk], False)


def move_the_target(user, corpus, case):
    correct_target(user, case, 0, 2)


def retire_and_bring_back(user, corpus, case):
    senses.change(user, sense("row"), retired=True)
    senses.change(user, sense("row"), retired=False)


def merge_and_undo(user, corpus, case):
    senses.merge(user, sense("row"), "bank.finance")
    senses.change(user, sense("row"), retired=False)


@pytest.mark.parametrize(
    "detour", [decide_and_undo, exclude_and_return, move_the_target, retire_and_bring_back, merge_and_undo]
)
def test_agreed_gold_rests_on_its_judgements_after_any_detour(api, sample, people, user, detour):
    item = agreed(api, sample, people)
    detour(user, sample, item.instance)
    assert (outcome(item.pk)[0], labels()[item.instance_id]) == ("agreed", (["bank.row"], "agreed"))
    people[1].say(item.pk, "bank.finance")
    assert (outcome(item.pk)[0], labels()[item.instance_id]) == ("conflict", (["bank.river"], "import"))
    people[0].say(item.pk, "bank.finance")
    assert outcome(item.pk) == ("agreed", "agreed", ["bank.finance"])


@pytest.mark.parametrize("excluded", [True, False])
def test_an_answer_that_changed_during_the_detour_counts_at_its_end(api, sample, people, user, excluded):
    item = agreed(api, sample, people)
    if excluded:
        set_excluded(user, sample, [item.instance_id], True)
        people[1].say(item.pk, "bank.finance")
        set_excluded(user, sample, [item.instance_id], False)
    else:
        decision = decide(user, item.instance, ["U"])
        people[1].say(item.pk, "bank.finance")
        undo(user, decision)
    assert outcome(item.pk) == ("conflict", "undo", ["bank.river"])


def test_an_agreement_that_only_a_merge_made_ends_with_it(api, sample, people):
    item = agreed(api, sample, people, ["bank.river", "bank.finance"], on="bank.row")
    take_away(api, "merge")
    assert outcome(item.pk) == ("agreed", "agreed", ["bank.finance"])
    assert "a judge chose this sense: 1." in bring_back(api)["summary"]
    assert outcome(item.pk) == ("conflict", "undo", ["bank.row"])


def test_gold_that_is_taken_back_never_leaves_a_retired_sense(api, sample, people):
    item = agreed(api, sample, people)
    take_away(api, "retire")
    people[1].say(item.pk, "bank.finance")
    assert outcome(item.pk) == ("conflict", "undo", [])


def test_an_answer_in_a_second_look_that_is_called_off_stays_on_record(api, sample, people):
    before = labels()
    take_away(api, "retire")
    look = sample.campaigns.get(split="")
    item, [held] = people[0].answer_next(look, "bank.row"), people[0].take(look)
    bring_back(api)
    assert people[0].say(held, "bank.row").json()["status"] == "late"
    assert (labels(), people[1].take(look), Item.objects.get(pk=item).judgements.count()) == (before, [], 1)


def test_stored_items_find_their_revision_and_their_second_look(api, sample, people, user):
    item = agreed(api, sample, people)
    decide_and_undo(user, sample, item.instance)
    Item.objects.update(revision=None)
    senses.change(user, sense("row"), retired=True)
    before = list(Item.objects.values("wrote", "sent_to"))
    Item.objects.update(wrote=None, sent_to=None)
    import_module("adjudication.migrations.0003_fill_item_history").fill_history(apps, None)
    assert list(Item.objects.values("wrote", "sent_to")) == before
    assert Item.objects.filter(wrote__isnull=False, sent_to__isnull=False).get() == item


def test_a_stored_merge_that_a_new_parent_ended_keeps_its_labels(api, sample, user):
    case = Instance.objects.get(pk=min(labelled(sample, "bank.river")))
    take_away(api, "merge")
    amend(add_revision(sample.pk, {}, "senses", user), [(sense("river"), {"parent": "", "merged": False})])
    before = labels()
    exclude_and_return(user, sample, case)
    assert labels() == before


def test_a_stored_sense_that_came_back_without_its_labels_can_still_get_them(api, sample, user):
    before = labels()
    take_away(api, "merge")
    amend(add_revision(sample.pk, {}, "senses", user), [(sense("river"), {"retired": False, "merged": False})])
    take_away(api, "merge")
    bring_back(api)
    assert labels() == before
