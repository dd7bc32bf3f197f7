import re
import subprocess
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.steps import click, train

TRAINING_TIME = 900_000
"""In milliseconds. The workers give way to the tests that run beside this one."""


def adjudicate(page, keys):
    for key, decided in keys:
        expect(page.locator(".stage .sentence")).to_be_visible()
        with page.expect_response(re.compile("adjudicate")):
            page.keyboard.press(key)
        expect(page.locator("#done")).to_have_text(str(decided))


@pytest.mark.unmigrated
def test_a_newcomer_walks_the_loop_on_senseval_2_english(public_data, small_encoder, page):
    folder = public_data / "senseval2-english"
    roles = {
        "eng-lex-sample.training.xml": "train",
        "eng-lex-samp.evaluation.xml": "test",
        "key": "key",
        "sensemap": "sensemap",
    }
    page.locator("[type=file]").set_input_files([folder / name for name in roles])
    for name, role in roles.items():
        expect(page.get_by_label(name, exact=True)).to_have_value(role)
    page.get_by_label("Corpus name").fill("English")
    click(page, "Import")
    expect(page.get_by_label("Progress")).to_be_visible()
    # The official test set repeats some training sentences.
    expect(page.locator(".notes li")).to_have_text([re.compile(r"also in the training data.*: 25 \(bar\.40333")])
    click(page, "Open the dashboard")
    expect(page.locator(".figures")).to_contain_text(re.compile(r"73.*8,611.*4,328", re.DOTALL))

    click(page, "Train")
    expect(page.locator(".units .done").first).to_be_visible(timeout=TRAINING_TIME)
    expect(page.locator(".units li")).to_have_count(73)
    accuracy = page.locator("#leaderboard")
    expect(accuracy.get_by_role("row", name="Most frequent sense")).to_contain_text("48.2", timeout=TRAINING_TIME)
    assert float(accuracy.locator("tr.strong [data-value]").first.get_attribute("data-value")) >= 63

    click(page, "Analysis")
    page.locator(".chart a rect").first.click()
    expect(page.get_by_label("Against")).not_to_have_value("")
    page.locator(".case .sentence").first.click()
    expect(page.get_by_role("heading", name="Why each classifier said so")).to_be_visible()

    page.go_back()
    click(page, "Adjudicate")
    adjudicate(page, [("1", 1), ("2", 2), ("s", 2), ("u", 3), ("z", 2), ("1", 3)])
    click(page, "Retrain on the latest gold")
    expect(page.locator("#decisions-used")).to_contain_text(re.compile(r"3\s*decisions used in training"))

    click(page, "Export")
    click(page, "Put a new token in this line")
    expect(page.locator("pre")).to_contain_text("Bearer wsd_")
    fetched = subprocess.check_output(page.locator("pre").inner_text(), shell=True, text=True)
    assert len(fetched.splitlines()) == 4328


def test_the_sample_s_reports_draw_download_and_fit_a_phone(page):
    click(page, "Load the sample")
    train(page, "Florian and Yarowsky")
    expect(page.locator("h1 .badge")).to_have_text("paper")
    click(page, "Analysis")
    click(page, "Studies")
    click(page, "Start: Each member's contribution")
    expect(page.locator("#loss-by-size svg")).to_be_visible()

    page.set_viewport_size({"width": 375, "height": 700})
    charts = 0
    for place in ("Results", "Review", "Analysis", "Export"):
        click(page, place)
        assert is_one_line(page.get_by_label("Run", exact=True)), place
        for tab in page.get_by_label("Pages of this place").get_by_role("link").all_inner_texts():
            if tab != "Ask a language model":  # which leaves the run, to set one up
                click(page, tab)
                assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), tab
                charts += count_saved_charts(page)
    assert charts >= 12


def is_one_line(navigation):
    boxes = [link.bounding_box() for link in navigation.get_by_role("link").all()]
    return len({box["y"] for box in boxes}) == 1 and boxes[-1]["x"] + boxes[-1]["width"] <= 375


def count_saved_charts(page):
    buttons = page.get_by_role("button", name="SVG").all()
    for button in buttons:
        with page.expect_download() as saved:
            button.click()
        svg = ElementTree.parse(saved.value.path()).getroot()
        assert len(svg.findall(".//{http://www.w3.org/2000/svg}text")) > 5, page.url
    return len(buttons)


def test_a_newcomer_settles_a_disagreement_in_at_most_six_clicks(small_encoder, page):
    """They press the one blue button of each page, and never scroll."""
    page.set_viewport_size({"width": 1280, "height": 800})
    clicked = []
    for words in ("Load the sample", "Train", "Review the"):
        button = page.locator(".primary:visible")
        expect(button).to_contain_text(words, timeout=TRAINING_TIME)
        expect(button).to_be_in_viewport(ratio=1)
        clicked.append(button.inner_text())
        button.click()
    disputed = int(re.fullmatch(r"Review the (\d+) disputed instances", clicked[-1])[1])
    expect(page.locator("#left")).to_have_text(str(disputed))
    with page.expect_response(re.compile("adjudicate")):
        page.locator("#senses .option").first.click()  # the fourth click
    expect(page.locator("#done")).to_have_text("1")
    expect(page.locator("#left")).to_have_text(str(disputed - 1))

    click(page, "Sample")
    expect(page.locator("#next .primary")).to_have_text(f"Review the {disputed - 1} disputed instances")
