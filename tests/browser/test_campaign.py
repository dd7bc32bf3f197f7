import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import press
from tests.support import instance, lexelt

MARKUP = "<img src=x onerror=alert(1)>"
ARABIC = "Sami جلس على <head>ضفة</head> النهر طوال المساء."


@pytest.fixture
def corpus(installed):
    """A word with forty senses and one in Arabic, with no labels."""
    contexts = [f"Before it. Case {n} is <head>set</head> here. After it." for n in range(1, 7)]
    words = lexelt("set.v", *(instance(n, context=text) for n, text in enumerate(contexts, 1)))
    senses = [f"set,v,s{n},meaning number {n}{' of jelly' * (n == 33)} {MARKUP * (n == 2)}" for n in range(1, 41)]
    (installed.folder / "words.xml").write_text(words + lexelt("ضفة.n", instance(7, context=ARABIC)))
    (installed.folder / "senses.csv").write_text("\n".join(["lemma,pos,sense,definition", *senses, "ضفة,n,a,شاطئ"]))
    installed.run("import_corpus", "new", "--unlabelled", "words.xml", "--inventory", "senses.csv")


@pytest.fixture
def call(corpus, installed, page):
    return installed.client()


@pytest.fixture
def screen(call, installed, page):
    """Starts a campaign for one judge, and opens its screen. Gives a reader of the stored judgements."""

    def open_for(word):
        call("campaigns/", {"corpus": 1, "judges": 1, "words": [word]})
        page.goto(f"{installed.url}/assignments/1/")
        expect(page.get_by_role("dialog")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator(".stage .sentence")).to_be_visible()
        return lambda: [(each["senses"], each["status"]) for each in call("judgements/")["results"]]

    return open_for


def tab_to(page, control):
    expect(control).to_be_visible()
    for _ in range(80):
        if control.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The Tab key never reaches {control}")


def follow(page, name):
    named = re.compile(f"^{name}")
    tab_to(page, page.get_by_role("link", name=named).or_(page.get_by_role("button", name=named)).first)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def invited(manager, role, name):
    tab_to(manager, manager.get_by_label("Invite someone as"))
    manager.keyboard.type(role)
    follow(manager, "Make a link")
    page = manager.context.browser.new_page()
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(manager.locator("pre").inner_text())
    tab_to(page, page.get_by_label("Username"))
    page.keyboard.type(name)
    for label in ("Password", "Password confirmation"):
        tab_to(page, page.get_by_label(label, exact=True))
        page.keyboard.type("a long password")
    follow(page, "Join")
    return page


def work_through(page, keys_by_case):
    """Waits for no reply between two instances, as the next is already loaded."""
    left, sentence = dict(keys_by_case), page.locator(".stage .sentence")
    while left:
        press(page, left.pop(int(sentence.inner_text().split()[1])))
    expect(page.locator(".ending")).to_be_visible()
    expect(page.locator("#done")).to_have_text(str(len(keys_by_case)))


