"""From making an open link to the table for paying people, with a participant on a phone and one at a keyboard."""

import csv
import io

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from adjudication.campaigns import managing
from adjudication.crowd import links
from adjudication.crowd.models import Participant
from tests.browser.steps import press
from tests.crowd_support import rightly

SETTINGS = {
    "Places": "2",
    "Consent": "# A study of word meanings\n\nWe keep your **answers**, and publish them without your id.",
    "Practice items": "2",
    "Qualification items": "2",
    "Answers from each person": "3",
    "Completion code": "C0MPLETE",
    "Return address": "https://example.org/done?cc=C0MPLETE",
}


def check(page):
    """The page fits its window, and axe-core finds no serious fault."""
    page.emulate_media(reduced_motion="reduce")
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    violations = Axe().run(page).response["violations"]
    assert [
        (each["id"], each["nodes"][0]["html"]) for each in violations if each["impact"] in ("serious", "critical")
    ] == []


def right_option(page, campaign):
    """The gold sense of the sentence that is on the screen."""
    shown = " ".join(page.locator(".stage article .sentence").inner_text().split())
    [item] = [each for each in campaign.items.all() if shown in " ".join(each.instance.text.split())]
    return page.locator(f'[data-sense="{rightly(item.pk)[0]}"]')


def test_a_participant_goes_from_consent_to_completion_code_on_a_phone(transactional_db, user, sample, browser_of):
    campaign = managing.start(sample, user, name="Pilot", budget=6, split="train", guidelines="Be **literal**.")
    manager = browser_of(user)
    manager.goto(f"/campaigns/{campaign.pk}/")
    manager.get_by_role("link", name="Open link", exact=True).click()
    for label, value in SETTINGS.items():
        manager.get_by_label(label, exact=True).fill(value)
    check(manager)
    manager.get_by_role("button", name="Make the link").dblclick()
    address = manager.locator("#address pre").inner_text() + "?PROLIFIC_PID=5f3a9c0e2b7d41aa90c1d2e3"

    phone = browser_of(None, phone=True)
    phone.goto(address)
    expect(phone.locator(".prose strong")).to_have_text("answers")
    check(phone)
    phone.get_by_label("I have read this").tap()
    phone.get_by_role("button", name="Join").dblclick()
    return_code = phone.locator("#return-code pre").inner_text()
    check(phone)
    phone.go_back()
    phone.get_by_role("link", name="Practise").tap()
    phone.get_by_role("button", name="Close").tap()
    phone.locator("[data-sense=U]").tap()
    expect(phone.locator(".feedback")).to_contain_text("Not this time")
    phone.reload()
    expect(phone.locator(".feedback")).to_contain_text("It means")
    check(phone)
    phone.get_by_role("button", name="Next").tap()
    right_option(phone, campaign).tap()
    expect(phone.locator(".feedback")).to_contain_text("Right")
    phone.get_by_role("button", name="Next").tap()
    phone.get_by_role("link", name="Take the qualification").tap()
    for done in ("1", "2"):
        right_option(phone, campaign).tap()
        expect(phone.locator("#done")).to_have_text(done)
    phone.get_by_role("link", name="Start judging").tap()
    right_option(phone, campaign).tap()
    expect(phone.locator(".count")).to_have_text("1 judged by you · 2 left")
    check(phone)

    phone.context.clear_cookies()
    phone.goto(address)
    expect(phone.get_by_text("has already joined")).to_be_visible()
    check(phone)
    phone.get_by_label("Return code").fill(return_code.lower())
    phone.get_by_role("button", name="Carry on").tap()
    phone.get_by_role("link", name="Carry on").tap()
    for done in ("2", "3"):
        right_option(phone, campaign).tap()
        expect(phone.locator("#done")).to_have_text(done)
    check(phone)
    phone.get_by_role("link", name="Review your answers").tap()
    phone.get_by_role("link", name="Change").first.tap()
    phone.locator("[data-sense=U]").tap()
    expect(phone.locator(".case").first).to_contain_text("Unassignable")
    phone.get_by_role("link", name="Judge", exact=True).tap()
    phone.get_by_role("button", name="Finish").tap()
    expect(phone.locator("#completion pre")).to_have_text("C0MPLETE")
    expect(phone.get_by_role("link", name="Return to the study")).to_have_attribute("href", SETTINGS["Return address"])
    check(phone)

    manager.reload()
    expect(manager.get_by_role("heading", name="1 of 2 places taken")).to_be_visible()
    manager.get_by_text("The exercises").click()
    check(manager)
    with manager.expect_download() as saved:
        manager.get_by_role("link", name="Download as CSV").click()
    [row] = csv.DictReader(io.StringIO(saved.value.path().read_text()))
    assert [row[name] for name in ("external_id", "status", "answers")] == [address[-24:], "completed", "3"]
    assert row["consented_at"]
    manager.set_viewport_size({"width": 360, "height": 700})
    check(manager)


def test_a_signed_in_manager_tries_the_link_by_keyboard_and_stays_signed_in(transactional_db, user, sample, browser_of):
    campaign = managing.start(sample, user, name="Class", budget=4, split="train")
    link = links.open_link(campaign, practice=1, quota=2)
    page = browser_of(user)
    page.goto(f"/crowd/{campaign.pk}/link/{link.secret}/")
    page.get_by_label("Your name or ID").fill("A try")
    press(page, "Enter")
    expect(page.get_by_role("link", name="Practise")).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    press(page, "Escape")
    expect(page.locator(".stage .sentence")).to_be_visible()
    press(page, "1")
    for control in (page.get_by_role("button", name="Next"), page.get_by_role("link", name="Start judging")):
        expect(control).to_be_focused()
        press(page, "Enter")
    expect(page.locator("[data-mode=judge] .sentence").first).to_be_visible()
    press(page, "s 1 z 2 1")
    expect(page.get_by_role("button", name="Finish")).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_text("You gave 2 answers")).to_be_visible()

    page.goto(f"/campaigns/{campaign.pk}/crowd/")
    expect(page.get_by_role("row", name="A try")).to_contain_text("Completed")
    assert Participant.objects.count() == 1
