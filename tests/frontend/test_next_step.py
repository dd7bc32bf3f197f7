"""The dashboard's next step, on real corpora in each state and for each role."""

import pytest

from adjudication.judging.decisions import decide
from adjudication.judging.queue import waiting
from adjudication.releases.publishing import publish
from corpora.access import role_in
from corpora.models import Corpus, Instance
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import Results
from ensemble.runs.launching import launch
from frontend.leading.standing import standing_of
from frontend.leading.steps import next_step
from frontend.leading.waiting_time import roughly
from jobs.models import Job
from tests.campaign_support import Annotator, start
from tests.support import SAMPLE, corpus_of, do_jobs, instance, lexelt, member, train, upload

USES = "lexelt,context\n" + "".join(
    f"{word}.n,the [[{word}]] number {n}\n" for word in ("bank", "bat") for n in range(4)
)


@pytest.fixture
def step(client):
    """A person's step, which their dashboard must show, and which must lead to a page that they may open."""

    def of(corpus, user):
        corpus = Corpus.objects.get(pk=corpus.pk)
        found = next_step(standing_of(corpus, user), role_in(user, corpus))
        client.force_login(user)
        shown = client.get(f"/corpora/{corpus.pk}/").text
        assert f">{found.action}</" in shown
        assert shown.count('primary"') == 1 + shown.count('<noscript><button class="primary"')
        assert found.name == "retrain" or client.get(found.url).status_code == 200
        return found

    return of


def imported(api, files, **roles):
    return Corpus.objects.get(pk=upload(api, files, name="Mine", language="en", roles=roles)["corpus"])


def disputed_in(run):
    run.corpus.refresh_from_db()
    results = Results(run)
    rows = waiting(results, Filters(min_dissenters=1), "likeliest_error")
    return list(Instance.objects.filter(pk__in=results.rows.instances[rows].tolist()))


def test_text_needs_senses_then_labels_or_definitions(api, user, step):
    corpus = imported(api, {"uses": USES}, uses="unlabelled")
    adjudicator, viewer = member(corpus, "adjudicator"), member(corpus, "viewer")
    assert (step(corpus, user).state, step(corpus, adjudicator).action) == ("No word has senses yet", "Add senses")
    assert step(corpus, viewer).advice == "The next step is for an adjudicator."

    upload(api, {"senses.csv": "lexelt,sense\nbank.n,river\nbank.n,money\n"}, corpus, roles={"senses.csv": "inventory"})
    assert step(corpus, user).state == "1 of its 2 words has no senses yet"
    upload(api, {"senses.csv": "lexelt,sense\nbat.n,club\nbat.n,animal\n"}, corpus, roles={"senses.csv": "inventory"})
    assert step(corpus, user).action == "Start a campaign"
    assert step(corpus, adjudicator).advice == "The next step is for a manager."

    corpus.lexelts.first().senses.update(definition="of some kind")
    assert "learns from the definitions" in step(corpus, user).advice
    train(corpus, user)  # only Lesk and the first sense answer, and they have no vote
    assert step(corpus, user).action == "Start a campaign"


def test_a_test_set_needs_files_and_uploaded_systems_are_compared(api, user, step):
    key = (SAMPLE / "test.key").read_text()
    corpus = imported(api, {"test": (SAMPLE / "test.xml").read_text(), "key": key}, test="test", key="key")
    assert step(corpus, user).action == "Add files"
    upload(api, {"one": key, "two": key}, corpus, roles={"one": "answers", "two": "answers"})
    assert step(corpus, user).action == step(corpus, member(corpus, "viewer")).action == "Compare the systems"
    Job.objects.filter(pk__in=corpus.runs.values("job")).delete()
    assert step(corpus, user).action == "Combine the systems"


