import re

import pytest
from django.urls import reverse

from adjudication.editing import senses
from adjudication.judging.decisions import decide
from corpora.browse import find_instances
from corpora.gold.revisions import add_revision
from corpora.models import Corpus, Sense
from tests.campaign_support import Annotator, start
from tests.support import member, upload


@pytest.fixture
def browser(client, user):
    client.force_login(user)
    return client


def test_all_lines_that_match_are_labelled_and_not_only_the_page(browser, sample):
    page = f"/corpora/{sample.pk}/instances/?word=bank.n&split=train"
    shown = browser.post(
        page, {"action": "label", "all": "on", "senses": "bank.row", "seen": 1, "replace": "on"}, follow=True
    )
    sample.refresh_from_db()
    size = find_instances(sample, word="bank.n", split="train").count()
    assert find_instances(sample, source="bulk").count() == size > 50
    assert f"{size} instances labelled" in shown.text
    assert f"Labels replaced: {size}." in shown.text
    assert "Undo your last labels in bulk" in shown.text


def test_labels_in_bulk_pass_over_test_lines_and_labelled_ones(browser, sample):
    page, posted = f"/corpora/{sample.pk}/instances/?word=bank.n", {"action": "label", "all": "on", "senses": "U"}
    assert "Nothing was labelled" in browser.post(page, posted).text
    bare = [find_instances(sample, word="bank.n", split=split).first().pk for split in ("train", "test")]
    add_revision(sample.pk, {key: [] for key in bare}, "undo", None)
    shown = browser.post(page, posted, follow=True).text
    assert [each.pk for each in find_instances(Corpus.objects.get(), source="bulk")] == bare[:1]
    assert "20 instances of the test split" in shown
    assert "59 instances with a label" in shown
    marks = [browser.get(f"{page}&split={split}").text.count('"badge">test<') for split in ("train", "test")]
    assert marks == [0, 20]


def test_a_test_instance_shows_no_system_s_answer_while_it_waits_in_a_campaign(api, browser, run, user):
    def shown():
        reasons = browser.get(reverse("reasons", args=[run.pk, case.pk]))
        return "What each system said" in browser.get(f"/instances/{case.pk}/").text, reasons.status_code

    campaign = start(api, run.corpus, split="test", budget=1)
    case = campaign.items.get().instance
    for sense in "UP":
        assert shown() == (False, 404)
        Annotator(member(run.corpus, "annotator")).answer_next(campaign, sense)
    assert shown() == (False, 404)
    decide(user, case, ["U"])
    assert shown() == (True, 200)


def test_the_dashboard_counts_the_senses_that_can_be_chosen(browser, sample, user):
    def counted():
        return int(re.search(r'senses/\?word=bank.n">(\d+)', browser.get(f"/corpora/{sample.pk}/").text)[1])

    decide(user, find_instances(sample, word="bank.n").first(), ["U"])
    assert counted() == 5
    senses.merge(user, Sense.objects.get(name="bank.row"), "bank.river")
    assert counted() == 4


@pytest.mark.parametrize(
    ("posted", "cause"),
    [
        ({"action": "label", "senses": "bank.row"}, "Tick from 1"),
        ({"action": "label", "all": "on"}, "Choose the sense"),
        ({"action": "exclude", "instances": ["x"]}, "valid integer"),
    ],
)
def test_a_selection_that_cannot_be_used_says_why(browser, sample, posted, cause):
    assert cause in browser.post(f"/corpora/{sample.pk}/instances/?word=bank.n", posted).text


def test_a_bad_pattern_keeps_the_form(browser, sample):
    shown = browser.get(f"/corpora/{sample.pk}/instances/", {"pattern": "the bank"}).text
    assert "square brackets" in shown
    assert 'value="the bank"' in shown


def test_editing_a_sense_can_clear_its_parent_and_examples(browser, sample):
    sense = Sense.objects.get(name="bank.row")
    page = f"/senses/{sense.pk}/edit/"
    browser.post(page, {"definition": "a tier", "examples": "one\r\n\r\ntwo\r\n", "parent": "bank.reserve"})
    sense.refresh_from_db()
    assert (sense.definition, sense.examples, sense.parent) == ("a tier", ["one", "two"], "bank.reserve")
    shown = browser.post(page, {"definition": "a tier", "examples": "", "parent": ""}, follow=True)
    sense.refresh_from_db()
    assert (sense.examples, sense.parent) == ([], "")
    assert "changed the definition, parent, examples of bank.row" in shown.text


@pytest.mark.parametrize(("action", "given"), [("merge", {"into": "bank.finance"}), ("retire", {})])
def test_a_merge_or_retirement_and_its_undoing_first_count_the_labels(browser, sample, action, given):
    def river():
        return find_instances(Corpus.objects.get(), sense="bank.river").count()

    page, size = f"/senses/{Sense.objects.get(name='bank.river').pk}", river()
    assert f": {size} (" in browser.get(f"{page}/{action}/", given).text
    assert river() == size
    browser.post(f"{page}/{action}/", given)
    assert f"Labels restored: {size} (" in browser.get(f"{page}/bring-back/").text
    assert river() == 0
    browser.post(f"{page}/bring-back/")
    assert river() == size


def test_excluded_lines_are_passed_over_and_counted(browser, sample):
    page = f"/corpora/{sample.pk}/instances/?word=bank.n"
    ticked = [each.pk for each in find_instances(sample, word="bank.n", split="train")[:3]]
    browser.post(page, {"action": "exclude", "instances": ticked[:1]}, follow=True)
    for action, done in (("label", "labelled"), ("send-back", "sent for judgement")):
        posted = {"action": action, "instances": ticked, "senses": "U", "replace": "on"}
        shown = browser.post(page, posted, follow=True).text
        assert f"2 instances {done}" in shown
        assert "Left alone: 1 excluded instance." in shown


def test_right_to_left_text_is_set_so_even_when_it_opens_in_latin(browser, api):
    files = {"text.txt": "BBC דיווח כי ספר חדש יצא לאור השבוע.", "senses.csv": "lemma,pos,sense\nספר,n,1\nספר,n,2\n"}
    corpus = Corpus.objects.get(pk=upload(api, files, name="Hebrew", language="he")["corpus"])
    assert '<span class="kwic" dir="rtl">' in browser.get(f"/corpora/{corpus.pk}/instances/").text
    assert '<p class="sentence" dir="rtl">' in browser.get(f"/instances/{find_instances(corpus).get().pk}/").text
