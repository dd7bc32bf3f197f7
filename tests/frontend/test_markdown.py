import pytest
from bs4 import BeautifulSoup

from frontend.markdown import markdown
from tests.campaign_support import start


def parsed(text):
    return BeautifulSoup(markdown(text), "html.parser")


def test_markdown_is_rendered_below_the_page_s_own_headings():
    page = parsed("# Rules\n\n- Take the **literal** sense\n\n| a | b |\n|---|---|\n| 1 | 2 |\n")
    assert [page.h3.text, page.li.strong.text, page.td.text] == ["Rules", "literal", "1"]


def test_plain_text_keeps_its_lines_and_gets_its_links():
    page = parsed("First line\nSee https://example.org/rules")
    assert page.br
    assert (page.a["href"], page.a["target"]) == ("https://example.org/rules", "_blank")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVaScRiPt&colon;alert(1)) <data:text/html,x> [c](/sign-out/) [d](//example.org)",
        "![a](data:image/png;base64,AAAA)",
    ],
)
def test_markup_and_addresses_that_are_not_the_web_s_stay_text(text):
    assert [element.name for element in parsed(text).find_all()] == ["p"]


def test_an_image_is_a_link_and_is_not_fetched():
    page = parsed("![diagram](https://example.org/a.png)")
    assert (page.img, page.a["href"]) == (None, "https://example.org/a.png")


def test_a_long_card_is_shortened_in_its_tables_and_keeps_what_follows():
    page = parsed("| Word |\n|---|\n" + "| w |\n" * 22_000 + "\n## Agreement\n\n" + "x " * 60_000 + "<b>end</b>")
    assert (len(page.select("tbody tr")), page.h4.text) == (200, "Agreement")
    assert "21,800" in page.em.text
    assert page.pre.text.endswith("<b>end</b>")


def test_guidelines_and_imported_cards_are_rendered_on_their_pages(api, client, user, sample):
    campaign = start(api, sample, budget=2, guidelines="Be **literal**.")
    sample.source_cards.create(revision=1, text="# Theirs\n\nBe **literal**.")
    client.force_login(user)
    for path in (f"/campaigns/{campaign.pk}/", f"/assignments/{campaign.pk}/", f"/corpora/{sample.pk}/releases/"):
        assert "Be <strong>literal</strong>." in client.get(path).text, path
