"""A run whose corpus gains test data or a key afterwards."""

from importlib import import_module

import pytest
from django.apps import apps

from adjudication.editing.instances import set_excluded
from adjudication.judging.decisions import decide
from corpora.models import Corpus, Instance
from ensemble.models import Run
from ensemble.runs.combining import launch_combination
from ensemble.runs.deleting import delete_run
from jobs.models import Job
from tests.ensemble.reports.test_reports import behind, cells, tables
from tests.support import SAMPLE, api_as, corpus_of, do_jobs, instance, lexelt, member, streamed, train, upload
from wsdweb.server import database

TRAIN, TEST, KEY = ((SAMPLE / name).read_text() for name in ("train.xml", "test.xml", "test.key"))
MORE = {"more-test.xml": lexelt("bank.n", instance("late.1", "bank.row", context="A <head>bank</head> of lights."))}
MEMBERS = ["naive_bayes", "cosine"]


def trained(corpus, user):
    corpus.refresh_from_db()
    return train(corpus, user, members=MEMBERS)


def detail(api, run):
    return api.get(f"/api/v1/runs/{run.pk}/").json()


def scored(api, run, system="consensus", **query):
    """The test set's correct answers and total, or None if it has no score."""
    rows = api.get(f"/api/v1/runs/{run.pk}/scores/", {"split": "test", "system": system, **query}).json()
    return (rows[0]["correct"], rows[0]["total"]) if rows else None


def page(client, user, path):
    client.force_login(user)
    response = client.get(path)
    assert response.status_code == 200
    return response.text


@pytest.fixture
def early(api, user):
    """A run that was trained before its corpus had any test data."""
    run = trained(corpus_of(user, train=TRAIN), user)
    upload(api, {"test.xml": TEST, "test.key": KEY}, run.corpus)
    run.corpus.refresh_from_db()
    return run


@pytest.fixture
def unkeyed(user):
    return trained(corpus_of(user, train=TRAIN, test=TEST), user)


@pytest.mark.parametrize("revision", ["", "imported", "latest"])
def test_a_run_is_not_scored_on_test_data_that_it_predates(api, early, revision):
    assert scored(api, early, revision=revision) is None
    refusal = api.get(f"/api/v1/runs/{early.pk}/reports/leaderboard/", {"split": "test", "revision": revision})
    assert "predates 80 of the test instances" in refusal.json()["detail"]
    assert (detail(api, early)["predates"], [*detail(api, early)["scores"]]) == ({"test": 80}, ["train"])


@pytest.mark.parametrize("format", ["key", "csv", "jsonl"])
def test_an_export_of_what_a_run_predates_is_refused(api, early, format):
    refusal = api.get(f"/api/v1/runs/{early.pk}/export/", {"format": format})
    assert refusal.status_code == 409
    assert "predates 80 test instances" in refusal.json()["detail"]


def test_a_key_that_would_lack_instances_must_be_asked_for_and_the_lists_mark_its_run(api, client, user, sample):
    old = trained(sample, user)
    upload(api, MORE, sample)
    new = trained(sample, user)
    path = f"/api/v1/runs/{old.pk}/export/"
    refusal = api.get(path)
    assert (refusal.status_code, "predates 1 of the test instances" in refusal.json()["detail"]) == (409, True)
    assert len(streamed(api.get(path, {"partial": "true"})).splitlines()) == 80
    assert len(streamed(api.get(path, {"split": "train"})).splitlines()) == 240
    assert len(streamed(api.get(f"/api/v1/runs/{new.pk}/export/")).splitlines()) == 81
    assert "Have the run answer them" in page(client, user, f"/runs/{old.pk}/export/?download=1")
    assert len(streamed(client.get(f"/runs/{old.pk}/export/?download=1&partial=true")).splitlines()) == 80
    assert [run["predates"] for run in api.get("/api/v1/runs/").json()["results"]] == [{}, {"test": 1}]
    assert page(client, user, f"/corpora/{sample.pk}/").count("predates 1 instance<") == 1


def test_once_it_has_answered_a_run_equals_one_trained_with_the_test_data(api, user, early):
    later = trained(early.corpus, user)
    assert "predates 80" in api.get(f"/api/v1/runs/{later.pk}/reports/compare/").json()["detail"]
    first, second = (api.post(f"/api/v1/runs/{early.pk}/answer/") for _ in range(2))
    assert (first.status_code, second.status_code, Job.objects.filter(kind="answering").count()) == (202, 202, 1)
    do_jobs()
    done = detail(api, early)
    assert (done["predates"], done["answering"]["state"], done["scores"]) == ({}, "finished", later.scores)
    ours, theirs = (streamed(api.get(f"/api/v1/runs/{run.pk}/export/")) for run in (early, later))
    assert ours == theirs
    assert {change for change, _ in cells(tables(api, later, "compare")["systems"], "Change").values()} == {0}
    assert api.post(f"/api/v1/runs/{early.pk}/answer/").status_code == 409
    early.refresh_from_db()
    delete_run(early)
    do_jobs()
    assert not Job.objects.filter(kind="answering").exists()


