import os
import shutil

import pytest
from django.test import Client
from playwright.sync_api import expect, sync_playwright

PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}


@pytest.fixture
def chromium():
    installed = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if executable := os.environ.get("WSDWEB_TEST_BROWSER") or next(installed, None):
        return executable
    return pytest.skip("needs Chromium on the PATH, or in WSDWEB_TEST_BROWSER")


@pytest.fixture
def page(installed, chromium):
    """A browser signed in, through the printed link, to a fresh server with real workers."""
    installed.serve()
    expect.set_options(timeout=240_000)
    with sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(installed.url)
        expect(page.get_by_text("It has no account yet")).to_be_visible()
        page.goto(installed.setup_link())
        page.get_by_label("Username").fill("newcomer")
        page.get_by_label("Password", exact=True).fill("a long password")
        page.get_by_label("Password confirmation").fill("a long password")
        page.get_by_role("button", name="Create account").click()
        expect(page.get_by_role("heading", name="Corpora")).to_be_visible()
        yield page
    assert faults == []
    assert "Traceback" not in installed.log.read_text()


@pytest.fixture
def browser_of(live_server, chromium, monkeypatch):
    """Opens a browser that is signed in as a user, or as nobody, on the test's own database. No worker runs."""
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Django takes Playwright's event loop for a view's
    expect.set_options(timeout=60_000)
    faults = []
    with sync_playwright() as playwright:

        def open_for(user, keeps_pages=False, phone=False):
            """With `keeps_pages` it has the back-forward cache, which Playwright usually turns off."""
            dropped = ["--disable-back-forward-cache"] if keeps_pages else []
            browser = playwright.chromium.launch(executable_path=chromium, ignore_default_args=dropped)
            context = browser.new_context(base_url=live_server.url, **(PHONE if phone else {}))
            context.set_default_timeout(60_000)
            context.on("weberror", lambda fault: faults.append(fault.error))
            if user:
                client = Client()
                client.force_login(user)
                session = {"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}
                context.add_cookies([session])
            return context.new_page()

        yield open_for
    assert faults == []
