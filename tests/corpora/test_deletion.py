"""What is deleted, or not yet wholly imported, is seen by nobody, and a job leaves nothing of it."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.db import connection
from django.http import Http404
from django.utils import timezone

from adjudication.judging import leases
from adjudication.models import Campaign, Item
from corpora import deletion, files
from corpora.gold.revisions import lock
from corpora.importing.store import load_sample
from corpora.models import Corpus
from ensemble.runs.launching import launch
from jobs.kinds import Outage
from jobs.models import Job
from jobs.runner import claim, perform
from jobs.sweeper import sweep
from tests.campaign_support import Annotator, start
from tests.small_wordnet import write_wordnet
from tests.support import SAMPLE, api_as, do_jobs, member, streamed, upload
from tests.world import discarded, furnish, routes, text_of

LASTING = {"accounts", "auth", "contenttypes", "sessions", "ensemble.Endpoint", "ensemble.EndpointKey"}


def row_counts():
    """Of all that can belong to a corpus."""
    ours = [m for m in apps.get_models(include_auto_created=True) if not LASTING & {m._meta.app_label, m._meta.label}]
    counts = {model._meta.label: model._base_manager.count() for model in ours}
    deletions = Job.objects.filter(kind=deletion.KIND).count()
    counts["jobs.Job"] -= deletions
    counts["jobs.Unit"] -= deletions
    return {label: count for label, count in counts.items() if count}


def test_a_corpus_with_one_of_everything_vanishes_at_once_and_leaves_nothing(
    db, settings, tmp_path, django_capture_on_commit_callbacks
):
    settings.MEDIA_ROOT = tmp_path
    with discarded():
        world = furnish()
        administrator = world.client("administrator")
        api = api_as(world.users["administrator"])
        with django_capture_on_commit_callbacks(execute=True):
            api.delete(f"/api/v1/uploads/{world.keys['uploads']}/")
        api.patch(f"/api/v1/corpora/{world.keys['corpora']}/", {"name": "Doomed"})
        for corpus in Corpus.objects.all():
            assert api.delete(f"/api/v1/corpora/{corpus.pk}/").status_code == 204

        elsewhere = ("/accounts/", "/endpoints/", "/tokens/", "/reset/", "/setup/", "/static/")
        for route in routes():
            for path in world.paths(route):
                response = administrator.get(path)
                assert "Doomed" not in text_of(response), path
                if route.removeprefix("/api/v1").startswith(elsewhere):
                    continue
                if "{" in route:
                    assert response.status_code in (400, 404, 405, 410), path
                else:
                    assert '"results":[{' not in text_of(response), path

        do_jobs()
        assert (row_counts(), list(files.walk())) == ({}, [])


def test_its_name_is_free_its_jobs_stop_and_another_corpus_is_untouched(api, run, user, monkeypatch):
    before, exported = row_counts(), streamed(api.get(f"/api/v1/runs/{run.pk}/export/"))
    doomed = load_sample(user)
    in_hand = claim(launch(doomed, user, "paper").job_id)
    deletion.delete_corpus(doomed)
    assert Job.objects.get(pk=in_hand.job_id).state == "cancelled"
    assert api.patch(f"/api/v1/corpora/{run.corpus_id}/", {"name": doomed.name}).status_code == 200
    with pytest.raises(Http404, match="has been deleted"):
        lock(doomed.pk)

    monkeypatch.setattr(deletion, "_STEP_SECONDS", 0)
    job, steps = Job.objects.get(kind=deletion.KIND), 0
    while unit := claim(job.pk):
        perform(unit)
        steps += 1
    stored = list(files.walk())
    perform(in_hand)
    assert steps > 5
    assert (row_counts(), list(files.walk())) == (before, stored)
    assert streamed(api.get(f"/api/v1/runs/{run.pk}/export/")) == exported


@pytest.mark.parametrize("is_under_way", [False, True])
def test_someone_who_is_judging_in_it_is_told(api, sample, is_under_way, monkeypatch):
    campaign, person = start(api, sample, order="random"), Annotator(member(sample, "annotator"))
    [item] = person.take(campaign)

    def delete_meanwhile(*arguments, **options):
        deletion.delete_corpus(sample)
        do_jobs()
        Item.objects.get(pk=item)

    if is_under_way:
        monkeypatch.setattr(leases, "take", delete_meanwhile)
        refusals = [person.post(f"assignments/{campaign.pk}/next")]
    else:
        deletion.delete_corpus(sample)
        refusals = [person.post(f"assignments/{campaign.pk}/next"), person.say(item, "U")]
    for refusal in refusals:
        assert (refusal.status_code, "been deleted" in refusal.json()["detail"]) == (404, True), refusal.json()


def test_a_deletion_that_failed_is_tried_again(run, monkeypatch):
    def fail(folder):
        raise Outage("The storage is away.")

    deletion.delete_corpus(run.corpus)
    with monkeypatch.context() as patched:
        patched.setattr(files, "delete_folder", fail)
        do_jobs()
    assert list(files.walk())
    Job.objects.update(finished_at=timezone.now() - timedelta(hours=1))
    sweep({})
    do_jobs()
    assert not list(files.walk())


def test_a_run_leaves_its_corpus_at_once_and_its_rows_and_files_later(api, run):
    campaign = start(api, run.corpus, budget=3)
    assert api.delete(f"/api/v1/runs/{run.pk}/").status_code == 204
    assert [api.get(f"/api/v1/{listed}/").json()["count"] for listed in ("runs", "systems")] == [0, 0]
    assert (Campaign.objects.get().run, run.corpus.runs.count(), campaign.items.count()) == (None, 0, 3)
    do_jobs()
    assert {label for label in row_counts() if label.startswith(("ensemble", "jobs"))} == {"ensemble.CacheEntry"}
    assert not list(files.walk(run.folder))


def test_an_import_that_fails_late_leaves_neither_its_corpus_nor_its_wordnet(api, tmp_path, monkeypatch):
    wordnet = {f"dict/{path.name}": path.read_bytes() for path in write_wordnet(tmp_path / "dict").iterdir()}
    sent = {"train.xml": (SAMPLE / "train.xml").read_bytes(), **wordnet}
    taken = []

    def take_the_name(execute, sql, *rest):
        if "corpora_inventoryuse" in sql and not taken:
            taken.append(Corpus.objects.count())
            Corpus.objects.create(name="Mine")
        return execute(sql, *rest)

    with connection.execute_wrapper(take_the_name):
        done = upload(api, sent, name="Mine")
    assert (taken, done["corpus"]) == ([0], None)
    assert "already a corpus called “Mine”" in done["job"]["error"]
    api.delete(f"/api/v1/uploads/{done['id']}/")
    assert row_counts() == {"corpora.Corpus": 1}
