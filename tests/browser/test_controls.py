"""What a page's controls show is what is used, also after Back and reload."""

import csv
import io
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from ensemble.learning.config import PRESETS
from tests.browser.steps import click
from tests.support import train


@pytest.fixture
def manager(sample, user, browser_of):
    return browser_of(user)


@pytest.fixture
def run(sample, user):
    return train(sample, user, members=["naive_bayes", "cosine", "decision_list"])


def choose(page, name, value):
    with page.expect_navigation():
        page.locator(f"select[name={name}]").select_option(value)


def back(page):
    """A page that comes from the back-forward cache fires no load event to wait for."""
    page.evaluate("window.left = true; setTimeout(() => history.back())")
    page.wait_for_function("() => !window.left && document.readyState === 'complete'")


def downloaded(page):
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download", exact=True).click()
    return list(csv.DictReader(io.StringIO(saved.value.path().read_text())))


def curl_parameters(page):
    address = page.locator("#command pre").inner_text().split()[-1].strip("'")
    return dict(parse_qsl(urlsplit(address).query))


@pytest.mark.parametrize("keeps_pages", [False, True], ids=["reloaded", "from the back-forward cache"])
def test_after_back_a_filter_shows_what_the_page_lists(run, user, browser_of, keeps_pages):
    page = browser_of(user, keeps_pages)
    for path in (f"/runs/{run.pk}/instances/", f"/runs/{run.pk}/reports/confusion/"):
        page.goto(path)
        page.evaluate("window.kept = true")
        choose(page, "system", "cosine")
        back(page)
        assert page.evaluate("'kept' in window") == keeps_pages
        expect(page.locator("select[name=system]")).to_have_value("consensus")

    page.goto("/tables/")
    page.locator("[name=run]").check()
    click(page, "Show")
    back(page)
    expect(page.locator("[name=run]")).not_to_be_checked()

    page.goto(f"/corpora/{run.corpus_id}/instances/?word=bank.n&sense=bank.row")
    choose(page, "word", "")
    assert "sense" not in page.url
    back(page)
    expect(page.locator("select[name=word]")).to_have_value("bank.n")
    choose(page, "split", "train")
    assert "sense=bank.row" in page.url


def test_download_and_the_curl_line_follow_the_export_s_controls(run, manager):
    manager.goto(f"/runs/{run.pk}/export/")
    manager.get_by_label("Format").select_option("csv")
    manager.get_by_label("Abstain below confidence").clear()
    everything = downloaded(manager)
    confident = [row["id"] for row in everything if float(row["confidence"]) >= 0.6]
    assert 0 < len(confident) < len(everything)

    manager.get_by_label("Abstain below confidence").fill("0.6")
    assert curl_parameters(manager)["min_confidence"] == "0.6"
    assert [row["id"] for row in downloaded(manager) if row["sense"]] == confident

    manager.get_by_label("System").select_option("cosine")
    click(manager, "Put a new token in this line")
    expect(manager.locator("#command")).to_contain_text("Bearer wsd_")
    assert curl_parameters(manager).items() >= {"system": "cosine", "min_confidence": "0.6"}.items()

    manager.goto(f"/runs/{run.pk}/export/?format=csv")
    manager.get_by_label("System").select_option("cosine")
    wanted = downloaded(manager)
    click(manager, "Corpora")
    back(manager)
    expect(manager.get_by_label("System")).to_have_value("cosine")
    assert curl_parameters(manager).items() >= {"system": "cosine", "format": "csv"}.items()
    assert downloaded(manager) == wanted != everything


def test_a_run_gets_the_options_that_the_form_shows_after_back(sample, manager):
    manager.goto(f"/corpora/{sample.pk}/")
    manager.get_by_text("Other presets").click()
    manager.get_by_label("Florian and Yarowsky").check()
    estimate = manager.locator("[data-estimate]")
    expect(estimate).to_have_text("Florian and Yarowsky (2002) · A few seconds (judged from the corpus's size)")
    manager.get_by_text("Change the preset").click()
    manager.locator("[name=members][value=cosine]").uncheck()
    expect(estimate).to_contain_text("before your changes")
    click(manager, "Corpora")
    back(manager)
    expect(manager.get_by_label("Florian and Yarowsky")).to_be_checked()
    expect(manager.locator("[name=members][value=cosine]")).not_to_be_checked()
    manager.locator("[data-launch] details").evaluate_all("all => all.forEach((each) => each.open = true)")
    manager.locator("[name=members][value=tbl]").uncheck()
    click(manager, "Train with these options")

    paper = PRESETS["paper"].config.to_dict()
    members = [name for name in paper["members"] if name not in ("cosine", "tbl")]
    assert sample.runs.get().config == paper | {"members": members}


def test_after_back_a_selection_is_counted_and_a_plan_previewed_as_they_stand(sample, manager):
    manager.goto(f"/corpora/{sample.pk}/instances/")
    manager.locator("[name=instances]").first.check()
    click(manager, "Corpora")
    back(manager)
    expect(manager.locator("[data-ticked]")).to_have_text("1 selected")

    manager.goto(f"/corpora/{sample.pk}/campaigns/new/")
    manager.locator("[name=budget]").fill("7")
    click(manager, "Corpora")
    back(manager)
    expect(manager.locator("[name=budget]")).to_have_value("7")
    expect(manager.locator(".plan aside")).to_contain_text("7 instances")


def test_after_back_files_do_not_get_the_names_of_those_dropped_before(user, browser_of):
    page, table = browser_of(user, keeps_pages=True), "lemma,context\nowl,an [[owl]]\n"
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.querySelector("[data-drop]").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.goto("/")
    for name in ("first.csv", "second.csv"):
        page.evaluate(drop, [name, table])
        page.wait_for_function("name => document.body?.innerText.includes(name)", arg=name)
        back(page)
        assert page.evaluate("document.querySelector('[data-status]').textContent").startswith("Drop files")
