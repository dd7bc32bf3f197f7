"""axe-core on every page of the URL configuration, once its scripts have run."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.world import HOSTILE, furnish, routes

SERIOUS = ("serious", "critical")
VIEWS = [
    # Only contrast can differ in the dark, and only what scrolls on a phone.
    ("light", 1280, None),
    ("dark", 390, ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]),
]


@pytest.fixture
def pages(transactional_db, settings, tmp_path):
    """The session to open each in, by path."""
    settings.MEDIA_ROOT = tmp_path
    world = furnish(HOSTILE)
    paths = [path for route in routes() if not route.startswith("/api/") for path in world.paths(route)]
    found = {}
    for path, role in (
        (path, role) for path in paths for role in ("stranger", "administrator", "annotator", "participant")
    ):
        if path not in found:
            response = world.client(role).get(path)
            if response.status_code == 200 and response.content.lower().startswith(b"<!doctype"):
                found[path] = world.sessions.get(role, {})
    return found | {"/nothing-here/": {}, "/api/v1/docs/": {}}


def test_no_page_has_a_serious_fault_or_runs_what_a_user_typed(pages, live_server, chromium):
    assert len(pages) > 40
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("pageerror", lambda error: faults.append((page.url, error.message)))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append((page.url, said.text)))
        for path, cookies in pages.items():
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
