"""Double clicks, reloads, Back and Enter."""

import re
from concurrent.futures import ThreadPoolExecutor

import requests
from playwright.sync_api import expect

from corpora.models import Corpus
from frontend.submissions import once
from tests.browser.steps import click
from tests.support import train

COUNT_SENDINGS = "addEventListener('submit', (event) => event.submitter.hidden || console.log('sent'))"


def test_a_campaign_starts_once_and_only_by_its_button(sample, user, browser_of, monkeypatch):
    monkeypatch.setattr(once, "DOUBLE_CLICK", 0)
    page, sendings = browser_of(user, keeps_pages=True), []
    page.on("console", lambda said: said.text == "sent" and sendings.append(said))
    page.goto(f"/corpora/{sample.pk}/campaigns/new/?pos=v")
    page.evaluate(COUNT_SENDINGS)
    expect(page.get_by_label("Part of speech")).to_have_value("v")
    page.get_by_label("Budget").press("Enter")
    page.get_by_role("radio").last.press("Enter")
    start = page.get_by_role("button", name="Start the campaign")
    assert start.evaluate("(button) => { button.click(); button.click(); return button.ariaBusy }") == "true"
    page.wait_for_url(re.compile(r"/campaigns/\d+/$"))
    made, campaign = page.url, sample.campaigns.get()
    assert (len(sendings), set(campaign.items.values_list("lexelt__pos", flat=True))) == (1, {"v"})

    page.evaluate("setTimeout(() => history.back())")
    page.wait_for_function("() => location.pathname.endsWith('/new/') && !document.querySelector('[aria-busy]')")
    start.click()
    expect(page.get_by_text("That form had already been sent")).to_be_visible()
    assert (page.url, sample.campaigns.count()) == (made, 1)


def test_a_new_token_outlasts_a_reload_and_a_change_of_format(sample, user, browser_of):
    page = browser_of(user)
    page.goto("/settings/")
    page.get_by_label("What it is for").fill("notebook")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    token = page.locator(".copy pre").inner_text()
    page.reload()
    assert (page.locator(".copy pre").inner_text(), user.tokens.count()) == (token, 1)

    page.goto(f"/runs/{train(sample, user, members=['cosine']).pk}/export/")
    click(page, "Put a new token in this line")
    token = re.search(r"wsd_[\w-]+", page.locator("#command").inner_text())[0]
    page.locator("#export").get_by_label("Format").select_option("csv")
    expect(page.locator("#command")).to_contain_text(re.compile(f"{token}.*format=csv"))
    page.reload()
    assert user.tokens.count() == 2


def test_a_refused_definition_is_shown_again_as_it_was_typed(sample, user, browser_of):
    page, typed = browser_of(user), "\nA <b>slope</b> &amp;\n  beside water"
    page.goto(f"/corpora/{sample.pk}/senses/")
    entry = page.locator(".entry").nth(1)
    entry.get_by_text("Edit", exact=True).click()
    entry.locator("textarea[name=definition]").fill(typed)
    entry.get_by_label("Parent").fill("no such sense")
    entry.get_by_role("button", name="Save").click()
    expect(page.locator(".callout.error:visible")).to_contain_text("no such sense")
    expect(entry.locator("textarea[name=definition]:visible")).to_have_value(typed)
    expect(entry.get_by_label("Parent")).to_have_value("no such sense")


def test_of_rival_requests_one_acts_and_all_get_its_answer(transactional_db, user, client, live_server):
    client.force_login(user)
    token = re.search(r'middlewaretoken" value="(\w+)', client.get("/settings/").text)[1]
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}

    def send(_):
        form = {"csrfmiddlewaretoken": token}
        return requests.post(f"{live_server.url}/sample/", form, cookies=cookies, allow_redirects=False)

    with ThreadPoolExecutor(4) as pool:
        answers = {response.headers.get("Location") for response in pool.map(send, range(4))}
    assert answers == {f"/corpora/{Corpus.objects.get().pk}/"}
