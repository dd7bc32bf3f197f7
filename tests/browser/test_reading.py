from playwright.sync_api import expect

from adjudication.judging.decisions import standing
from corpora.models import Instance
from tests.support import all_words, corpus_of


def test_a_document_is_read_and_decided_by_keyboard(browser_of, user):
    sentences = [f"In sentence {n} the [bank] had a [seal] , and a good many other words went by ." for n in range(60)]
    corpus = corpus_of(user, **all_words(sentences))
    page = browser_of(user)
    page.goto(f"/corpora/{corpus.pk}/documents/")
    page.get_by_role("link", name="d000").click()
    panel, settled = page.locator("#target"), page.locator("#text .settled")

    expect(panel).to_contain_text("d000.s000.t004")
    page.keyboard.press("2")
    expect(panel).to_contain_text("d000.s000.t007")
    page.locator(".option").first.dblclick()
    expect(settled).to_have_count(2)
    expect(panel).to_contain_text("d000.s001.t004")
    page.keyboard.press("z")
    expect(settled).to_have_count(1)
    expect(panel).to_contain_text("d000.s000.t007")
    [decision] = standing(corpus)
    assert (decision.instance.name, decision.senses[0].name) == ("d000.s000.t004", "bank%1:01:00::")

    page.reload()
    expect(panel).to_contain_text("d000.s000.t007")
    page.locator("#text .target").last.click()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("heading", name="page 2 of 2")).to_be_visible()
    page.go_back()
    expect(settled).to_have_count(1)

    last = Instance.objects.get(name="d000.s059.t007")
    page.goto(f"/instances/{last.pk}/")
    page.get_by_role("link", name="Read it in").click()
    expect(panel).to_contain_text(last.name)
