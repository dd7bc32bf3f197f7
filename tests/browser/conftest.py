import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright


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
