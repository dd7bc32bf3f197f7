"""A manager invites, changes and removes a member, and an administrator shuts them out."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import click


@pytest.mark.once
def test_access_is_given_and_taken_away(page, installed):
    click(page, "Load the sample")
    click(page, "Members")
    menu = page.get_by_label("Invite someone as")
    menu.select_option("adjudicator")
    click(page, "Make a link")
    expect(menu).to_have_value("adjudicator")
    link = page.get_by_text("/join/adjudicator-").inner_text()
    click(page, "Make a link")
    expect(page.get_by_role("button", name="Withdraw")).to_have_count(2)
    click(page, "Withdraw")
    expect(page.get_by_role("button", name="Withdraw")).to_have_count(1)

    guest = page.context.browser.new_page()
    guest.goto(link)
    guest.get_by_label("Username").fill("guest")
    guest.get_by_label("Password", exact=True).fill("a long password")
    guest.get_by_label("Password confirmation").fill("a long password")
    click(guest, "Join")
    expect(guest.get_by_role("link", name="Members")).to_be_visible()

    page.reload()
    role = page.get_by_label("Role of guest", exact=True)
    role.select_option("manager")
    click(page, "Change the role of guest")
    expect(page.get_by_text("Change guest from adjudicator to manager?")).to_be_visible()
    page.go_back()
    expect(role).to_have_value("adjudicator")
    click(page, "Remove guest")
    click(page, "Remove")
    expect(page.get_by_text("guest is removed")).to_be_visible()
    assert guest.reload().status == 404

    page.goto(f"{installed.url}/server/")
    click(page, "guest")
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Disable the account")
    expect(page.get_by_text("guest is disabled.")).to_be_visible()
    guest.reload()
    assert "/sign-in/" in guest.url
