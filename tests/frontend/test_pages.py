import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from corpora import browse, vocabulary
from corpora.models import Instance
from corpora.text.context import Context
from ensemble.learning.config import PRESETS, make_config
from ensemble.predictions import cache
from ensemble.predictions.filters import Filters
from ensemble.reports.catalogue import REPORTS
from frontend import passages
from frontend.screens.deciding import QueueScreen
from jobs.models import Job
from tests.support import SAMPLE, corpus_of, do_jobs, instance, lexelt, train, upload

MARKUP = "<img src=x onerror=alert(1)>"
ESCAPED = "&lt;img src=x onerror=alert(1)&gt;"


@pytest.fixture
def browser(client, user):
    client.force_login(user)
    return client


def pages(run):
    corpus, case = run.corpus_id, Instance.objects.filter(lexelt__corpus=run.corpus).last().pk
    return [
        "/",
        f"/tables/?run={run.pk}",
        f"/instances/{case}/",
        f"/runs/{run.pk}/instances/{case}/reasons/",
        *(f"/corpora/{corpus}/{page}" for page in ("", "instances/", "systems/", "gold/", "members/")),
        *(
            f"/runs/{run.pk}/{page}"
            for page in ("", "instances/?min_dissenters=0", "adjudicate/", "export/", "details/")
        ),
        *(f"/runs/{run.pk}/reports/{report}/?among=all" for report in REPORTS),
    ]


def test_markup_from_users_stays_text_on_every_page(api, browser, user):
    words = [
        instance(f"{ESCAPED}{n}", ESCAPED + "ab"[n % 2], context=f"{ESCAPED} <head>{{0}}</head> {n}") for n in range(12)
    ]
    corpus = corpus_of(user, MARKUP, train=lexelt(ESCAPED, *words[:10]), test=lexelt(ESCAPED, *words[10:]))
    name = MARKUP.replace(" ", "_")
    upload(api, {f"{MARKUP}.txt": f"w {name}10 {name}a\nw {name}11 <b>"}, corpus)
    api.post(
        "/api/v1/decisions/", {"instance": Instance.objects.last().pk, "senses": ["U"], "reason": MARKUP}, format="json"
    )
    for path in pages(train(corpus, user)):
        response = browser.get(path)
        assert response.status_code == 200, path
        assert "<img src=x" not in response.text, path
        assert ESCAPED in response.text, path
        assert "script-src 'self';" in response["Content-Security-Policy"]


def test_the_number_of_queries_does_not_grow_with_the_rows(api, browser, run, user):
    def queries(of):
        counts = []
        for path in pages(of):
            cache.forget_all()
            vocabulary._vocabulary.cache_clear()
            browse._stored_sizes.cache_clear()
            vocabulary._senses.cache_clear()
            with CaptureQueriesContext(connection) as made:
                assert browser.get(path).status_code == 200, path
            counts.append(len(made))
        return counts

    words = [instance(f"w{n}", "ab"[n % 2]) for n in range(8)]
    small = train(
        corpus_of(user, train=lexelt("w.n", *words[:6]), test=lexelt("w.n", *words[6:])), user, members=["tbl", "mmvc"]
    )
    upload(api, {f"system{number}": (SAMPLE / "test.key").read_text() for number in range(8)}, run.corpus)
    assert {
        path: many for path, many, few in zip(pages(run), queries(run), queries(small), strict=True) if many > few + 1
    } == {}


@pytest.mark.parametrize(
    "query", ["word=nothing", "system=nobody", "revision=99", "grain=sandy", "dissenters=x", "word=%00"]
)
def test_a_bad_filter_gets_a_plain_message(browser, run, query):
    response = browser.get(f"/runs/{run.pk}/instances/?{query}")
    assert response.status_code == 400
    assert "can&#x27;t be done" in response.text


