"""What a judgement costs and waits for, and that its counters stay right whatever happens beside it."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from django.core.exceptions import ValidationError
from django.db import connection, connections, transaction
from django.test.utils import CaptureQueriesContext

from adjudication.campaigns import managing
from adjudication.judging import judgements, leases, setting_aside
from adjudication.models import Campaign, Item, Judgement
from corpora.gold import revisions
from tests.campaign_support import assert_counters_are_right, outcome, senses_of, start
from tests.support import member


def on_a_thread(pool, act, *arguments):
    """With a connection of its own."""

    def run():
        with closing(connections["default"]):
            return act(*arguments)

    return pool.submit(run)


def test_a_judgement_that_settles_nothing_reads_no_gold_and_takes_no_lock_on_the_corpus(api, sample, people):
    campaign, user = start(api, sample, budget=20), people[0].user
    [lease] = leases.take(campaign, user)
    sense = senses_of(lease.item_id)[0]
    with CaptureQueriesContext(connection) as made:
        judgements.judge(campaign, user, lease.item_id, [sense])
        leases.take(campaign, user)
    queries = [each["sql"] for each in made if "SAVEPOINT" not in each["sql"]]
    assert len(queries) <= 14
    assert not [sql for sql in queries if "corpora_corpus" in sql]


if connection.features.has_select_for_update_skip_locked:  # SQLite has one writer, for whom all wait

    @pytest.mark.django_db(transaction=True)
    def test_a_locked_item_is_passed_over_and_only_the_answer_that_makes_gold_waits_for_the_corpus(api, sample, people):
        campaign = start(api, sample, budget=2)
        first, second = campaign.items.values_list("id", flat=True)
        sense = senses_of(second)[0]

        def answer(person):
            [lease] = leases.take(campaign, person.user)
            return judgements.judge(campaign, person.user, lease.item_id, [sense]).item_id

        with ThreadPoolExecutor(1) as pool, transaction.atomic():
            revisions.lock(sample.pk)
            Item.objects.select_for_update().get(pk=first)
            assert on_a_thread(pool, answer, people[0]).result(30) == second
            settling = on_a_thread(pool, answer, people[1])
            with pytest.raises(TimeoutError):
                settling.result(0.5)
        assert (settling.result(), outcome(second)) == (second, ("agreed", "agreed", [sense]))


@pytest.mark.django_db(transaction=True)
def test_people_answer_skip_and_undo_while_a_manager_pauses_and_sets_them_aside(api, user, sample):
    key = start(api, sample, budget=25, judges=3).pk
    team = [member(sample, "annotator") for _ in range(6)]

    def work(person):
        campaign, chance = Campaign.objects.get(pk=key), random.Random(person.username)
        for _ in range(15):
            for lease in leases.take(campaign, person, 2)[:1]:
                with suppress(ValidationError):  # they have just been set aside
                    if chance.random() < 0.15:
                        leases.skip(campaign, person, lease.item_id)
                        continue
                    given = judgements.judge(campaign, person, lease.item_id, ["U"])
                    if chance.random() < 0.2:
                        judgements.undo(campaign, person, given.pk)

    def manage():
        campaign = Campaign.objects.get(pk=key)
        for person in team:
            setting_aside.set_aside(user, campaign, person.username)
            managing.move(campaign, "pause")
            managing.move(campaign, "resume")
            setting_aside.restore(user, campaign, person.username)

    with ThreadPoolExecutor(7) as pool:
        for each in [*(on_a_thread(pool, work, person) for person in team), on_a_thread(pool, manage)]:
            each.result()
    assert_counters_are_right()
    counts = Counter(Judgement.objects.filter(status="current").values_list("item", flat=True))
    assert counts
    for item in Item.objects.all():
        assert item.judgements_needed == 3 - counts[item.pk]
        assert (outcome(item.pk)[1] == "agreed") == (counts[item.pk] == 3)
