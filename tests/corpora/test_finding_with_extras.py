"""Finding words with the extras `korean` and `thai`, which the run at the oldest releases doesn't install."""

import pytest

from benchmarks.finding_languages import LANGUAGES, score
from benchmarks.public_data import DATA
from corpora.text.finding import Entry, Finder, shortfall

pytestmark = pytest.mark.once


def forms(language, lemma, pos, text):
    return [text[hit.start : hit.end] for hit in Finder(language, [Entry("w", lemma, pos)]).find(text)]


@pytest.mark.parametrize(
    ("lemma", "pos", "text", "expected"),
    [
        ("배", "n", "😀 배가 항구에 들어왔다. 배우는 배를 탔다.", ["배가", "배를"]),
        ("돕다", "v", "친구를 도와서 기뻤다.", ["도와서"]),
        ("말하다", "v", "그는 그 말을 말했다.", ["말했다"]),
        ("말", "n", "그는 그 말을 말했다.", ["말을"]),
        ("기관", "n", "정부기관에서 일한다.", ["기관에서"]),
        ("정부기관", "n", "정부기관에서 일한다.", ["정부기관에서"]),
    ],
)
def test_kiwi_finds_korean_verbs_and_the_nouns_in_compounds(lemma, pos, text, expected):
    assert forms("ko", lemma, pos, text) == expected
    assert not shortfall("ko")


def test_a_thai_function_word_is_not_the_noun_that_is_spelt_like_it():
    assert forms("th", "ที่", "", "คนที่ทำงานเมื่อวานเป็นครู") == ["ที่"]
    assert forms("th", "ที่", "n", "คนที่ทำงานเมื่อวานเป็นครู") == []
    assert forms("th", "ครู", "n", "คนที่ทำงานเมื่อวานเป็นครู") == ["ครู"]


@pytest.mark.skipif(not (DATA / "treebanks").is_dir(), reason="The public treebanks are missing.")
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_treebank_s_commonest_words_are_found_in_its_plain_text(language):
    right, found, marked = score(language)
    assert 2 * right / (found + marked) >= 0.8
