"""What could be misread is read rightly, noted or refused."""

import pytest

from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose, propose_all, read_file
from corpora.importing.matching.assemble import assemble
from corpora.text.finding import Entry, Finder
from tests.support import instance, lexelt, record, source

SENSES = "lemma,pos,sense\nbanca,n,a\nbank,n,money\nbank,n,rise or slope\n"


def from_text(data):
    return assemble([read_file(source(data, "it.txt"), "text"), read_file(source(SENSES), "inventory")], "it")


def test_a_guessed_encoding_is_noted_with_the_text_that_it_gives():
    text = "La banca è chiusa perché è lunedì."
    assert not any("guessed" in note for note in from_text(text).notes)
    for data in (text.encode("cp1252"), text.encode() + " Sì.".encode("cp1252")):
        found = from_text(data)
        assert "it.txt: its encoding was guessed" in found.notes[0]
        assert found.lexelts[0].instances[0].context.text in found.notes[0]


@pytest.mark.parametrize(
    ("name", "role"), [("bread meal.txt", "text"), ("licensed.txt", "text"), ("README.md", "skip")]
)
def test_only_a_real_readme_is_left_out(name, role):
    assert propose(source("Some words about a bank.", name)).role == role


def test_bold_type_is_not_taken_for_the_target_against_the_lemma():
    with pytest.raises(InputError, match="is in bold"):
        record(train="lexelt,context,sense\nbank.n,**Note** the bank fell.,a\n")
    context = record(train="lexelt,context,sense\nbank.n,<b>The [[bank]] fell</b>,a\n").lexelts[0].instances[0].context
    assert context.text[slice(*context.spans[0])] == "bank"


def test_labels_are_held_against_the_sense_list():
    table = "lexelt,context,sense\nbank.n,a [[bank]],mony\nbank.n,the [[bank]],rise or slope\n"
    found = record("en", train=table, inventory=SENSES)
    assert [each.senses for each in found.lexelts[0].instances] == [("mony",), ("rise or slope",)]
    assert "Labels that the definitions lack, kept as senses of their own: 1 in all: mony (bank.n)" in found.notes


@pytest.mark.parametrize("newline", ["\r", "\r\n", "\r\r\n"])
def test_an_empty_line_stays_one_with_any_newline(newline):
    assert source(f"a{newline}{newline}b").text == "a\n\nb"


@pytest.mark.parametrize(
    ("language", "lemma", "written"),
    [("tr", "ışık", "Işık"), ("tr", "iş", "İş"), ("en", "field", "ﬁelds"), ("en", "window", "win\xaddow")],
)
def test_typesetting_and_capitals_hide_no_word(language, lemma, written):
    assert list(Finder(language, [Entry("w", lemma, "n")]).find(f"- {written} -")) == [("w", 2, 2 + len(written), ())]


def test_a_system_s_answers_never_become_gold_beside_a_key():
    key, answers = ("".join(f"w w.{n} {senses[n % 2]}\n" for n in range(20)) for senses in ("aa", "ab"))
    assert [each.role for each in propose_all([source(answers, "mine"), source(key, "key")])] == ["answers", "key"]
    with pytest.raises(InputError, match="disagrees with another key"):
        record(test=lexelt("w", *(instance(f"w.{n}") for n in range(20))), key=[answers, key])


def test_what_r_and_pandas_write_is_not_taken_for_a_sense():
    def senses(cell):
        return record(train=f"lemma,sentence,sense\nbank,a bank,{cell}\n").lexelts[0].instances[0].senses

    assert (senses("\"['a', 'b']\""), senses('"[""NA""]"')) == (("a", "b"), ("NA",))
    with pytest.raises(InputError, match="may mean no sense"):
        senses("NA")


def test_words_that_differ_only_in_case_are_noted():
    found = record("en", train="lemma,context,sense\nbank,a bank,x\nBank,the bank,y\n")
    assert found.notes == ["Kept as separate words, though spelt almost alike: bank and Bank"]
