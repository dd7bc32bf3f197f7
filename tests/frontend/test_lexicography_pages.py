import pytest

from corpora.browse import find_instances
from corpora.models import Corpus, Sense
from tests.support import upload


@pytest.fixture
def browser(client, user):
    client.force_login(user)
    return client


def test_all_lines_that_match_are_labelled_and_not_only_the_page(browser, sample):
    page = f"/corpora/{sample.pk}/instances/?word=bank.n&split=train"
    shown = browser.post(page, {"action": "label", "all": "on", "senses": "bank.row", "seen": 1}, follow=True)
    sample.refresh_from_db()
    size = find_instances(sample, word="bank.n", split="train").count()
    assert find_instances(sample, source="bulk").count() == size > 50
    assert f"{size} instances labelled" in shown.text
    assert "Undo your last labels in bulk" in shown.text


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


def test_right_to_left_text_is_set_so_even_when_it_opens_in_latin(browser, api):
    files = {"text.txt": "BBC דיווח כי ספר חדש יצא לאור השבוע.", "senses.csv": "lemma,pos,sense\nספר,n,1\nספר,n,2\n"}
    corpus = Corpus.objects.get(pk=upload(api, files, name="Hebrew", language="he")["corpus"])
    assert '<span class="kwic" dir="rtl">' in browser.get(f"/corpora/{corpus.pk}/instances/").text
    assert '<p class="sentence" dir="rtl">' in browser.get(f"/instances/{find_instances(corpus).get().pk}/").text
