"""axe-core on every page, once its scripts have run. A page's template that no visit renders fails the test."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.template.loader import render_to_string
from django.test.signals import template_rendered
from playwright.sync_api import sync_playwright

import frontend
from tests.world import HOSTILE, discarded, furnish, routes, text_of

SERIOUS = ("serious", "critical")
VIEWS = [
    # Only contrast can differ in the dark, and only what scrolls on a phone.
    ("light", 1280, None),
    ("dark", 390, ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]),
]
CHECKED_ELSEWHERE = {"frontend/provider/failed.html"}  # by test_provider.py


@dataclass
class Visit:
    path: str
    cookies: dict = field(default_factory=dict)
    html: str = ""
    """Shown in place of the server's answer, for a page that no plain request gives."""


@pytest.fixture
def rendered():
    """The names of the templates that the test has rendered."""
    names = set()

    def note(template, **_):
        names.add(template.name)

    template_rendered.connect(note)
    yield names
    template_rendered.disconnect(note)


@pytest.fixture
def visits(rendered, transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    world = furnish(HOSTILE)
    found = [*of_routes(world)]
    rendered.clear()  # those were only tried; the browser's own requests will count
    return [*found, *out_of_the_way(world)]


def of_routes(world):
    for path in (path for route in routes() if not route.startswith("/api/") for path in world.paths(route)):
        for role in ("stranger", "administrator", "annotator", "participant"):
            response = world.client(role).get(path)
            if response.status_code == 200 and text_of(response).lower().startswith("<!doctype"):
                yield Visit(path, world.sessions.get(role, {}))
                break


def out_of_the_way(world):
    keys, administrator = world.keys, world.client("administrator")
    yield from map(Visit, ["/nothing-here/", "/api/v1/docs/", f"/crowd/{keys['crowd']}/"])
    yield Visit(f"/members/{keys['members']}/?role=manager", world.sessions["administrator"])
    yield Visit(f"/corpora/{keys['corpora']}/campaigns/new/", world.sessions["viewer"])
    yield Visit("/", world.sessions["annotator"])
    with discarded():
        administrator.post(f"/participants/{keys['participants']}/remove/")
        answers = [
            world.client("participant").get(f"/crowd/{keys['crowd']}/"),
            administrator.post(f"/accounts/{keys['accounts']}/reset/"),
            administrator.post(f"/runs/{keys['runs']}/retrain/", follow=True),
        ]
    yield from (Visit(answer.request["PATH_INFO"], world.sessions["administrator"], answer.text) for answer in answers)
    for name in ("400.html", "403_csrf.html", "500.html", "frontend/welcome.html", "frontend/provider/departing.html"):
        yield Visit(f"/{name}", html=render_to_string(name, {"address": "/"}))


def page_templates():
    folder = Path(frontend.__file__).parent / "templates"
    return {str(path.relative_to(folder)) for path in folder.rglob("*.html") if "{% extends" in path.read_text()}


def answer_with(html, route):
    route.fulfill(body=html, content_type="text/html; charset=utf-8")


def test_no_page_has_a_serious_fault_or_runs_what_a_user_typed(visits, rendered, live_server, chromium):
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("pageerror", lambda error: faults.append((page.url, error.message)))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append((page.url, said.text)))
        for visit in visits:
            path, cookies = visit.path, visit.cookies
            if visit.html:
                page.route(live_server.url + path, partial(answer_with, visit.html), times=1)
            page.context.clear_cookies()
            page.context.add_cookies([{"name": k, "value": v, "url": live_server.url} for k, v in cookies.items()])
            page.goto(live_server.url + path, wait_until="networkidle", timeout=120_000)
            if path.startswith("/api/"):
                page.locator(".opblock-summary-path").first.wait_for(timeout=120_000)
            assert page.locator("x-evil").count() == 0, path
            page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
            page.evaluate(Axe().axe_script)
            for scheme, width, rules in VIEWS:
                page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
                page.set_viewport_size({"width": width, "height": 900})
                options = {"resultTypes": ["violations"]} | ({"runOnly": rules} if rules else {})
                faults += [
                    (path, scheme, violation["id"], len(violation["nodes"]), violation["nodes"][0]["html"][:150])
                    for violation in page.evaluate("async (options) => (await axe.run(options)).violations", options)
                    if violation["impact"] in SERIOUS
                ]
    assert not faults, "\n".join(map(str, faults))
    assert page_templates() - rendered == CHECKED_ELSEWHERE
