"""A word's senses are ranked by their numbers, and not by their places in a file."""

import pytest

from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose, read_file
from corpora.formats.records import order_in_list
from corpora.importing.matching.assemble import assemble
from tests.support import instance, lexelt, record, source

DATA = """\
  1 The licence is indented.
00000100 04 n 01 bank 0 000 | a tilt of an aircraft
00000200 14 n 01 bank 0 000 | a firm that keeps money
00000300 17 n 02 bank 1 shore 0 000 | land beside water
"""
INDEXES = {
    "index.noun": "  1 The licence.\nbank n 3 2 @ ~ 3 2 00000300 00000200 00000100\nshore n 1 0 1 0 00000300\n",
    "index.sense": "bank%1:04:00:: 00000100 3 0\nbank%1:14:00:: 00000200 2 9\nbank%1:17:01:: 00000300 1 12\n",
}
IN_ORDER = ["bank%1:17:01::", "bank%1:14:00::", "bank%1:04:00::"]
TEST = lexelt("bank.n", instance("1"))


def order(files):
    read = [read_file(source(text, name), propose(source(text, name)).role) for name, text in files.items()]
    (word,) = assemble([read_file(source(TEST), "test"), *read], "en").lexelts
    return order_in_list(word.senses.values())


@pytest.mark.parametrize("index", INDEXES)
def test_either_index_gives_the_order(index):
    assert order({"dict/data.noun": DATA, f"dict/{index}": INDEXES[index]}) == IN_ORDER


def test_wordnet_ranks_the_senses_that_another_list_defines():
    listed = "lemma,sense\n" + "".join(f"bank,{key}\n" for key in reversed(IN_ORDER))
    assert order({"senses.csv": listed, "data.noun": DATA} | INDEXES) == IN_ORDER


def test_data_without_an_index_is_refused():
    with pytest.raises(InputError, match=r"data\.noun: the numbers of its senses are in WordNet's index"):
        order({"data.noun": DATA})


def test_a_damaged_index_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"index\.noun, line 2: expected a word with its synsets"):
        order({"data.noun": DATA, "index.noun": INDEXES["index.noun"].replace(" 00000100", "")})


def test_a_sense_list_s_numbers_give_its_order():
    (word,) = record("en", test=TEST, inventory="lemma,sense_id,Sense number\nbank,tilt,10\nbank,shore,2\n").lexelts
    assert order_in_list(word.senses.values()) == ["shore", "tilt"]


@pytest.mark.parametrize("name", ["bin/wnb", "pixmaps/micro-wn.xpm", "wnres/wn.xbm", "wnres/wngloss.man"])
def test_wordnet_s_browser_may_lie_in_the_folder(name):
    assert read_file(source("#!/bin/sh\nexec wish\n", f"wordnet/{name}"), "inventory").contents.senses == []
