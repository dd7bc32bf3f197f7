from playwright.sync_api import expect

from tests.support import corpus_of


def test_a_word_is_found_by_typing(browser_of, user):
    words = ["bank", "banker", *(f"w{n}" for n in range(110))]
    corpus = corpus_of(user, train="lexelt,sense,context\n" + "".join(f"{w}.n,s,a [[{w}]]\n" for w in words))
    page = browser_of(user)
    page.goto(f"/corpora/{corpus.pk}/instances/")
    word = page.get_by_label("Word", exact=True)
    word.press_sequentially("BANK")
    expect(page.locator("datalist option")).to_have_text(["bank.n", "banker.n"])
    word.press("Enter")
    expect(page.get_by_role("heading", name="Senses of bank.n")).to_be_visible()
    page.go_back()
    expect(word).to_have_value("")
    word.press_sequentially("zebra")
    word.press("Enter")
    expect(page.locator("input:invalid")).to_have_value("zebra")
    word.press("Control+a")
    word.press_sequentially("banke")
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("heading", name="Senses of banker.n")).to_be_visible()

    page.goto(f"/corpora/{corpus.pk}/campaigns/new/?order=random")
    page.get_by_text("Only some words").click()
    page.get_by_label("Add a word").press_sequentially("w17")
    page.get_by_label("Add a word").press("Enter")
    expect(page.get_by_label("w17.n")).to_be_checked()
    expect(page.locator(".total").first).to_contain_text("of 1 word")
