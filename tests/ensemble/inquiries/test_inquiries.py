import json
import threading
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from adjudication.agreement.catalogue import agreement_tables
from adjudication.campaigns import managing
from adjudication.campaigns.retraining import retrain
from adjudication.judging import judgements, leases
from benchmarks.stand_in import completion, error
from corpora.models import Instance, Sense
from ensemble.inquiries.endpoints import set_permission
from ensemble.inquiries.launching import launch_inquiry
from ensemble.inquiries.terms import Terms
from ensemble.language_models.prompts import marked
from ensemble.models import Inquiry, KeptReply, Run
from ensemble.predictions.blocks import folds_by_instance
from ensemble.predictions.results import Results
from ensemble.reports.catalogue import REPORTS
from ensemble.runs.deleting import delete_run
from jobs.lifecycle import retry
from jobs.models import Job
from jobs.runner import claim, perform
from tests.model_support import allowed_endpoint, ask, knowing_the_gold
from tests.support import corpus_of, do_jobs, instance, lexelt, member, train


def report(api, run, name="model", **query):
    response = api.get(f"/api/v1/runs/{run.pk}/reports/{name}/", query)
    assert response.status_code == 200, response.text
    return {table["key"]: table["rows"] for table in response.json()["tables"]}


def test_a_good_model_is_asked_where_the_run_is_least_sure_and_lifts_the_consensus(api, run, server, endpoint):
    server.reply = knowing_the_gold(run.corpus, "It fits.")
    terms = {"run": run.pk, "endpoint": endpoint.pk, "sample": 40, "reason": True}
    estimate = api.post("/api/v1/inquiries/estimate/", terms, format="json").json()
    assert not server.received
    started = api.post("/api/v1/inquiries/", terms, format="json").json()
    assert api.post("/api/v1/inquiries/", terms, format="json").json()["id"] == started["id"]  # a double click
    do_jobs()
    done = api.get(f"/api/v1/inquiries/{started['id']}/").json()
    assert (done["job"]["state"], done["job"]["error"]) == ("finished", "")
    assert done["requests"] == estimate["requests"] == len(server.received) == estimate["routed"] + 40
    assert (done["input_tokens"], done["outcomes"]) == (100 * done["requests"], {"answered": done["requests"]})

    new = Run.objects.get(pk=done["run"])
    results, before = Results(new), Results(run)
    test, asked = results.in_split("test"), results.answered(results.system("language_model"))
    was = before.column(before.consensus)
    assert (asked & test).sum() == round(0.4 * test.sum())
    assert was.confidence[asked & test].max() <= was.confidence[~asked & test].min()
    assert np.array_equal(results.column(results.system("ensemble")).best, was.best)
    assert results.column(results.consensus).confidence[~asked] == pytest.approx(was.confidence[~asked], abs=2e-6)
    assert new.scores["test"] > run.scores["test"]

    curve = report(api, new)["share"]
    assert [curve[0][2], curve[-1][2]] == pytest.approx([100 * run.scores["test"], 100 * new.scores["test"]])
    assert curve[-1][1] == pytest.approx(40, abs=1)
    case = int(results.rows.instances[asked & test][0])
    answers = api.get(f"/api/v1/runs/{new.pk}/instances/{case}/").text
    assert "It fits." in answers


def test_it_is_a_system_like_any_other(api, client, user, run, server, endpoint):
    server.reply = knowing_the_gold(run.corpus)
    campaign = managing.start(run.corpus, user, name="Pilot", budget=3, judges=1, run=run.pk)
    new = ask(run, endpoint, split="all", share=1).run
    for name, key in (("leaderboard", "leaderboard"), ("agreement", "agreement"), ("confidence", "calibration")):
        assert "tiny" in [row[0] for row in report(api, new, name)[key]]
    for path in ("queue/", "suspects/", "suspects/?split=test", "export/?system=language_model"):
        assert api.get(f"/api/v1/runs/{new.pk}/{path}").status_code == 200, path
    client.force_login(user)
    for page in ("", "details/", "export/", "instances/", *(f"reports/{name}/" for name in REPORTS)):
        assert client.get(f"/runs/{new.pk}/{page}").status_code == 200, page
    systems = [new.systems.get(name=name).pk for name in ("language_model", "ensemble")]
    combined = api.post("/api/v1/runs/combine/", {"corpus": run.corpus_id, "systems": systems, "combiner": "em"})
    do_jobs()
    assert Run.objects.get(pk=combined.json()["id"]).scores["test"] > run.scores["test"]

    campaign.refresh_from_db()
    annotator = member(run.corpus, "annotator")
    for lease in leases.take(campaign, annotator, 3):
        judgements.judge(campaign, annotator, lease.item_id, ["U"])
    tables = {table.key: table for table in agreement_tables(campaign)}
    assert {"tiny", annotator.username} <= {row[0].value for row in tables["matrix"].rows}
    assert [row[0].value for row in tables["annotators"].rows] == [annotator.username]
    assert retrain(campaign, user).config == run.config
    campaign.run = None  # as for judgements that were imported
    [matrix] = [table for table in agreement_tables(campaign) if table.key == "matrix"]
    assert {row[0].value for row in matrix.rows} == {f"tiny (run {new.pk})", annotator.username}