def test_the_launch_form_changes_the_preset_and_keeps_its_input_when_refused(browser, sample):
    path = f"/corpora/{sample.pk}/"
    chosen = PRESETS["paper"].config.to_dict() | {"options_of": "paper", "seed": 7, "members": []}
    chosen |= {"combiners": ["vote"], "consensus": "vote"}
    refused = browser.post(path, chosen).text
    assert "Classifiers: choose at least one" in refused
    assert re.search(r'name="seed" value="7"', refused)
    browser.post(path, chosen | {"members": ["tbl"], "bagging": "on"})
    assert (
        sample.runs.get().config.items()
        >= {"members": ["tbl"], "bagging": True, "seed": 7, "consensus": "vote"}.items()
    )


def test_the_launch_form_trains_what_it_shows(browser, sample):
    shown = make_config(language="en").to_dict() | {"options_of": "standard", "members": ["cosine", "svm"]}
    assert "No chosen classifier reads the encoder" in browser.post(f"/corpora/{sample.pk}/", shown).text
    browser.post(f"/corpora/{sample.pk}/", shown | {"encoders": ""})
    config = sample.runs.get().config
    assert (config["consensus"], config["combiners"]) == ("adaptive", shown["combiners"])


def test_without_scripts_a_changed_option_outlasts_a_change_of_preset(browser, sample):
    shown = make_config(language="en").to_dict() | {"options_of": "standard", "preset": "paper", "members": ["tbl"]}
    shown["encoders"] = ", ".join(shown["encoders"])
    browser.post(f"/corpora/{sample.pk}/", shown)
    browser.post(f"/corpora/{sample.pk}/", shown | {"preset": "standard", "instead": "paper"})
    paper = PRESETS["paper"].config.to_dict()
    assert [run.config for run in sample.runs.order_by("id")] == [paper | {"members": ["tbl"]}, paper]


def test_the_queue_keeps_a_link_s_filters_and_still_shows_the_consensus(browser, run):
    path = f"/runs/{run.pk}/adjudicate/?system=most_frequent&other=consensus"
    assert '<input type="hidden" name="other" value="consensus">' in browser.get(path).text
    query = Filters(system="most_frequent", other="consensus")
    screen = QueueScreen(run.author, run, query, "likeliest_error")
    final = screen.results.column(screen.results.consensus).best
    cases = [card.details["case"] for card in screen.deal([], []).cards]
    assert cases
    assert all(case.sense.pk == final[screen.results.rows.of(case.instance.pk)] for case in cases)


def test_a_run_with_no_worker_says_how_to_start_one(browser, sample):
    path = browser.post(f"/corpora/{sample.pk}/", {"preset": "paper"}).url
    assert "celery -A wsdweb worker" in browser.get(path).text
    do_jobs()
    assert browser.get(path, headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_a_passage_shows_its_sentence_without_corpus_markup():
    text = "Before. [p]A [hi]big[/hi] bank [sic transit] here.[/p]\nAfter it."
    shown = Context(text, ((text.index("bank"), text.index("bank") + 4),))
    assert passages.sentence(shown).split() == ["A", "big", "<mark>bank</mark>", "[sic", "transit]", "here."]


def test_no_evidence_reads_as_weighing_nothing(client, run, user):
    client.force_login(user)
    for case in Instance.objects.all()[:3]:
        page = client.get(f"/runs/{run.pk}/instances/{case.pk}/reasons/").text
        weights = re.findall(r'<span class="hint">([\d.]+)</span></li>', page)
        assert min(map(float, weights)) < 0.01  # cosine's
        assert all(len(weight.replace(".", "").lstrip("0")) >= 2 for weight in weights)


@pytest.mark.parametrize(("state", "words"), [("failed", "has failed."), ("cancelled", "was cancelled.")])
def test_a_job_that_ended_early_is_said_to_have_done_so(browser, api, run, state, words):
    upload(api, {"train.csv": "lexelt,context,sense\nowl.n,An [[owl]] flew.,bird\n"}, name="Owls", language="en")
    Job.objects.update(state=state)
    assert re.search(rf"\(Owls\)\s+{words}", browser.get("/").text)
    assert api.get(f"/api/v1/runs/{run.pk}/scores/").json()["detail"].endswith(f"no results: it {words}")
