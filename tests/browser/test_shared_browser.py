"""An answer is its author's alone, with two people at one browser or one person in two tabs."""

import pytest
from playwright.sync_api import expect

from adjudication.models import Decision, Judgement
from tests.browser.steps import click, press
from tests.campaign_support import Annotator, start
from tests.support import member

PASSWORD = "a long password"


def person(corpus, role="annotator"):
    user = member(corpus, role)
    user.set_password(PASSWORD)
    user.save()
    return user


def open_screen(page, path):
    page.goto(path)
    expect(page.locator(".stage .sentence")).to_be_visible()
    press(page, "Escape")
    return page


def change_user(page, user):
    page.goto("/")
    with page.expect_navigation():
        click(page, "Sign out")
    page.goto("/sign-in/")
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def answer_while_another_signs_in(screen, other):
    """Gives the tab in which they did."""
    screen.route(screen.url, lambda route: route.abort())
    press(screen, "u")
    expect(screen.locator("#saved")).to_have_text("Not saved yet")
    tab = screen.context.new_page()
    change_user(tab, other)
    screen.unroute_all()
    screen.evaluate("dispatchEvent(new Event('online'))")
    expect(screen.locator("#trouble")).to_contain_text("Someone else is signed in on this browser")
    return tab


@pytest.mark.parametrize("holds_it_too", [True, False])
def test_a_waiting_answer_is_kept_for_its_author(api, sample, browser_of, holds_it_too):
    campaign, author, other = start(api, sample, budget=1, judges=2), person(sample), person(sample)
    if holds_it_too:
        Annotator(other).take(campaign)
    screen = open_screen(browser_of(author), f"/assignments/{campaign.pk}/")
    tab = answer_while_another_signs_in(screen, other)
    screen.close()
    expect(tab.locator("#unsent")).to_be_empty()
    open_screen(tab, f"/assignments/{campaign.pk}/")
    assert not Judgement.objects.exists()

    change_user(tab, author)
    click(tab, "Open it to save them")
    expect(tab.locator("#done")).to_have_text("1")
    assert [each.user for each in Judgement.objects.all()] == [author]
    tab.goto("/")
    expect(tab.locator("#unsent")).to_be_empty()


def test_a_waiting_decision_is_kept_for_its_author(api, sample, browser_of):
    campaign = start(api, sample, budget=1, judges=1, rule="never")
    Annotator(member(sample, "annotator")).answer_next(campaign, "P")
    author, other = person(sample, "adjudicator"), person(sample, "adjudicator")
    screen = open_screen(browser_of(author), f"/campaigns/{campaign.pk}/conflicts/")
    tab = answer_while_another_signs_in(screen, other)
    assert not Decision.objects.exists()

    change_user(tab, author)
    screen.evaluate("dispatchEvent(new Event('online'))")
    expect(screen.locator("#saved")).to_contain_text("Saved")
    assert Decision.objects.get().revision.author == author


def test_an_open_screen_takes_no_answer_from_the_next_person(api, sample, browser_of):
    campaign, owner, other = start(api, sample, budget=1, judges=2), person(sample), person(sample)
    screen = open_screen(browser_of(owner), f"/assignments/{campaign.pk}/")
    tab = screen.context.new_page()
    change_user(tab, other)
    expect(screen.locator(".stage .sentence")).to_be_hidden()
    press(screen, "u")

    change_user(tab, owner)
    expect(screen.locator(".stage .sentence")).to_be_visible()
    press(screen, "p")
    expect(screen.locator("#saved")).to_contain_text("Saved: Proper name")
    assert [each.user for each in Judgement.objects.all()] == [owner]


def test_a_second_tab_never_replaces_an_answer_that_it_did_not_show(api, sample, browser_of):
    campaign = start(api, sample, budget=1, judges=2)
    path = f"/assignments/{campaign.pk}/"
    first = open_screen(browser_of(person(sample)), path)
    second = open_screen(first.context.new_page(), path)
    press(first, "u")
    expect(first.locator("#done")).to_have_text("1")
    press(second, "p")
    expect(second.locator("#trouble")).to_contain_text("You have already answered this with U")
    assert [each.status for each in Judgement.objects.all()] == ["current"]

    for tab in (first, second):
        open_screen(tab, f"{path}items/{campaign.items.get().pk}/")
    with first.expect_navigation():
        press(first, "p")
    press(second, "n")
    expect(second.locator("#trouble")).to_contain_text("You have already answered this with P")
    assert [each.status for each in Judgement.objects.all()] == ["replaced", "current"]


def test_a_second_tab_never_replaces_a_decision_that_it_did_not_show(api, sample, browser_of):
    campaign = start(api, sample, budget=1, judges=1, rule="never")
    Annotator(member(sample, "annotator")).answer_next(campaign, "P")
    path = f"/campaigns/{campaign.pk}/conflicts/"
    first = open_screen(browser_of(person(sample, "adjudicator")), path)
    second = open_screen(first.context.new_page(), path)
    press(first, "u")
    expect(first.locator("#done")).to_have_text("1")
    press(second, "p")
    expect(second.locator("#trouble")).to_contain_text("Not saved")
    assert Decision.objects.count() == 1