def test_with_no_labels_it_is_weighed_all_the_same_and_feeds_the_queue(api, user, server):
    uses = [instance(f"u{n}", context=f"{cue} {n} <head>bank</head>") for n, cue in enumerate(["loans", "the"] * 5)]
    senses = "lemma,pos,sense,definition\nbank,n,money,a firm that gives loans\nbank,n,river,land by water\n"
    corpus = corpus_of(user, unlabelled=lexelt("bank.n", *uses), inventory=senses)
    server.reply = lambda _: completion("2")
    new = ask(train(corpus, user), allowed_endpoint(corpus, server)).run
    assert "It answered 4 and abstained on 0. Its weight, estimated without labels" in new.analysis["summary"]
    assert dict(report(api, new)["outcomes"])["Answered"] == 4
    assert api.get(f"/api/v1/runs/{new.pk}/queue/").json()["count"] == 10


def test_a_retrain_or_a_larger_share_pays_for_nothing_twice(run, user, server, endpoint):
    trial = ask(run, endpoint, trial=True, sample=20)
    first = ask(run, endpoint, sample=20)
    assert (trial.requests, first.questions.filter(reused=True).count()) == (10, 10)
    delete_run(first.run)
    do_jobs()
    again = ask(train(run.corpus, user), endpoint, sample=20)
    assert (again.requests, again.run.job.state) == (0, "finished")
    ask(run, endpoint, sample=20, share=0.6)
    prompts = [request.prompt for request in server.received]
    assert len(prompts) == len(set(prompts)) > first.requests + 10


def test_a_cut_reply_is_asked_for_again_only_with_more_room(run, server, endpoint):
    server.reply = lambda _: completion("1", finish="length")
    assert [ask(run, endpoint, trial=True, reply_tokens=room).requests for room in (5, 5, 50)] == [10, 0, 10]


def test_abstentions_are_counted_and_change_no_answer(api, run, server, endpoint):
    replies = [completion("99"), completion("1", finish="length"), completion("No."), error(400, "content_filter")]
    server.reply = lambda request: replies[server.received.index(request) % 4]
    inquiry = ask(run, endpoint, share=0.1, sample=0)
    counts = dict(report(api, inquiry.run)["outcomes"])
    assert (counts["Answered"], sum(counts.values())) == (0, inquiry.requests)
    assert all(counts[cause] for cause in ("Refused", "Cut short", "Named no single sense"))
    assert inquiry.run.scores == run.scores


def test_a_cap_stops_the_job_and_the_run_says_so(api, run, server, endpoint):
    inquiry = ask(run, endpoint, max_requests=12)
    assert (len(server.received), inquiry.capped, inquiry.job.state) == (12, True, "finished")
    assert "The cap stopped it" in inquiry.run.analysis["summary"]
    assert dict(report(api, inquiry.run)["usage"])["Requests"] == 12
    assert set(inquiry.questions.exclude(outcome="").values_list("in_sample", flat=True)) == {True, False}


def test_a_job_that_stopped_goes_on_from_where_it_was(run, server, endpoint):
    server.reply = lambda _: completion("1") if len(server.received) < 9 else error(401, "Revoked.")
    inquiry = ask(run, endpoint, sample=0)
    assert (inquiry.job.state, "refused the key" in inquiry.job.error) == ("failed", True)
    kept, server.received, server.reply = KeptReply.objects.count(), [], lambda _: completion("1")
    retry(inquiry.job)
    do_jobs()
    assert Job.objects.get(pk=inquiry.job_id).finished
    assert 0 < len(server.received) == inquiry.questions.count() - kept < inquiry.questions.count()


def test_no_text_goes_to_an_endpoint_that_is_not_allowed(api, run, server, endpoint):
    terms = {"run": run.pk, "endpoint": endpoint.pk}
    waiting = api.post("/api/v1/inquiries/", terms).json()
    set_permission(None, run.corpus, endpoint, allowed=False)
    do_jobs()
    assert "no longer allowed" in Inquiry.objects.get(pk=waiting["id"]).job.error
    for trial in (True, False):
        assert "No manager has allowed" in api.post("/api/v1/inquiries/", terms | {"trial": trial}).text
    with pytest.raises(CommandError, match="add --allow"):
        call_command("ask", run.corpus.name, "local")
    assert not server.received