def test_a_run_that_is_under_way_is_followed_and_one_that_failed_is_explained(sample, user, step):
    viewer = member(sample, "viewer")
    assert (step(sample, user).action, step(sample, viewer).action) == ("Train", "Read the instances")
    run = launch(sample, user, "paper")
    assert step(sample, user).state == step(sample, viewer).state == f"Run {run.pk} is waiting to start"
    Job.objects.update(state="failed")
    assert (step(sample, user).action, step(sample, viewer).state) == ("See why", f"Run {run.pk} failed")
    Job.objects.update(state="cancelled")
    assert step(sample, user).action == "Train"


def test_review_leads_to_retraining(run, user, step, client):
    corpus, cases = run.corpus, disputed_in(run)
    adjudicator = member(corpus, "adjudicator")
    assert step(corpus, user).action == f"Review the {len(cases)} disputed instances"
    assert step(corpus, member(corpus, "viewer")).action == "See the results"
    for case in cases[:19]:
        decide(user, case, ["P"])
    assert step(corpus, user).action == f"Review the {len(cases) - 19} disputed instances"

    decide(user, cases[19], ["P"])
    assert step(corpus, adjudicator).name == "review"
    retraining = step(corpus, user)
    assert retraining.action == "Retrain on 20 new decisions"
    client.post(retraining.url)
    assert step(corpus, user).name == "wait"


def test_with_nothing_disputed_new_gold_is_learnt_and_released(api, user, step):
    words = [instance(f"w{n}", "a", context=f"the <head>word</head> number {n}") for n in range(6)]
    corpus = corpus_of(user, train=lexelt("w.n", *words))
    run = train(corpus, user, members=["cosine"])
    assert step(corpus, user).state == "Nothing is waiting"

    upload(api, {"test.xml": lexelt("w.n", instance("late"))}, corpus, roles={"test.xml": "test"})
    assert step(corpus, user).state == f"Run {run.pk} has not seen 1 new instance"
    decide(user, Instance.objects.first(), ["a"])
    assert step(corpus, user).action == "Retrain on 1 new decision"
    corpus.refresh_from_db()
    train(corpus, user, members=["cosine"])
    assert step(corpus, user).action == "Make a release"
    publish(user, corpus, "v1", "CC0")
    do_jobs()
    assert step(corpus, user).state == "Nothing is waiting"


def test_a_campaign_calls_for_judges_and_then_for_an_adjudicator(api, run, user, step):
    corpus = run.corpus
    campaign = start(api, corpus, name="Pilot", budget=2, judges=2)
    assert step(corpus, user).action == "Judge 2 instances"
    Annotator(user).finish(campaign, lambda _: ["U"])
    assert step(corpus, user).action == "Invite annotators"

    annotator, viewer = Annotator(member(corpus, "annotator")), member(corpus, "viewer")
    assert step(corpus, user).state == step(corpus, viewer).state == "Pilot has 2 instances left to judge"
    annotator.finish(campaign, lambda _: ["P"])
    assert step(corpus, user).action == step(corpus, member(corpus, "adjudicator")).action == "Settle the 2 conflicts"
    assert (step(corpus, viewer).state, step(corpus, viewer).name) == ("Pilot has 2 conflicts", "read")


def test_the_dashboard_is_loaded_again_when_its_run_ends(client, sample, user):
    client.force_login(user)
    launch(sample, user, "paper")
    path, polling = f"/corpora/{sample.pk}/runs/", {"HX-Request": "true"}
    assert "HX-Refresh" not in client.get(path, headers=polling)
    Job.objects.update(state="cancelled")
    assert client.get(path, headers=polling)["HX-Refresh"] == "true"


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (3, "A few seconds"),
        (8, "About 10 seconds"),
        (68, "About a minute"),
        (91, "About 2 minutes"),
        (772, "About 15 minutes"),
        (3400, "About an hour"),
        (11_000, "About 3 hours"),
    ],
)
def test_a_time_is_no_more_exact_than_it_deserves(seconds, words):
    assert roughly(seconds) == words
