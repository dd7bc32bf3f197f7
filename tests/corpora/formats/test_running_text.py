import pytest

from corpora.formats.answers import write_answer
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import read_file
from corpora.importing.matching.assemble import assemble, matched_forms
from corpora.importing.matching.occurrences import Sampling
from corpora.text.analyser import BuiltInAnalyser
from corpora.text.finding import Entry, Finder
from tests.corpora.formats.samples import ALL_WORDS, CONLLU
from tests.support import record, source

BANK = "lemma,pos,sense\nbank,n,money\n"


def files(senses=BANK, **texts):
    documents = [read_file(source(text, f"folder/{name}.txt"), "text") for name, text in texts.items()]
    return [read_file(source(senses), "inventory"), *documents]


def targets(word):
    return [i.context.text[slice(*i.context.spans[0])] for i in word.instances]


@pytest.mark.parametrize(
    ("language", "entry", "text", "expected"),
    [
        ("en", ("win", "v"), "She won, wins, and won't be winning wine.", ["won", "wins", "winning"]),
        ("en", ("remain", "v"), "It Remains so", ["Remains"]),
        ("en", ("hop", "v"), "hoping to be hopping", ["hopping"]),
        ("en", ("give up", "v"), "He gave up; they give. Up!", ["gave up"]),
        ("es", ("órgano", "n"), "Los ÓRGANOS del organismo", ["ÓRGANOS"]),
        ("de", ("Bank", "n"), "😀 Auf Bänken", ["Bänken"]),
        ("eu", ("etxe", "n"), "Gure etxean eta etxera", ["etxean", "etxera"]),
        ("zh", ("银行", "n"), "我去银行了", ["银行"]),
        ("qaa", ("כלב", "n", ["כלבים"]), "שני כלבים, כלב אחד וכלבה", ["כלבים", "כלב"]),
    ],
)
def test_a_word_is_found_in_its_inflections(language, entry, text, expected):
    assert [text[hit.start : hit.end] for hit in Finder(language, [Entry("w", *entry)]).find(text)] == expected


def test_the_tagger_chooses_between_a_noun_and_a_verb():
    finder = Finder("en", [Entry("n", "play", "n"), Entry("v", "play", "v")])
    assert [hit.word for hit in finder.find("They will play in the play. He played.")] == ["v", "n", "v"]


def test_an_instance_keeps_its_document_and_neighbours_and_repeats_are_dropped():
    text = "One. Two. Three. Dr. Lee saw the bank. Five. Six. Seven."
    corpus = assemble(files(f"{BANK}yew,n,tree\n", a=text, b="Dr.  Lee saw the bank.\nSteep banks."), "en")
    first, second = corpus.lexelts[0].instances
    assert (first.context.text, first.document) == ("Two. Three. Dr. Lee saw the bank. Five. Six.", "a.txt")
    assert (second.document, second.split, len(corpus.lexelts)) == ("b.txt", "unlabelled", 1)
    assert corpus.notes[0] == "Occurrences dropped as their sentence came before: 1."
    assert corpus.notes[1].startswith("Not found in the text: yew.n.")


def test_a_sample_is_seeded_and_grows_without_changing():
    def drawn(size, seed):
        text = " ".join(f"The bank number {n}." for n in range(100))
        return {i.id for i in assemble(files(a=text), "en", Sampling(size, seed)).lexelts[0].instances}

    assert len(drawn(10, 1)) == 10
    assert drawn(10, 1) < drawn(20, 1)
    assert drawn(10, 1) != drawn(10, 2)


def test_forms_are_previewed_and_can_be_left_out():
    given = {"senses": "lemma,pos,sense\nfind,v,1\n", "a": "We found it. They found us. She finds it."}
    forms = matched_forms(files(**given), "en", [], lambda _: None)["find.v"]
    assert [(form, count) for form, count, _ in forms] == [("found", 2), ("finds", 1)]
    assert targets(assemble(files(**given), "en", Sampling(left_out={"find.v": ["Found"]})).lexelts[0]) == ["finds"]


def test_text_with_none_of_the_words_is_refused():
    with pytest.raises(InputError, match="None of the list's words is in the text"):
        assemble(files(a="Nothing here."), "en")


def test_a_treebank_s_own_analysis_finds_the_word_and_reaches_the_features():
    (word,) = record("qaa", inventory=BANK, text=CONLLU).lexelts
    (instance,) = word.instances
    assert (instance.document, instance.context.text) == ("river", "Ducks swam to the banks.\nPlanes bank")
    (passage,) = BuiltInAnalyser("qaa").analyse([instance.context], "n")
    assert passage.layers["lemma"][:5] == ["duck", "swim", "to", "the", "bank"]
    assert passage.layers["tag"][4] == "NNS"
    assert passage.relations


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\t5\tcase", "\t50\tcase", "line 5: the head"),
        ("_\n\n", "_\n", "line 9: expected word 7"),
        ("\tDT", "", "line 6"),
    ],
)
def test_a_bad_treebank_gets_its_line(old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_file(source(CONLLU.replace(old, new), "a.conllu"), "text")


def test_all_words_are_grouped_by_lemma_and_keyed_without_a_lexelt():
    corpus = record(test=ALL_WORDS, key="d000.s000.t000 bank%1 bank%2\nd000.s001.t000 bank%3\n")
    assert {word.name: targets(word) for word in corpus.lexelts} == {
        "bank.n": ["banks", "banks"],
        "close_down.v": ["closed down"],
        "bank.v": ["bank"],
    }
    first = corpus.lexelts[0].instances[0]
    assert (first.context.text, first.document) == ("The banks closed down We bank at banks", "test.d000")
    assert write_answer(first.lexelt, first.id, first.senses) == "d000.s000.t000 bank%1 bank%2\n"


def test_semeval_2007_with_its_senses_only_in_the_key():
    def word(name):
        context = f"<context>\n<p>We <i>will</i> <head> {name} </head> it .</p>\n</context>"
        instance = f'<instance id="1:0@21@wsj/00/wsj_0037@wsj@en@on" docsrc="wsj">\n{context}\n</instance>'
        return f'<lexelt item="{name}.v" pos="v">\n{instance}\n</lexelt>\n'

    xml = f'<!DOCTYPE corpus SYSTEM "x.dtd">\n<corpus lang="english">\n{word("ask")}{word("say")}</corpus>'
    key = "say.v 1:0@21@wsj/00/wsj_0037@wsj@en@on 2\nask.v 1:0@21@wsj/00/wsj_0037@wsj@en@on 1.10\n"
    found = [i for word in record(train=xml, key=key).lexelts for i in word.instances]
    assert [(i.senses, i.context.text.split()) for i in found] == [
        (("1.10",), ["We", "will", "ask", "it", "."]),
        (("2",), ["We", "will", "say", "it", "."]),
    ]
