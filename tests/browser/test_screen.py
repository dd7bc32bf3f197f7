"""The judging screen in a small window, and under a finger."""

import pytest
from playwright.sync_api import expect

from adjudication.campaigns import managing
from adjudication.judging import judgements, leases
from adjudication.models import Flag
from corpora.models import Sense
from tests.browser.steps import press
from tests.support import corpus_of, instance, lexelt, member

MEANING = "a meaning with a definition that is about as long as those in a real dictionary, and then some more, "


@pytest.fixture
def campaign(transactional_db, user):
    words = lexelt("set.v", *(instance(n, context=f"Case {n} is <head>set</head> here.") for n in range(1, 7)))
    senses = "\n".join(
        ["lemma,pos,sense,definition,examples", *(f'set,v,s{n},"{MEANING * 2} {n}",set it' for n in range(8))]
    )
    corpus = corpus_of(user, unlabelled=words, inventory=senses)
    return managing.start(corpus, user, name="Pilot", judges=2, guidelines="# Rules\n\nBe **literal**.")


def opened(page, campaign):
    page.goto(f"/assignments/{campaign.pk}/")
    page.get_by_role("button", name="Close").click()
    expect(page.locator(".stage .sentence")).to_be_visible()
    return page


def test_senses_that_the_bar_covers_are_counted_and_can_be_reached(campaign, user, browser_of):
    for sense in ("s1", "s2"):
        person = member(campaign.corpus, "annotator")
        [lease] = leases.take(campaign, person)
        judgements.judge(campaign, person, lease.item_id, [sense])
    page = browser_of(user)
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"/campaigns/{campaign.pk}/conflicts/")
    expect(page.locator(".option")).to_have_count(11)
    bar = page.locator("#tray").bounding_box()["y"]

    def covered():
        boxes = [option.bounding_box() for option in page.locator("ul:not(.others) .option").all()]
        return sum(box["y"] + box["height"] > bar + 6 for box in boxes)

    assert covered() > 0
    expect(page.locator("#below")).to_contain_text(f"{covered()} more sense")
    assert page.locator("[data-sense=U]").bounding_box()["y"] > bar  # it would make the list look complete
    page.locator("#below").click()
    expect(page.locator("#below")).to_be_hidden()
    assert covered() == 0


def test_on_a_phone_nothing_is_left_highlighted_and_the_bar_stays_put(campaign, user, browser_of):
    page = browser_of(user, phone=True)
    page.goto(f"/assignments/{campaign.pk}/")
    shown = page.get_by_role("dialog").inner_text()
    assert ("Tap the sense" in shown, "Esc" in shown, "**" in shown) == (True, False, False)
    page.get_by_role("button", name="Close").tap()
    first, second = page.locator("[data-sense=s0]"), page.locator("[data-sense=s1]")
    look = "option => ['backgroundColor', 'borderTopColor', 'outlineStyle'].map((n) => getComputedStyle(option)[n])"
    expect(first).to_be_visible()
    parts = [page.locator("#tray"), page.get_by_role("button", name="Flag")]
    places = [part.bounding_box() for part in parts]

    first.tap()
    expect(page.locator("#saved")).to_contain_text("Saved")
    assert first.evaluate(look) == second.evaluate(look)
    assert [part.bounding_box() for part in parts] == places
    for control in (page.get_by_role("button", name="Several"), first, second):
        control.tap()
    assert [part.bounding_box() for part in parts] == places
    page.get_by_role("button", name="Save", exact=True).tap()
    expect(page.locator("#done")).to_have_text("2")

    page.context.set_offline(True)
    first.tap()
    dismiss = page.get_by_role("button", name="Dismiss")
    assert dismiss.bounding_box()["height"] < 30
    assert [part.bounding_box() for part in parts] == places
    page.context.set_offline(False)
    expect(page.locator("#done")).to_have_text("3")
    expect(page.locator("#screen")).not_to_contain_text("ot saved")


def test_a_flag_can_be_cancelled_and_its_text_stays_with_the_instance(campaign, user, browser_of):
    page = opened(browser_of(user), campaign)
    comment = page.get_by_label("Comment")
    press(page, "f o d d")
    page.get_by_role("button", name="Cancel").press("Enter")
    expect(comment).to_be_hidden()
    press(page, "f")
    expect(comment).to_have_value("odd")
    assert not Flag.objects.exists()
    press(page, "Enter 1 f")
    expect(comment).to_have_value("")
    press(page, "Escape z f End e r Enter")
    expect(page.locator("#saved")).to_contain_text("Flagged")
    assert sorted(Flag.objects.values_list("comment", flat=True)) == ["odd", "odder"]


def test_a_refusal_goes_once_that_instance_is_saved(campaign, user, browser_of):
    page = opened(browser_of(user), campaign)
    Sense.objects.filter(name="s1").update(retired=True)
    press(page, "2")
    expect(page.locator("#trouble")).to_contain_text("Not saved")
    for _ in range(6):
        expect(page.locator(".stage .sentence")).to_be_visible()
        press(page, "3")
    expect(page.locator("#done")).to_have_text("6")
    expect(page.locator("#screen")).not_to_contain_text("Not saved")