def test_every_page_of_the_run_says_so_and_a_manager_can_have_it_answer(client, user, early):
    for path in ("", "export/", "instances/", "reports/words/"):
        assert "predates 80 test instances" in page(client, user, f"/runs/{early.pk}/{path}")
    assert "Have it answer them" in page(client, user, f"/runs/{early.pk}/export/?download=1")
    late = Instance.objects.filter(split="test").first()
    assert "predates this instance" in page(client, user, f"/instances/{late.pk}/")
    viewer = member(early.corpus, "viewer")
    assert "Answer them" not in page(client, viewer, f"/runs/{early.pk}/")
    assert client.post(f"/runs/{early.pk}/answer/").status_code == 403
    assert api_as(viewer).post(f"/api/v1/runs/{early.pk}/answer/").status_code == 403
    assert "Answer them" in page(client, user, f"/runs/{early.pk}/")
    assert "Answering the new instances" in client.post(f"/runs/{early.pk}/answer/", follow=True).text
    do_jobs()
    shown = page(client, user, f"/runs/{early.pk}/")
    assert len(streamed(client.get(f"/runs/{early.pk}/export/?download=1")).splitlines()) == 80
    assert ("predates" in shown, "consensus, test set" in shown) == (False, True)


def test_the_commands_refuse_an_empty_export_and_answer_the_new_instances(installed):
    installed.run("import_corpus", "mine", "--train", SAMPLE / "train.xml")
    installed.run("train", "mine", "--preset", "paper", "--members", "cosine", "--workers", "1")
    installed.run("import_corpus", "mine", "--add", "--test", SAMPLE / "test.xml")
    refused = installed.run("export_predictions", "mine", check=False)
    assert (refused.returncode, refused.stdout, "predates 80 test instances" in refused.stderr) == (1, "", True)
    installed.run("answer_new", "mine")
    assert len(installed.run("export_predictions", "mine").stdout.splitlines()) == 80


def test_runs_are_compared_on_the_instances_that_both_could_answer(api, user, sample):
    first = trained(sample, user)
    before = scored(api, first)
    upload(api, MORE, sample)
    second = trained(sample, user)
    assert (scored(api, first, revision="latest"), scored(api, second)[1]) == (before, 81)
    for run, other in ((second, first), (first, second)):
        table = tables(api, run, "compare", run=other.pk, revision="latest")["systems"]
        assert {row[3] for row in table["rows"]} == {0}
        assert f"Run {first.pk} predates 1 of the test instances" in table["note"]
        for column in (f"Run {first.pk}", f"Run {second.pk}"):
            assert all(behind(api, link) == round(recall * 0.8) for recall, link in cells(table, column).values())
        assert all(behind(api, link) == 0 for _, link in cells(table, "Fixed").values())


def test_a_new_word_needs_retraining(api, client, user, sample):
    run = trained(sample, user)
    upload(api, {"test.xml": lexelt("crane.n", instance("c.1", "bird"))}, sample)
    assert scored(api, run)[1] == 80
    assert "no models" in api.post(f"/api/v1/runs/{run.pk}/answer/").json()["detail"]
    assert "Retrain on the latest gold" in page(client, user, f"/runs/{run.pk}/")
    assert scored(api, trained(sample, user))[1] == 81, "an abstention still counts against a run that was asked"


def test_an_instance_that_was_excluded_during_training_is_not_held_against_the_run(api, user, sample):
    chosen = [Instance.objects.filter(split="test").first().pk]
    set_excluded(user, sample, instances=chosen, excluded=True)
    run = trained(sample, user)
    set_excluded(user, sample, instances=chosen, excluded=False)
    assert (scored(api, run, revision="latest")[1], detail(api, run)["predates"]) == (79, {"test": 1})
    assert api.get(f"/api/v1/runs/{run.pk}/export/").status_code == 409


