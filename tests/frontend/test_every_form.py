"""Sends every form of every page as a browser without scripts would. A new form is found by itself."""

from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.handlers.base import BaseHandler
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from tests.world import PASSWORD, discarded, routes

TYPED = "textarea, input:not([type]), input[type=text], input[type=url], input[type=search]"
SENT_BY_HTMX = {"new-campaign", "ask", "draw-map"}
"""Previews, and a map that is drawn only if it is missing. htmx's requests may be repeated, so each must be safe."""


@dataclass
class Form:
    client: Client
    page: str
    tag: BeautifulSoup

    @property
    def action(self):
        return urljoin(self.page, self.tag.get("action", "")).partition("#")[0]

    def fields(self, typed=False, number=None):
        """As they stand, with required ones filled in. With `typed`, every text field has words of its own."""
        sent = {}
        for place, field in enumerate(self.tag.select(":is(input, select, textarea)[name]:not([disabled])")):
            kind, value = field.get("type", field.name), field.get("value", "")
            if kind in ("checkbox", "radio"):
                values = [value or "on"] if field.has_attr("checked") else []
            elif kind == "select":
                values = [option.get("value", option.text) for option in field.select("[selected]") or field("option")]
                values = values[:1]
            elif field.css.match(TYPED):
                value = value or field.text.strip()
                values = [f"typed{place}" if typed or (not value and field.has_attr("required")) else value]
                if typed and kind == "textarea":
                    values = [f"typed{place} </textarea> &amp; “more”\r\non a second line"]
            elif kind == "file":
                values = [SimpleUploadedFile("more.csv", b"lemma,context\nowl,an [[owl]]\n")]
            else:
                values = [{"password": PASSWORD, "number": number or value}.get(kind, value)]
            sent.setdefault(field["name"], []).extend(values)
        if (button := self.tag.select_one("button:not([disabled], [type=button], [form])")) and button.get("name"):
            sent.setdefault(button["name"], []).append(button.get("value", ""))
        return sent

    def send(self, cookies=None, follow=False, **how):
        """From a copy of the browser, which leaves the original as it was when it got the page."""
        browser = Client(enforce_csrf_checks=True, headers={"Referer": f"http://testserver{self.page}"})
        browser.cookies.load({name: cookie.value for name, cookie in (cookies or self.client.cookies).items()})
        with CaptureQueriesContext(connection) as queries:
            response = browser.post(self.action, self.fields(**how), follow=follow)
        writes = [query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
        return response, [sql[:70] for sql in writes if "frontend_note" not in sql and "django_session" not in sql]

    def lost_from(self, response):
        """What was typed and is in no field of the page that came back."""
        fields = BeautifulSoup(response.text, "html.parser").select(TYPED)
        shown = {(each.get("value") or each.text).strip().replace("\r", "") for each in fields}
        texts = [text for texts in self.fields(typed=True).values() for text in texts if str(text).startswith("typed")]
        return [text for text in texts if text.replace("\r", "") not in shown]


@pytest.fixture(scope="module")
def _found():
    return {}


@pytest.fixture
def forms(world, _found):
    """One of each kind, by its view, its action and its fields' names."""
    pages = [path for route in routes() if not route.startswith("/api/") for path in world.paths(route)]
    for path in [] if _found else pages:
        for role in ("stranger", "administrator", "annotator"):
            client = world.client(role)
            with discarded():
                response = client.get(path)
            if response.status_code != 200 or not response.content.startswith(b"<!doctype"):
                continue
            page = BeautifulSoup(response.text, "html.parser")
            for sender in page.select("[hx-post]"):
                assert resolve(urlsplit(sender["hx-post"]).path).url_name in SENT_BY_HTMX
            for form in (Form(client, path, tag) for tag in page.select("form[method=post]")):
                view = resolve(urlsplit(form.action).path)
                _found.setdefault((view.url_name, view.kwargs.get("action"), *sorted(form.fields())), form)
            if role != "stranger":
                break
    return _found


def test_a_form_that_is_sent_twice_acts_once(forms):
    acted, faults = set(), []
    for kind, form in forms.items():
        with discarded():
            first, writes = form.send()
            if not writes or (first.status_code == 302 and 'callout error" role="status' in _landing(first)):
                continue
            acted.add(kind[0])
            # A double click comes with the old cookies, and a reload or Back with the new.
            for cookies in (form.client.cookies, first.client.cookies):
                again, writes = form.send(cookies)
                answers = [(each.status_code, each.get("Location"), each.content) for each in (first, again)]
                if writes or answers[0] != answers[1]:
                    faults.append((kind, again.status_code, writes))
    assert faults == []
    assert acted >= {"corpus", "new-campaign", "sample", "join", "setup", "settings", "export", "receive", "releases"}


def _landing(response):
    browser = Client()
    browser.cookies.load({name: cookie.value for name, cookie in response.client.cookies.items()})
    with discarded():
        return browser.get(response.url).text


def test_a_form_that_its_view_refuses_keeps_what_was_typed(forms, monkeypatch):
    def refusing(handler, view):
        def refuse(request, *arguments, **options):
            if request.method == "POST":
                raise ValidationError("Not now.")
            return view(request, *arguments, **options)

        return refuse

    monkeypatch.setattr(BaseHandler, "make_view_atomic", refusing)
    typed_in = {kind: form for kind, form in forms.items() if form.tag.select_one(TYPED)}
    assert {kind[0] for kind in typed_in} >= {"campaign", "releases", "change-sense", "senses", "decide"}
    for kind, form in typed_in.items():
        response, _ = form.send(typed=True, follow=True)
        assert ("Not now." in response.text, form.lost_from(response)) == (True, []), kind
        assert PASSWORD not in response.text


def test_a_form_with_a_bad_value_keeps_what_was_typed(forms):
    refused = set()
    for kind, form in forms.items():
        if form.tag.select_one(TYPED):
            with discarded():
                response, _ = form.send(typed=True, number="-1", follow=True)
            if BeautifulSoup(response.text, "html.parser").select(".callout.error:not([hidden]), .bad[role=alert]"):
                refused.add(kind[0])
                assert form.lost_from(response) == [], kind
    assert refused >= {"campaign", "new-campaign", "releases", "change-sense"}
