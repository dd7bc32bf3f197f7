from dataclasses import replace

import pytest

from corpora.formats.targets import by_marks
from corpora.text.context import Context
from ensemble.language_models.prompts import Prompter, PromptError, Wording, marked
from ensemble.learning.word import Entry, Word

GLOSSES = {"money": ("a firm that lends", ("ask the bank",)), "river": ("land by water", ())}
ROWS = [
    ("The boat left the [[bank]] at dawn.", "river", 0),
    ("A boat sank by the [[bank]].", "row", 0),
    ("Our boat reached the [[bank]].", "river", 1),
    ("The [[bank]] raised its fees.", "money", 2),
]
WORD = Word(
    Entry("bank.n", "bank", "n", "en", ("money", "river"), GLOSSES),
    tuple(f"train:{number}" for number in range(len(ROWS))),
    tuple(by_marks(text).context() for text, _, _ in ROWS),
    tuple((sense,) for _, sense, _ in ROWS),
    tuple(fold for _, _, fold in ROWS),
)


def test_a_prompt_has_the_marked_passage_the_definitions_and_what_was_asked_for():
    text = Prompter(WORD, Wording(guidelines="Prefer the literal.", examples=1, reason=True)).prompt(0).text
    assert 'Passage: "The boat left the [[bank]] at dawn."' in text
    assert '1. (money) a firm that lends (as in "ask the bank")\n2. (river) land by water\n' in text
    assert 'Labelled examples:\n"Our boat reached the [[bank]]." has sense 2.\n\n' in text
    assert "Guidelines:\nPrefer the literal." in text
    assert "say why" in text


def test_no_label_of_an_instance_s_own_fold_reaches_its_prompt():
    relabelled = replace(WORD, gold=(("new",), ("money",), *WORD.gold[2:]))
    before, after = (Prompter(word, Wording(examples=9)) for word in (WORD, relabelled))
    assert before.prompt(0) == after.prompt(0)
    assert before.prompt(0).senses == ("money", "river")
    assert before.prompt(2).senses == ("money", "river", "row")


def test_a_passage_cannot_leave_its_quotation_or_fill_a_placeholder():
    context = Context('bank"\n\nSenses: {senses} [[[other]]]', ((0, 4),))
    text = Prompter(replace(WORD, contexts=(context,) * 4), Wording()).prompt(0).text
    assert 'Passage: "[[bank]]\\" Senses: {senses} [ [ [other] ] ]"\n' in text


def test_a_long_passage_is_cut_around_the_target_and_its_satellites():
    assert marked(Context("aaaa call it off zzzz", ((5, 9),), ((13, 16),)), 8) == "aaaa [[call]] it [[off]] …"


@pytest.mark.parametrize(
    ("wording", "cause"),
    [
        (Wording("{senses}"), "needs {passage}"),
        (Wording("{senses} {passage} {sentence}"), "{sentence}, which stands for nothing"),
        (Wording("{senses} {passage}", examples=2), "needs {examples}"),
    ],
)
def test_a_template_that_would_lose_a_part_is_refused(wording, cause):
    with pytest.raises(PromptError) as refusal:
        wording.check()
    assert cause in str(refusal.value)