def test_two_annotators_and_an_adjudicator_go_from_invitation_to_exported_gold_by_keyboard(corpus, page):
    page.reload()
    for name in ("new", "Campaigns", "New campaign"):
        follow(page, name)
    tab_to(page, page.get_by_text("Only some words"))
    press(page, "Enter Tab Space")
    tab_to(page, page.get_by_label("Guidelines"))
    page.keyboard.type(f"Prefer the literal sense. {MARKUP}")
    expect(page.locator(".plan aside")).to_contain_text(re.compile(r"6 instances of 1 word.*12 judgements", re.DOTALL))
    for name in ("Start the campaign", "new", "Members"):
        follow(page, name)
    first, second = (invited(page, "Annotator", name) for name in ("first", "second"))
    third = invited(page, "Adjudicator", "third")

    alike = {2: "m 1 x 2 Enter", 3: "u", 4: "n"}
    plans = {
        first: {1: "/ j e l l y Enter", **alike, 5: "p", 6: "f h m Enter 2"},
        second: {1: "x 0", **alike, 5: "1", 6: "ArrowDown ArrowDown ArrowDown Enter"},
    }
    for person, keys in plans.items():
        follow(person, "Start")
        expect(person.get_by_role("dialog")).to_contain_text(f"Prefer the literal sense. {MARKUP}")
        press(person, "Escape")
        expect(person.locator("[data-sense=s2]")).to_contain_text(MARKUP)
        expect(person.get_by_text("After it.")).to_be_hidden()
        press(person, "c 9 z s z")
        expect(person.get_by_text("After it.")).to_be_visible()
        work_through(person, keys)

    for name in ("Campaigns", "Campaign 1", "Flags"):
        follow(third, name)
    expect(third.locator(".remark")).to_have_text(re.compile("first.*hm", re.DOTALL))
    follow(third, "Conflicts")
    expect(third.locator(".stage .sides")).to_contain_text(re.compile("first.*second", re.DOTALL))
    work_through(third, {5: "p", 6: "4"})
    follow(third, "Agreement")
    expect(third.locator("#overall").get_by_role("row", name="Observed agreement")).to_contain_text("0.667")
    assert set(re.findall(r"66\.\d+", " ".join(third.locator("#matrix svg text").all_text_contents()))) == {"66.7"}
    follow(third, "Overview")
    tab_to(third, third.get_by_role("link", name="The corpus with its gold"))
    with third.expect_download() as saved:
        press(third, "Enter")
    gold = {row["id"]: row["senses"] for row in csv.DictReader(io.StringIO(saved.value.path().read_text()))}
    assert gold == {"1": "s33", "2": "s1 or s25", "3": "U", "4": "", "5": "P", "6": "s4", "7": ""}
    with third.expect_download() as saved:
        press(third, "Tab Enter")
    sources = {row["id"]: row["source"] for row in csv.DictReader(io.StringIO(saved.value.path().read_text()))}
    assert sources == dict.fromkeys("1234", "agreed") | dict.fromkeys("56", "adjudicated")


def test_answers_outlast_a_lost_connection_a_lost_reply_and_a_reload(screen, page):
    stored = screen("set.v")
    page.context.set_offline(True)
    press(page, "1 2")
    expect(page.locator("#trouble")).to_contain_text("can't be reached. 2 answers are not saved yet")
    expect(page.locator("#saved")).to_have_text("Not saved yet")
    assert stored() == []
    page.context.set_offline(False)
    expect(page.locator("#saved")).to_contain_text("Saved: meaning number 2")
    expect(page.locator("#trouble")).to_be_empty()

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route(page.url, lose_the_reply)
    press(page, "3")
    expect(page.locator("#saved")).to_have_text("Not saved yet")
    press(page, "4")
    assert len(stored()) == 3
    page.context.set_offline(True)
    page.unroute_all(behavior="wait")
    page.goto("about:blank")
    page.context.set_offline(False)
    page.go_back()
    expect(page.locator("#done")).to_have_text("4")
    assert stored() == [([f"s{n}"], "current") for n in range(1, 5)]


def test_right_to_left_text_is_shown_so_and_an_answer_can_be_changed_until_the_close(screen, installed, page):
    stored = screen("ضفة.n")
    assert page.locator(".stage .sentence").evaluate("line => getComputedStyle(line).direction") == "rtl"
    press(page, "1")
    for name in ("Review your answers", "Change"):
        follow(page, name)
    expect(page.locator("[data-sense=a]")).to_contain_text("your answer")
    with page.expect_navigation():
        press(page, "u")
    follow(page, "Change")
    expect(page.locator("[data-sense=U]")).to_contain_text("your answer")
    installed.run("shell", "-c", "Campaign.objects.update(state='closed')")
    press(page, "p")
    expect(page.locator("#trouble")).to_contain_text("is closed")
    assert stored() == [(["a"], "replaced"), (["U"], "current")]


def test_an_open_screen_gets_the_senses_that_a_split_made(screen, call, page):
    stored = screen("set.v")
    call("senses/1/split/", {"parts": [{"id": "s1a"}, {"id": "s1b"}]})
    page.locator("[data-sense=s1]").click()
    expect(page.locator("#trouble")).to_contain_text(re.compile("has been retired.*set.v have changed", re.DOTALL))
    expect(page.locator("[data-sense=s1]")).to_have_count(0)
    page.locator("[data-sense=s1b]").click()
    expect(page.locator("#done")).to_have_text("1")
    assert stored() == [(["s1b"], "current")]
