import pytest

from corpora.text.context import Context
from corpora.text.markup import blank_markup
from corpora.text.tokens import REACH, tokenise
from tests.toy_words import context


def test_markup_is_told_from_bracketed_text():
    text = "[p] He [the head] wrote [hi r=it]this[/hi] [sic transit] [/div2] [sic]"
    assert blank_markup(text).split() == ["He", "[the", "head]", "wrote", "this", "[sic", "transit]"]
    assert blank_markup(text).index("this") == text.index("this")


@pytest.mark.parametrize(
    ("marked", "forms", "target"),
    [
        ("[p] Fine <art>you like [/p]", ["Fine", "art", "you", "like"], 1),
        ("I don't owe the <bank>'s 3.50", ["I", "do", "n't", "owe", "the", "bank", "'s", "3.50"], 5),
        ("a <post office> here", ["a", "post office", "here"], 1),
        ("🙂 cafe\u0301 <bar>", ["🙂", "cafe\u0301", "bar"], 2),
        ("我在<银行>里", ["我", "在", "银行", "里"], 2),
        ("one <bar> and another <bar>", ["one", "bar", "and", "another", "bar"], 1),
    ],
)
def test_the_target_is_one_token_whatever_surrounds_it(marked, forms, target):
    tokens = tokenise(context(marked))
    assert [
        context(marked).text[start:end] for start, end in zip(tokens.edges[::2], tokens.edges[1::2], strict=True)
    ] == forms
    assert (tokens.forms, tokens.target) == (forms, target)


def test_a_long_context_is_read_only_near_the_target():
    tokens = tokenise(context("a " * REACH + "<bar>" + " b" * REACH))
    assert len(tokens.forms) == REACH + 1


def test_a_tagged_file_keeps_its_tokens_and_tags():
    tags = ((0, 4, "IN"), (5, 9, "NN"), (10, 14, "FW"))
    tokens = tokenise(Context("on-a line e.g.", ((5, 9),), tags=tags))
    assert (tokens.forms, tokens.tags, tokens.target) == (["on-a", "line", "e.g."], ["IN", "NN", "FW"], 1)


def test_a_text_that_targets_share_is_split_once_into_the_same_tokens(monkeypatch):
    text = "[p] (He) didn't pay 1,000.5% -- O'Neil's river_bank, well-known... ``銀行'' é 's1 [hi r=it]x[/hi]"
    spans = [(start, end) for start in range(len(text)) for end in range(start + 1, min(start + 12, len(text) + 1))]
    for span in spans:
        assert tokenise(Context(text, (span,), shared=True)) == tokenise(Context(text, (span,)))
    monkeypatch.setattr("corpora.text.tokens._TOKEN", None)
    assert tokenise(Context(text, ((16, 19),), shared=True)).forms[:7] == [
        "(",
        "He",
        ")",
        "did",
        "n't",
        "pay",
        "1,000.5",
    ]
