"""The unified XML as other sets than the benchmark's write it."""

import pytest

from corpora.formats.answers import read_answers
from corpora.formats.parts.registry import propose
from tests.support import record, source

XML = """<corpus language="it"><text id="news"><sentence id="1">
<instance id="first" lemma="banca" pos="NOUN">banca</instance>
<instance id="second" lemma="aprire" pos="VERB">apre</instance>
<instance id="third" lemma="oggi" pos="ADV">oggi</instance>
</sentence></text></corpus>"""


def senses(key):
    return {each.id: each.senses for word in record(test=XML, key=key).lexelts for each in word.instances}


def test_the_language_may_be_spelt_out():
    assert record(test=XML).language == "it"


def test_a_key_of_sense_keys_may_have_any_ids():
    key = "first banca%1:14:00:: banca%1:06:00::\nsecond aprire%2:35:00:: aprire%2:41:00::\n"
    assert senses(key) == {
        "first": ("banca%1:14:00::", "banca%1:06:00::"),
        "second": ("aprire%2:35:00::", "aprire%2:41:00::"),
        "third": (),
    }


def test_a_key_of_other_senses_may_have_any_ids():
    key = "first bn:1n bn:2n\nsecond bn:3v\nthird bn:4r\n"
    assert senses(key) == {"first": ("bn:1n", "bn:2n"), "second": ("bn:3v",), "third": ("bn:4r",)}


@pytest.mark.parametrize("key", ["first money\nsecond open\n", "first banca%1:14:00::\n"])
def test_it_is_proposed_as_a_key(key):
    assert propose(source(key, "news.gold.key.txt")).role == "key"


def test_answers_are_a_set_over_their_lines_and_may_abstain():
    lines = read_answers(source("first a%1:14:00::\nsecond\nfirst a%1:06:00::\n"))
    assert [(line.instance, line.senses) for line in lines] == [
        ("first", ("a%1:14:00::", "a%1:06:00::")),
        ("second", ()),
    ]
