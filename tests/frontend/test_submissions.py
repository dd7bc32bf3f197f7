"""What counts as a repeat of a form, and where typed text goes. test_every_form.py walks the forms themselves."""

import re
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from cryptography.fernet import InvalidToken
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import User
from adjudication.campaigns import managing
from corpora.members import invite
from corpora.models import Upload
from frontend.models import Note
from frontend.submissions import notes, once
from frontend.submissions.refilling import refill

PASSWORD = "a long password"


@pytest.fixture
def browser(user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(user)
    return client


def form_of(client, path, **fields):
    """The fields of a form on a page that has just been loaded."""
    return {"csrfmiddlewaretoken": re.search(r'middlewaretoken" value="(\w+)', client.get(path).text)[1], **fields}


def test_a_fresh_page_or_a_changed_field_is_a_new_request(browser, user):
    form = form_of(browser, "/settings/", name="one")
    for sent, tokens in [
        (form, 1),
        (form, 1),
        (form | {"name": "two"}, 2),
        (form_of(browser, "/settings/", name="one"), 3),
    ]:
        browser.post("/settings/", sent)
        assert user.tokens.count() == tokens


def test_a_file_of_the_same_name_and_size_is_told_apart(browser):
    form = form_of(browser, "/settings/")
    for word, uploads in [("owl", 1), ("owl", 1), ("elk", 2)]:
        file = SimpleUploadedFile("uses.csv", f"lemma,context\n{word},an [[{word}]]\n".encode())
        browser.post("/uploads/", form | {"files": file})
        assert Upload.objects.count() == uploads


def test_a_later_repeat_leads_to_what_was_made_and_says_so(browser, monkeypatch):
    form = form_of(browser, "/settings/")
    made = browser.post("/sample/", form).url
    monkeypatch.setattr(once, "DOUBLE_CLICK", 60)
    assert "already been sent" not in browser.post("/sample/", form, follow=True).text
    monkeypatch.setattr(once, "DOUBLE_CLICK", 0)
    later = browser.post("/sample/", form, follow=True)
    assert (later.redirect_chain, "already been sent" in later.text) == ([(made, 302)], True)


def test_a_double_click_on_join_signs_in_though_the_first_answer_is_lost(sample, user):
    _, link = invite(sample, "viewer", user)
    first, second = Client(enforce_csrf_checks=True), Client(enforce_csrf_checks=True)
    form = form_of(first, link, username="ada", password1=PASSWORD, password2=PASSWORD)
    second.cookies["csrftoken"] = first.cookies["csrftoken"].value
    first.post(link, form)
    assert second.post(link, form, follow=True).context["user"] == User.objects.get(username="ada")


def test_a_token_is_not_stored_in_clear_nor_shown_to_the_browser_s_next_user(browser):
    form = form_of(browser, "/settings/", name="mine")
    token = re.search(r"wsd_[\w-]{40,}", browser.post("/settings/", form).text)[0]
    assert token in browser.post("/settings/", form).text
    with pytest.raises(InvalidToken):  # what the database holds doesn't open it
        notes._cipher(Note.objects.get().digest).decrypt(bytes(Note.objects.get().sealed))
    browser.post("/sign-out/", form_of(browser, "/settings/"))
    assert browser.post("/settings/", form).url.startswith("/sign-in/")


def test_a_refused_form_can_be_sent_again_once_the_cause_is_gone(browser, sample):
    path = f"/corpora/{sample.pk}/releases/"
    browser.post(path, form_of(browser, path, name="v1", licence="CC0"))
    form, came_from = form_of(browser, path, name="v1", licence="MIT"), {"Referer": path}
    assert 'value="MIT"' in browser.post(path, form, headers=came_from, follow=True).text
    assert 'value="MIT"' not in browser.get(path).text
    sample.releases.all().delete()
    browser.post(path, form, headers=came_from)
    assert sample.releases.get().licence == "MIT"


def test_a_page_that_shows_its_own_refusal_keeps_the_choices(browser, run):
    path = f"/corpora/{run.corpus_id}/systems/"
    page = BeautifulSoup(browser.post(path, form_of(browser, path, combiner="stacking")).text, "html.parser")
    assert [option["value"] for option in page.select("[name=combiner] [selected]")] == ["stacking"]


def test_a_repeat_of_a_request_that_never_ended_does_nothing_and_old_notes_go(browser, user, monkeypatch):
    form = form_of(browser, "/settings/", name="one")
    browser.post("/settings/", form)
    Note.objects.update(sealed=b"")
    monkeypatch.setattr(once, "PATIENCE", 0)
    assert (browser.post("/settings/", form).status_code, user.tokens.count()) == (409, 1)
    Note.objects.update(created_at=timezone.now() - notes.LIFETIME - timedelta(seconds=1))
    browser.post("/settings/", form | {"name": "two"})
    assert Note.objects.count() == 1


def test_a_judgement_costs_nothing_more(browser, sample, user):
    path = f"/assignments/{managing.start(sample, user, name='Pilot', budget=3).pk}/"
    sending = {
        "content_type": "application/json",
        "headers": {"X-CSRFToken": form_of(browser, path)["csrfmiddlewaretoken"]},
    }
    card = browser.post(path, {}, **sending).json()["cards"][0]["key"]
    with CaptureQueriesContext(connection) as queries:
        assert browser.post(path, {"action": "answer", "card": card, "senses": ["U"]}, **sending).json()["done"] == 1
    assert [query for query in queries if "frontend_note" in query["sql"]] == []


PAGE = """<main>
<details id="other"><form method="post"><input type="hidden" name="word" value="1"><input name="id"></form></details>
<details id="sent"><form method="post">
  <input type="hidden" name="word" value="2"><input type="hidden" name="seen" value="9">
  <input name="id"><input name="id" value="old"><input type="password" name="key">
  <input type="checkbox" name="was" checked><input type="checkbox" name="now" value="b">
  <select name="rule"><option selected>a</option><option value="b">B</option></select>
</form></details></main>"""


def test_the_form_that_was_sent_is_filled_in_and_unfolded():
    sent = {"word": ["2"], "seen": ["8"], "id": ['"x', ""], "key": ["sk-1"], "now": ["b"], "rule": ["b"]}
    page = BeautifulSoup(refill(PAGE, "/senses/?word=bank", "/senses/?word=bank", sent), "html.parser")
    assert [fold["id"] for fold in page.select("details[open]")] == ["sent"]
    assert [field.get("value") for field in page.select("#sent input")] == ["2", "9", '"x', "", None, None, "b"]
    assert [field.get("name", field.text) for field in page.select("[checked], [selected]")] == ["now", "B"]


def test_prose_whose_form_is_gone_is_shown_to_be_copied():
    sent = {"guidelines": ["Read <it> twice."], "old_password": [PASSWORD], "key": ["sk-1"]}
    page = BeautifulSoup(refill(PAGE, "/senses/", "/elsewhere/", sent), "html.parser")
    assert [text.text for text in page("pre")] == ["Read <it> twice."]
