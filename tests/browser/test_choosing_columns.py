from playwright.sync_api import expect

from tests.browser.steps import click

TABLES = {
    "de.csv": "Wort;Satz;Lesart\nBank;Die [[Bank]];Geld\n",
    "two.csv": "lemma,context,label,gold\nBank,Eine Bank,Sitz,geld\n",
}


def test_a_table_s_columns_are_asked_for_until_they_are_chosen(page):
    files = [{"name": name, "mimeType": "text/csv", "buffer": text.encode()} for name, text in TABLES.items()]
    page.locator("[type=file]").set_input_files(files)
    page.get_by_label("Corpus name").fill("Mine")
    german, doubtful = (page.get_by_role("row").filter(has_text=name) for name in TABLES)
    for field, column in {"context": "Satz", "lexelt": "Wort", "senses": "Lesart"}.items():
        german.locator(f"[name$='-{field}']").select_option(column)
    click(page, "Preview again")
    expect(german.locator("[name^=role]")).to_have_value("train")
    expect(doubtful).to_contain_text("could be in “label” or “gold”")
    page.set_viewport_size({"width": 360, "height": 800})
    fault = doubtful.locator(".bad").bounding_box()
    assert fault["x"] + fault["width"] <= 360

    doubtful.locator("[name$='-senses']").select_option("gold")
    click(page, "Import")
    expect(page.get_by_text("“Geld” is not “geld”")).to_be_visible()
