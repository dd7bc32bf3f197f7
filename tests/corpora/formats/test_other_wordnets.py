"""WN-LMF files and the tables of the Open Multilingual Wordnet."""

import pytest

from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose, read_file
from corpora.formats.parts.wordnets import Synset, WordSense
from corpora.formats.source import Source
from tests.support import record, source

LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "WN-LMF-1.1.dtd">
<LexicalResource>
<Lexicon id="e" language="en-GB">
<LexicalEntry id="w1"><Lemma writtenForm="mouse" partOfSpeech="n"/><Form writtenForm="mice"/>
  <Sense id="e-mouse__1.06.00.." synset="e-2" n="2"/>
  <Sense id="e-s1" synset="e-1" n="1" dc:identifier="mouse%1:05:00::"/></LexicalEntry>
<LexicalEntry id="w2"><Lemma writtenForm="rodent" partOfSpeech="n"/><Sense id="e-s2" synset="e-3"/></LexicalEntry>
<Synset id="e-1"><Definition>a cat&apos;s
  prey</Definition><Example>a field mouse</Example><SynsetRelation relType="hypernym" target="e-3"/></Synset>
<Synset id="e-2"><Definition>a device</Definition><SynsetRelation relType="also" target="e-1"/></Synset>
<Synset id="e-3"/>
</Lexicon>
<Lexicon id="s" language="sv">
<LexicalEntry id="w3"><Lemma writtenForm="mus" partOfSpeech="n"/>
  <Sense id="s-s1" synset="e-1"><Example>en liten mus</Example></Sense></LexicalEntry>
</Lexicon>
</LexicalResource>
"""
OMW = """# Prova\tita\thttp://example.org\tCC0
00000100-s\tita:lemma\ta secco
00000100-s\tlemma\tasciutto
00000100-s\tita:def\t0\tsenza acqua
00000100-s\tita:exe\t0\tun panno asciutto
00000200-n\tita:lemma\tGAP!
"""


def wordnets(text):
    assert propose(source(text)).role == "inventory"
    return read_file(source(text), "inventory").contents.wordnets


def test_each_language_of_a_lexical_resource_is_a_wordnet():
    english, swedish = wordnets(LMF)
    assert [sense.key for sense in english.senses["mouse", "n"]] == ["mouse%1:05:00::", "mouse%1:06:00::"]
    assert english.synsets["e-1"] == Synset("a cat's prey", ("a field mouse",), ("mouse",), ("e-3",))
    assert english.synsets["e-2"].hypernyms == ()
    assert english.forms == {("mouse", "n"): ["mice"]}
    assert swedish.senses == {("mus", "n"): [WordSense("s-s1", "e-1", ("en liten mus",))]}


def test_a_corpus_takes_the_wordnet_of_its_language():
    given = {"text": "En mus sprang.", "words": "mus", "inventory": LMF}
    corpus = record("sv", **given)
    assert [wordnet.language for wordnet in corpus.wordnets] == ["sv"]
    assert corpus.lexelts[0].senses["s-s1"].examples == ("en liten mus", "a field mouse")
    with pytest.raises(InputError, match="its wordnets are in en, sv, and the corpus is in da"):
        record("da", **given)


def test_a_table_s_rows_make_synsets():
    (wordnet,) = wordnets(OMW)
    assert wordnet.language == "it"
    assert list(wordnet.senses) == [("a_secco", "a"), ("asciutto", "a")]
    assert wordnet.synsets == {"00000100-a": Synset("senza acqua", ("un panno asciutto",), ("a secco", "asciutto"))}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (LMF.partition("</Lexicon>")[0], "line 12: the file ends inside"),
        (LMF.replace('<Synset id="e-3"/>', ""), "line 8: the file has no synset “e-3”"),
        (LMF.replace('writtenForm="rodent"', ""), "line 8: this element needs the attribute writtenForm"),
        (LMF.replace("rodent", "r" * 300), "line 8: .* is longer than"),
        (OMW + "dose\n", "line 7: expected a synset"),
    ],
)
def test_a_fault_is_refused_with_its_line(text, fault):
    with pytest.raises(InputError, match=fault):
        read_file(source(text), "inventory")


def test_the_published_files(public_data):
    example, italian = (
        read_file(Source.from_path(public_data / "wordnets" / name), "inventory").contents
        for name in ("lmf-example.xml", "wn-data-ita.tab.gz")
    )
    assert [(wordnet.language, len(wordnet.senses)) for wordnet in example.wordnets] == [("en", 2), ("sv", 1)]
    assert example.notes == ["left out 1 sense whose lemma is in a lexicon that it extends."]
    assert "13772106-n" in [sense.key for sense in italian.wordnets[0].senses["dose", "n"]]
