"""Judging in a stock Firefox. Playwright needs a patched one, so Mozilla's Marionette drives it."""

import os
import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from adjudication.campaigns import managing
from adjudication.models import Flag, Judgement
from benchmarks.deployment import free_port
from tests.campaign_support import senses_of

pytestmark = pytest.mark.once


@pytest.fixture
def firefox(tmp_path):
    installed = filter(None, map(shutil.which, ("firefox-esr", "firefox")))
    executable = os.environ.get("WSDWEB_TEST_FIREFOX") or next(installed, None)
    if not executable:
        pytest.skip("needs Firefox on the PATH, or in WSDWEB_TEST_FIREFOX")
    places = {"workspace": str(tmp_path), "gecko_log": str(tmp_path / "firefox.log")}
    browser = Marionette(bin=executable, port=free_port(), headless=True, **places)
    try:
        browser.start_session()
        yield browser
    finally:
        browser.cleanup()


def find(browser, selector, text=""):
    """The element, once it is shown and has that text."""

    def shown(_):
        element = browser.find_element(By.CSS_SELECTOR, selector)
        return element.is_displayed() and text in element.text and element

    waiting = Wait(browser, timeout=60, ignored_exceptions=(NoSuchElementException, StaleElementException))
    return waiting.until(shown, message=f"{selector} never showed “{text}”")


def press(browser, keys):
    browser.actions.sequence("key", "keyboard").send_keys(keys).perform()


def test_an_annotator_judges_by_key_and_by_mouse(transactional_db, user, sample, live_server, firefox):
    word = sample.lexelts.first()
    campaign = managing.start(sample, user, name="Pilot", words=[word.name], budget=4, guidelines="Be **literal**.")
    first, second, *_ = senses_of(campaign.items.first().pk)

    firefox.navigate(f"{live_server.url}/assignments/{campaign.pk}/")
    find(firefox, "[name=username]").send_keys(user.username)
    find(firefox, "[name=password]").send_keys("a long password", Keys.ENTER)
    find(firefox, "dialog[open] strong", "literal")
    press(firefox, Keys.ESCAPE)
    for done, keys in enumerate(["2z1", f"m12{Keys.ENTER}", f"fhm{Keys.ENTER}u"], 1):
        find(firefox, ".stage .sentence")
        press(firefox, keys)
        find(firefox, "#saved", "Saved")
        find(firefox, "#done", str(done))
    firefox.refresh()
    find(firefox, ".stage .sentence")
    press(firefox, "/")  # which is also Firefox's key for finding text in a page
    assert firefox.get_active_element() == find(firefox, "#finder input")
    find(firefox, f'[data-sense="{second}"]').click()
    find(firefox, ".ending", "That is all")

    names = dict(word.senses.values_list("id", "name"))
    answers = [[names[key] for key in each.answer] for each in Judgement.objects.filter(status="current")]
    assert answers == [[first], [first, second], ["U"], [second]]
    assert Flag.objects.get().comment == "hm"
