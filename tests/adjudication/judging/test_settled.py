from adjudication.answers import NOT_THIS_WORD
from adjudication.judging.decisions import decide, undo
from adjudication.judging.settled import ever_settled, used_by
from corpora.gold.changes import Changes, changes_since
from corpora.gold.revisions import add_revision, gold_of
from corpora.models import Instance
from ensemble.models import Run
from tests.campaign_support import start


def test_gold_from_agreement_is_a_decision_on_every_page(api, client, user, run, people):
    campaign = start(api, run.corpus, order="random", budget=2, judges=2)
    for person in people[:2]:
        person.finish(campaign)
    client.force_login(user)
    assert "2 decisions have been made since" in client.get(f"/runs/{run.pk}/").text
    listed = client.get(f"/corpora/{run.corpus_id}/gold/").text
    assert "<h2>2 decisions</h2>" in listed
    assert listed.count("<td>Agreed ") == 2
    run.corpus.refresh_from_db()
    Run.objects.update(revision=run.corpus.revision)
    assert "2 decisions that run" in client.get(f"/corpora/{run.corpus_id}/gold/?run={run.pk}").text


def test_a_run_uses_the_decisions_that_stood_outside_the_test_split(user, sample):
    one, two = Instance.objects.filter(split="train")[:2]
    first = decide(user, one, ["U"])
    undo(user, decide(user, one, ["P"]))
    decide(user, two, ["U"])
    last = decide(user, two, [NOT_THIS_WORD])
    decide(user, Instance.objects.filter(split="test").first(), ["U"])
    sample.refresh_from_db()
    assert len(ever_settled(sample)) == 5
    used = used_by(Run(corpus=sample, revision=sample.revision))
    assert list(used) == [(last.revision.number, two.pk), (first.revision.number, one.pk)]
    assert used_by(Run(corpus=sample, revision=1)).count() == 0


def test_changes_count_each_instance_once_and_none_that_was_undone(user, sample):
    twice, undone, another_word, cleared, repeated = Instance.objects.filter(split="train")[:5]
    decide(user, twice, ["U"])
    decide(user, twice, ["U", "P"])
    undo(user, decide(user, undone, ["U"]))
    decide(user, another_word, [NOT_THIS_WORD])
    decide(user, Instance.objects.filter(split="test").first(), ["U"])
    same = [sense.pk for sense in gold_of([repeated], 1)[repeated.pk]]
    last = add_revision(sample.pk, {cleared.pk: [], repeated.pk: same}, "instances", user)
    sample.refresh_from_db()
    assert changes_since(sample, 1) == Changes(decisions=2, others=1)
    assert changes_since(sample, last.number - 1) == Changes(others=1)
    assert changes_since(sample, last.number).total == 0


def test_only_a_revision_that_imports_made_is_called_as_imported(api, user, run):
    decide(user, Instance.objects.filter(split="train").first(), ["U"])

    def note(revision):
        return api.get(f"/api/v1/runs/{run.pk}/reports/leaderboard/?revision={revision}").text

    assert "gold revision 1 (as imported)" in note(1)
    assert "gold revision 2 (none of them relabelled since the import)" in note(2)
