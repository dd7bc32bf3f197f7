"""What the header, a run's places and its first screen offer to whom."""

import pytest

from corpora.models import Corpus
from ensemble.reports.catalogue import REPORTS, Report
from tests.campaign_support import start
from tests.support import SAMPLE, member, train, upload


@pytest.fixture
def browser(client, user):
    client.force_login(user)
    return client


def menu(client, run):
    """By place, its pages."""
    places = client.get(f"/runs/{run.pk}/").context["navigation"].places
    return {place.label: [page.label for page in client.get(place.url).context["navigation"].pages] for place in places}


def test_a_run_s_pages_are_those_that_its_reader_can_use(browser, run):
    shown = menu(browser, run)
    assert list(shown) == ["Results", "Review", "Analysis", "Export"]
    assert shown["Results"] == ["Summary", "Words", "Details"]
    assert shown["Review"] == ["Disagreements", "Adjudicate", "Suspect gold"]
    assert {"Agreement", "Confusion", "Significance", "Confidence", "Weights", "Studies"} <= set(shown["Analysis"])

    train(run.corpus, run.author, members=["cosine"])
    browser.force_login(member(run.corpus, "viewer"))
    shown = menu(browser, run)
    assert "Compare" in shown["Results"]
    assert shown["Review"] == ["Disagreements", "Suspect gold"]


def test_a_run_with_no_gold_hides_what_scores_but_every_address_opens(api, browser, user):
    files = {name: (SAMPLE / name).read_text() for name in ("test.xml", "senses.csv")}
    corpus = Corpus.objects.get(pk=upload(api, files, name="Raw", roles={"test.xml": "unlabelled"})["corpus"])
    run = train(corpus, user)
    shown = {page for pages in menu(browser, run).values() for page in pages}
    assert not shown & {"Words", "Confusion", "Significance", "Confidence", "Studies", "Suspect gold", "Compare"}
    assert "Accept confident answers" in shown
    assert "no gold to score this run against" in browser.get(f"/runs/{run.pk}/").text
    for name in REPORTS:
        pages = browser.get(f"/runs/{run.pk}/reports/{name}/").context["navigation"].pages
        assert sum(page.is_current for page in pages) == 1, name


def test_a_new_report_finds_a_place_and_filters_follow_the_reader(browser, run, monkeypatch):
    monkeypatch.setitem(REPORTS, "novel", Report("Novel", lambda _: [], ()))
    pages = browser.get(f"/runs/{run.pk}/reports/agreement/?split=train&measure=kappa").context["navigation"].pages
    assert (pages[-1].label, pages[-1].url) == ("Novel", f"/runs/{run.pk}/reports/novel/?split=train")


def test_the_first_screen_has_the_best_member_and_folds_the_other_combiners(browser, run):
    def rows(page):
        [table] = page.context["tables"]
        assert table.rows[table.strong[0]][1].value == "consensus"
        return [(row[0].value, row[1].value, row[2].value) for row in table.rows]

    first, whole = browser.get(f"/runs/{run.pk}/"), browser.get(f"/runs/{run.pk}/?among=all")
    assert "Show the 9 other combiners" in first.text
    assert rows(first) == [row for row in rows(whole) if row[1] != "combiner"]
    assert len(rows(whole)) == len(rows(first)) + 9
    label, _, recall = max((row for row in rows(whole) if row[1] == "member"), key=lambda row: row[2])
    best = first.context["best_member"]
    assert (best["label"], 100 * best["recall"]) == (label, pytest.approx(recall))


def test_an_annotator_s_home_has_only_their_work(api, browser, sample):
    start(api, sample, name="Pilot", budget=2)
    annotator = member(sample, "annotator")
    browser.force_login(annotator)
    home = browser.get("/").text
    assert "Pilot" in home
    assert f"Signed in as </span><bdi>{annotator.username}<" in home
    assert not any(words in home for words in ("Import a corpus", "Load the sample", "Tables", "API"))

    assert 'href="/corpora/"' in browser.get("/settings/").text
    browser.post("/sample/")  # they now manage a corpus too
    assert "Import a corpus" in browser.get("/").text


def test_settings_are_a_manager_s_and_their_address_takes_others_to_the_members(browser, sample):
    path = f"/corpora/{sample.pk}/"
    assert "Delete the corpus" in browser.get(f"{path}settings/").text
    browser.force_login(member(sample, "viewer"))
    assert browser.get(f"{path}settings/").url == f"{path}members/"
    assert f"{path}settings/" not in browser.get(f"{path}export/").text
