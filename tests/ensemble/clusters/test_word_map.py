import numpy as np
import pytest

from ensemble.clusters.layout import lay_out, nearest
from ensemble.clusters.missing_senses import fit_no_sense
from ensemble.clusters.representatives import representatives
from ensemble.clusters.telling_words import telling_words
from ensemble.clusters.word_map import WordMap, draw_map, unit
from ensemble.encoders.windows import Window
from ensemble.learning.word import Entry

SIZES = {"money": 24, "river": 12, "row": 6}
TOPICS = dict(zip(SIZES, np.eye(64), strict=False))
SENSE_OF = np.repeat(list(SIZES), list(SIZES.values()))
WINDOWS = [Window(f"the {sense} ", "bank", f" {number}") for number, sense in enumerate(SENSE_OF)]


def encode(windows):
    """A text lies near the topic that it names, and equal texts lie together."""
    vectors = []
    for window in windows:
        topic = sum(vector for name, vector in TOPICS.items() if name in window.text)
        vectors.append(topic + np.random.default_rng(list(window.text.encode())).normal(0, 0.03, (2, 64)))
    return np.array(vectors, np.float16)


def drawn(windows=WINDOWS, defined=()):
    return draw_map(Entry("bank.n", "bank", "n", "en", glosses={name: (name, ()) for name in defined}), windows, encode)


def test_uses_alike_are_neighbours_and_the_clusters_are_the_senses_largest_first():
    word_map = drawn()
    gaps = np.linalg.norm(word_map.places[:, None] - word_map.places, axis=2) + np.eye(len(WINDOWS))
    assert (SENSE_OF[gaps.argmin(axis=1)] == SENSE_OF).all()
    assert ((word_map.places > 0) & (word_map.places < 1)).all()
    assert word_map.clusters.tolist() == [0] * 24 + [1] * 12 + [2] * 6
    assert word_map.telling == [["money"], ["river"], ["row"]]
    assert WordMap.from_bytes(word_map.to_bytes()).to_bytes() == drawn().to_bytes()


def test_the_first_representatives_are_one_of_each_sense():
    assert sorted(SENSE_OF[drawn().representatives[:3]]) == list(SIZES)


def test_no_copy_of_a_representative_is_one():
    points = np.repeat(np.eye(3, dtype=np.float32), [5, 3, 1], axis=0)
    assert representatives(points).tolist() == [0, 5, 8]


@pytest.mark.parametrize(("rows", "distinct"), [([0], 1), ([0] * 30, 1), ([0, 30], 2), ([0, 1, 2, 30, 40] * 9, 5)])
def test_few_or_identical_uses_are_one_cluster(rows, distinct):
    word_map = drawn([WINDOWS[row] for row in rows], SIZES)
    assert (set(word_map.clusters), word_map.distinct, len(word_map.representatives)) == ({0}, distinct, distinct)
    assert np.isfinite(word_map.places).all()
    assert not fit_no_sense(word_map, SIZES, {}, np.zeros(0, int)).any()


def test_neighbours_are_found_across_the_parts_of_a_large_word():
    points = unit(np.random.default_rng(0).normal(size=(1100, 8)))
    cosines = points @ points.T - 9 * np.eye(len(points))
    assert (nearest(points, 3)[:, 0] == cosines.argmax(axis=1)).all()
    assert np.isfinite(lay_out(points[:4])).all()


@pytest.mark.parametrize(
    ("senses", "defined", "labelled", "unassignable", "expected"),
    [
        (SIZES, SIZES, {}, [], []),
        (["money", "river"], SIZES, {}, [], [2]),
        (["money", "river"], ["money"], {"river": [30]}, [], [2]),
        (["money", "river"], ["money"], {}, [], []),  # river could be either
        (["money", "river"], SIZES, {"money": [40]}, [], []),  # people have said that a sense fits
        (SIZES, SIZES, {"river": [30]}, [31, 32], [1]),
        ([], [], {}, [], []),
    ],
)
def test_a_cluster_that_no_sense_fits_is_pointed_out(senses, defined, labelled, unassignable, expected):
    rows = {sense: np.array(own) for sense, own in labelled.items()}
    missing = fit_no_sense(drawn(defined=defined), senses, rows, np.array(unassignable, int))
    assert np.flatnonzero(missing).tolist() == expected


def test_in_a_script_without_spaces_pairs_of_characters_tell():
    windows = [Window(f"{who}去银", "行", "。") for who in "我你他她"] + [
        Window(f"{who}们旅", "行", "。") for who in "我你他她"
    ]
    assert telling_words(windows, np.repeat([0, 1], 4)) == [["去银"], ["们旅"]]
