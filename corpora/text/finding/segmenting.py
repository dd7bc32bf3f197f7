"""Whether letters that spell a lemma are a word, in scripts written without spaces. ICU's dictionaries decide."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import pairwise

from icu4py.breakers import WordBreaker

from corpora.text.finding.spelling import UNSPACED_RUN
from corpora.text.lemmas import CACHED_WORDS

_REACH = 40
"""Characters segmented on each side."""
_IDEOGRAPHIC = "\u3005"
"""Chinese and Japanese come after this, and the alphabets of South-East Asia before."""
_NUMERALS = "一二三四五六七八九十百千万萬两兩几幾半这這那哪每某各该該"
_CLASSIFIERS = "个個件位种種些条條张張本次名只隻"
_PRONOUNS = "我你您他她它们們谁誰"
_ADVERBS = "不没沒未都也就还還又再才只很更最已曾将將会會能可要想总總正仍却卻并並而但和与與或"
_CHINESE_BEFORE = re.compile(f"[{_NUMERALS}]*[{_CLASSIFIERS}]|[{_NUMERALS}{_PRONOUNS}{_ADVERBS}的]*")
_CHINESE_AFTER = re.compile(f"[{_PRONOUNS}了着著过過的得吗嗎呢吧]*")


def is_word(text: str, start: int, end: int) -> bool:
    """It may also be several words, or a part of a compound that is made of words, as ตา (eye) is of หลับตา."""
    left = max(0, start - _REACH)
    edges = word_edges(text[left : end + _REACH])
    before = text[left + edges[bisect_right(edges, start - left) - 1] : start]
    after = text[end : left + edges[bisect_left(edges, end - left)]]
    if not UNSPACED_RUN.match(text, start):
        before = ""
    if not UNSPACED_RUN.search(text, max(start, end - 2), end):
        after = ""
    if not before and not after:
        return True
    if text[start] < _IDEOGRAPHIC:
        return not after and _is_listed(before)
    # Any one character is a word of some kind, so only grammar's own may be joined to it: ICU has 一个人 as one word.
    if _CHINESE_BEFORE.fullmatch(before) and _CHINESE_AFTER.fullmatch(after):
        return True
    is_within_one_word = not any(start < left + edge < end for edge in edges)
    return is_within_one_word and not (before and after) and _is_listed(text[start:end])


@lru_cache(CACHED_WORDS)
def _is_listed(letters: str) -> bool:
    """ICU doesn't show its dictionary, but it parts two uses of a word that it has."""
    return len(letters) > 1 and word_edges(letters * 2) == [0, len(letters), 2 * len(letters)]


def split_unspaced(run: str) -> list[str]:
    """The words of a run of letters that has no spaces."""
    return [run[start:end] for start, end in pairwise(word_edges(run))]


def word_edges(text: str) -> list[int]:
    """From 0 to the text's length."""
    readable = text.encode(errors="replace").decode()  # a lone surrogate becomes one question mark
    return [0, *(end for _, end in WordBreaker(readable, "und").segments())]
