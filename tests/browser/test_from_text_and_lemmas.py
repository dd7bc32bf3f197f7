"""The tutorial's path: text and three lemmas, with no sense list, to named senses, a campaign and a trained run."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import click
from tests.raw_text import text_files

LEMMAS = ("bank.n", "charge.n", "draw.v")


def name_sense(page, name):
    """The first three of the chosen lines, which are the most typical, get a new sense."""
    page.get_by_label("This page").uncheck()
    for line in page.locator("[name=instances]").all()[:3]:
        line.check()
    page.get_by_label("Name of the new sense").fill(name)
    page.get_by_role("button", name="Give this sense").dblclick()
    expect(page.locator(".callout.success")).to_contain_text(f"Added the sense {name}. 3 instances labelled")
    expect(page.locator("main > .error:visible")).to_have_count(0)


def serious_faults(page):
    page.evaluate(Axe().axe_script)
    violations = page.evaluate("async () => (await axe.run({resultTypes: ['violations']})).violations")
    return [(each["id"], each["nodes"][0]["html"]) for each in violations if each["impact"] in ("serious", "critical")]


def draw_round_everything(page):
    box = page.locator(".map svg").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    for across, down in ((1, 0), (1, 1), (0, 1)):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
    page.mouse.up()


def test_text_and_three_lemmas_become_named_senses_a_campaign_and_a_run(page, small_encoder):
    page.set_viewport_size({"width": 1300, "height": 1000})
    texts = {name: text for name, text in text_files().items() if name.endswith(".txt")}
    files = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in texts.items()]
    page.locator("[type=file]").set_input_files(files)
    page.get_by_label("Words to look for").fill("\n".join(LEMMAS))
    page.get_by_label("Corpus name").fill("Mine")
    page.get_by_label("Language code").fill("en")
    page.get_by_label("Instances for each word").fill("24")
    click(page, "Find the words")
    click(page, "Import")
    opening = page.get_by_role("link", name="Open the dashboard")  # only if the import has notes
    opening.or_(page.get_by_role("link", name="Dashboard", exact=True)).click()

    click(page, "Map")
    page.locator("circle[data-use]").first.hover(force=True)
    expect(page.get_by_role("tooltip").locator("mark")).to_be_visible()
    draw_round_everything(page)
    expect(page.locator("#chosen .line")).to_have_count(24)
    page.reload()
    assert serious_faults(page) == []
    name_sense(page, "everything")
    page.get_by_role("button", name="Undo your last labels").click()
    expect(page.get_by_text("has no senses yet")).to_be_visible()
    page.locator("circle[data-cluster='2']").first.click(force=True)
    expect(page.locator("#chosen h2")).to_contain_text("Cluster 2")
    page.go_back()
    for word in LEMMAS:
        page.get_by_role("combobox", name="Word").select_option(word)
        expect(page.locator(".map-card h2")).to_contain_text(word)
        for number in (1, 2):
            click(page, f"Cluster {number}")
            name_sense(page, f"{word[:-2]}-{number}")
        expect(page.locator(".legend li")).to_have_count(3)

    click(page, "Campaigns")
    click(page, "New campaign")
    page.get_by_label("Budget").fill("6")
    page.get_by_label("People for each instance").fill("1")
    expect(page.get_by_text("3 words have few labels")).to_be_visible()
    click(page, "Start the campaign")
    campaign = page.url
    page.goto(campaign.replace("/campaigns/", "/assignments/"))
    click(page, "Close")
    for done in range(6):
        expect(page.locator("#done")).to_have_text(str(done))
        page.keyboard.press(str(done % 2 + 1))
    expect(page.locator("#done")).to_have_text("6")
    page.goto(f"{campaign}agreement/")
    expect(page.get_by_text("6 chosen to represent their word's clusters")).to_be_visible()

    click(page, "Mine")
    click(page, "Dashboard")
    click(page, "Train")
    expect(page.locator("#leaderboard")).to_be_visible()
    click(page, "Mine")
    click(page, "Map")
    page.get_by_label("Colour by").select_option("prediction")
    expect(page.locator(".dots [class^=sense-] circle")).to_have_count(24)
    assert serious_faults(page) == []