def test_examples_come_from_the_other_training_folds_alone(run, server, endpoint):
    inquiry = ask(run, endpoint, trial=True, examples=20)
    fold_of = {}
    for stored in run.words.values_list("instances", "folds"):
        fold_of |= folds_by_instance(*stored)
    keys = {marked(each.context, 120): each.pk for each in Instance.objects.all()}
    for question in inquiry.questions.all():
        shown = [
            json.loads(line.split(" has sense")[0]) for line in question.prompt.split("\n") if " has sense" in line
        ]
        assert len(shown) == 20
        assert fold_of[question.instance_id] not in {fold_of[keys[text]] for text in shown}


def test_a_sense_that_only_the_test_key_has_is_not_offered(user, server):
    labelled = [instance(f"t{n}", "ab"[n % 2], context=f"cue{n} <head>word</head>") for n in range(10)]
    files = {"train": lexelt("word.n", *labelled), "test": lexelt("word.n", instance("x", "secret"))}
    corpus = corpus_of(user, **files)
    ask(train(corpus, user, members=["naive_bayes"]), allowed_endpoint(corpus, server), examples=5)
    assert {tuple(request.senses) for request in server.received} == {("a", "b")}


def test_jobs_at_one_endpoint_share_its_limit(run, server, endpoint):
    other = launch_inquiry(run, None, endpoint, Terms(), trial=True)
    perform(claim(other.job_id))
    claim(other.job_id)  # as if another worker were asking
    server.reply = lambda _: threading.Event().wait(0.05) or completion("1")
    ours = launch_inquiry(run, None, endpoint, Terms(sample=5), trial=True)
    for _ in range(2):
        perform(claim(ours.job_id))
    assert (len(server.received), server.most_in_flight) == (10, 2)


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"share": 40}, "as in 0.4"),
        ({"prompt": "Which sense? {senses}"}, "needs {passage}"),
        ({"examples": 21}, "from 0 to 20"),
        ({"split": "unlabelled", "sampel": 3}, "no field “sampel”"),
    ],
)
def test_bad_terms_are_refused_with_the_cause(api, run, endpoint, terms, cause):
    response = api.post("/api/v1/inquiries/", {"run": run.pk, "endpoint": endpoint.pk} | terms, format="json")
    assert (response.status_code, cause in response.json()["detail"]) == (400, True)
    assert not Inquiry.objects.exists()


def test_the_pages_estimate_try_and_ask(client, user, run, server, endpoint):
    client.force_login(user)
    server.reply = lambda _: completion("1\n<script>")
    path = f"/runs/{run.pk}/ask/"
    form = client.get(path).context["form"]
    given = {name: value for name, value in form.initial.items() if value} | {"endpoint": endpoint.pk, "examples": 0}
    given["prompt"] = "Be brief.\r\n" + given["prompt"].replace("\n", "\r\n")
    assert "requests" in client.post(path, given, headers={"HX-Request": "true"}).text
    trial = client.post(path, given | {"trial": ""}).url
    do_jobs()
    page = client.get(trial).text
    assert ("It answered 10 of 10." in page, "&lt;script&gt;" in page, "<script>" in page) == (True, True, False)
    assert server.received[0].prompt.startswith("Be brief.\nDecide")
    assert "Be brief." in client.get(path).text
    assert client.post(path, given).url == f"/runs/{Inquiry.objects.first().run_id}/"


def test_the_estimate_warns_where_the_model_would_see_only_ids(api, run, endpoint):
    def warning(**terms):
        given = {"run": run.pk, "endpoint": endpoint.pk, **terms}
        return api.post("/api/v1/inquiries/estimate/", given).json()["warning"]

    Sense.objects.update(definition="Something")
    assert not warning()
    Sense.objects.update(definition="", examples=[])
    assert "only their ids" in warning()
    assert not warning(examples=2)


def test_a_run_goes_with_its_trials_and_a_corpus_with_its_replies(api, run, endpoint):
    ask(run, endpoint, trial=True)
    inquiry = ask(run, endpoint, share=0.05, sample=0)
    assert api.delete(f"/api/v1/runs/{run.pk}/").status_code == 409
    endpoint.delete()
    assert report(api, inquiry.run)["usage"]
    for doomed in (inquiry.run, run):
        assert api.delete(f"/api/v1/runs/{doomed.pk}/").status_code == 204
    do_jobs()
    assert not Job.objects.filter(kind__in=["trial", "inquiry"]).exists()
    assert api.delete(f"/api/v1/corpora/{run.corpus_id}/").status_code == 204
    do_jobs()
    assert not KeptReply.objects.exists()


def test_the_command_estimates_from_a_prompt_file(run, endpoint, tmp_path):
    (tmp_path / "prompt.txt").write_text("\ufeffMine:\r\n{senses}\r\n{passage}\r\n")
    printed = StringIO()
    call_command("ask", run.corpus.name, "local", "--estimate", "--prompt", tmp_path / "prompt.txt", stdout=printed)
    assert printed.getvalue().startswith("Mine:\n1. (")
    assert "requests and" in printed.getvalue()
