from playwright.sync_api import expect

from tests.browser.steps import click, train
from tests.raw_text import text_files


def test_raw_text_becomes_a_release_that_imports_back(page, tmp_path):
    page.on("dialog", lambda dialog: dialog.accept())
    files = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in text_files().items()]
    page.locator("[type=file]").set_input_files(files)
    page.get_by_label("Corpus name").fill("Mine")
    page.get_by_label("Language code").fill("en")
    page.get_by_label("Instances for each word").fill("40")
    click(page, "Find the words")
    expect(page.get_by_role("group", name="zebra.n")).to_contain_text("Not in the text")
    page.get_by_role("group", name="draw.v").get_by_label("drawing").uncheck()
    click(page, "Import")
    click(page, "Open the dashboard")
    dashboard = page.url
    click(page, "Set aside")

    click(page, "Campaigns")
    click(page, "New campaign")
    page.get_by_label("Budget").fill("12")
    page.get_by_label("People for each instance").fill("1")
    page.get_by_text("Only some words").click()
    page.get_by_label("bank.n").check()
    click(page, "Start the campaign")
    page.goto(page.url.replace("/campaigns/", "/assignments/"))
    click(page, "Close")
    for done in range(12):
        expect(page.locator("#done")).to_have_text(str(done))
        page.keyboard.press(str(done % 3 + 1))
    expect(page.locator("#done")).to_have_text("12")

    page.goto(dashboard)
    click(page, "Senses")
    other = page.get_by_role("group", name="other", exact=True)
    other.get_by_text("Split", exact=True).click()
    other.get_by_label("Id of part 1").fill("store")
    other.get_by_label("Id of part 2").fill("row")
    click(page, "Split other")
    expect(page.locator(".callout.success")).to_contain_text("sent back for judgement: 4")

    page.goto(f"{dashboard}instances/?word=draw.v&split=unlabelled&sort=right")
    lines = page.locator("[name=instances]")
    lines.nth(1).click()
    lines.nth(5).click(modifiers=["Shift"])
    page.get_by_label("Sense to give").select_option("pull")
    click(page, "Give this sense")
    expect(page.get_by_text("5 instances labelled")).to_be_visible()

    page.locator(".line").first.click()
    page.get_by_text("Correct its target").click()
    page.get_by_label("Select the right words").evaluate("box => box.setSelectionRange(0, box.value.indexOf(' '))")
    expect(page.get_by_label("Start")).to_have_value("0")
    click(page, "Make this the target")
    assert page.locator(".context").inner_text().startswith(page.locator(".context mark").inner_text())

    click(page, "Dashboard")
    train(page, "Florian and Yarowsky")
    expect(page.locator("#leaderboard")).to_be_visible()

    page.goto(dashboard)
    counts = page.locator(".figures b").all_inner_texts()[:4]
    assert counts[1] == "13"
    click(page, "Releases")
    page.get_by_label("Name").fill("v1")
    page.get_by_label("Licence").fill("CC0")
    click(page, "Make the release")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download v1").click()
    saved.value.save_as(archive := tmp_path / saved.value.suggested_filename)

    click(page, "Corpora")
    page.locator("[type=file]").set_input_files(archive)
    expect(page.get_by_label("Corpus name")).to_have_value("mine-v1")
    click(page, "Import")
    click(page, "Open the dashboard")
    assert page.locator(".figures b").all_inner_texts()[:4] == counts
    click(page, "Senses")
    expect(page.get_by_role("group", name="row", exact=True)).to_contain_text("under other")