def test_an_answer_file_and_a_combination_are_scored_on_what_they_could_answer(api, user, sample):
    first = trained(sample, user)
    upload(api, {"perfect.txt": "".join(" ".join(line.split()[:3]) + "\n" for line in KEY.splitlines())}, sample)
    upload(api, MORE, sample)
    second = trained(sample, user)
    assert scored(api, second, "perfect") == (80, 80)
    assert "do not predate: perfect" in tables(api, second, "leaderboard")["leaderboard"]["note"]
    members = [*first.systems.filter(role="member").values_list("id", flat=True)]
    combination = launch_combination(sample, user, members, "vote")
    do_jobs()
    assert (scored(api, combination)[1], detail(api, combination)["predates"]) == (80, {"test": 1})


@pytest.mark.parametrize("decided", [False, True])
def test_a_key_added_after_training_brings_the_score(api, client, user, unkeyed, decided):
    expected = trained(corpus_of(user, "keyed", train=TRAIN, test=TEST, key=KEY), user)
    if decided:
        decide(user, Instance.objects.filter(lexelt__corpus=unkeyed.corpus, split="train").first(), ["U"])
    upload(api, {"test.key": KEY}, unkeyed.corpus)
    assert detail(api, unkeyed)["scores"] == expected.scores
    assert scored(api, unkeyed) == scored(api, unkeyed, revision="imported") == scored(api, expected)
    assert scored(api, unkeyed, revision="1") is None
    for revision in ("", "imported", "latest"):
        table = tables(api, unkeyed, "leaderboard", revision=revision)["leaderboard"]
        assert "Test set: 80 instances" in table["note"]
        is_later = decided and revision == "latest"
        assert ("(none of them relabelled since the import)" if is_later else "(as imported)") in table["note"]
        assert behind(api, cells(table, "Recall")["Cosine"][1]) == scored(api, expected, "cosine")[0]
        assert "callout warning" not in page(client, user, f"/runs/{unkeyed.pk}/?revision={revision}")
    entropies = (tables(api, run, "confidence")["calibration"]["rows"] for run in (unkeyed, expected))
    assert next(entropies) == next(entropies)


def test_adjudicating_a_later_key_changes_no_published_score(api, client, user, unkeyed):
    upload(api, {"test.key": KEY}, unkeyed.corpus)
    published = scored(api, unkeyed)
    right = api.get(f"/api/v1/runs/{unkeyed.pk}/predictions/?split=test&outcome=right").json()["results"][0]
    decide(user, Instance.objects.get(pk=right["instance"]), ["U"])
    assert (scored(api, unkeyed), scored(api, unkeyed, revision="latest")[0]) == (published, published[0] - 1)
    assert "1 test instance has other gold" in page(client, user, f"/runs/{unkeyed.pk}/?revision=latest")


def test_a_later_key_stays_hidden_where_test_scores_are(api, unkeyed):
    unkeyed.corpus.hide_test_scores = True
    unkeyed.corpus.save()
    upload(api, {"test.key": KEY}, unkeyed.corpus)
    assert (scored(api, unkeyed), [*detail(api, unkeyed)["scores"]]) == (None, ["train"])
    assert "test" in api.post(f"/api/v1/runs/{unkeyed.pk}/final/").json()["scores"]


def test_the_dashboard_misses_the_key_only_until_it_comes(api, client, user):
    done = upload(api, {"train.xml": TRAIN, "test.xml": TEST}, name="ours")
    assert "80 of the test instances have no gold sense" in " ".join(done["notes"])
    dashboard = f"/corpora/{done['corpus']}/"
    assert "test instances · 80 without gold" in page(client, user, dashboard)
    upload(api, {"test.key": KEY}, Corpus.objects.get())
    assert "without gold" not in page(client, user, dashboard)
    assert "no gold sense" not in page(client, user, dashboard)


def test_an_upgrade_gives_a_run_the_score_that_its_later_key_did_not_bring(api, unkeyed, monkeypatch):
    before = detail(api, unkeyed)["scores"]
    upload(api, {"test.key": KEY}, unkeyed.corpus)
    after = detail(api, unkeyed)["scores"]
    Run.objects.update(scores=before)  # as 0.1.0 left it
    monkeypatch.setattr(database, "_needs_migrating", lambda: True)
    monkeypatch.setattr(database, "call_command", lambda *arguments, **options: None)
    database.migrate()
    assert detail(api, unkeyed)["scores"] == after != before


def test_an_upgrade_drops_the_stored_note_on_a_missing_key(unkeyed):
    stale = "1,080 of the test instances have no gold sense, and will not be scored until they do."
    Corpus.objects.update(notes=["Another note.", stale])
    import_module("corpora.migrations.0007_passing_notes").drop_notes(apps, None)
    assert Corpus.objects.get().notes == ["Another note."]
