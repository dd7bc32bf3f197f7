import csv
import subprocess
import sys
from itertools import groupby

import pytest
from sklearn.metrics import precision_recall_fscore_support

from corpora.formats.answers import read_answers
from corpora.formats.sensemap import read_sense_map
from corpora.formats.source import Source
from ensemble.evaluation.scorer import GRAINS, Score, answer_weights, credit, score_answers

SENSE_MAP = """
retail 3 firm 2 money
merchant 3 firm 2 money
central 3 firm 2 money
high_street 2 money
river
"""


def lines(text):
    return read_answers(Source("answers", text.encode()))


@pytest.fixture
def sense_map():
    return read_sense_map(Source("sensemap", SENSE_MAP.encode()))


@pytest.mark.parametrize(
    ("answer", "gold", "fine", "mixed", "coarse"),
    [
        pytest.param("retail", ["river", "retail"], 1, 1, 1, id="any one gold sense"),
        pytest.param("river", ["retail"], 0, 0, 0, id="another tree"),
        pytest.param("central", ["retail"], 0, 0, 1, id="a sibling"),
        pytest.param("retail", ["money"], 0, 1, 1, id="below the gold"),
        pytest.param("firm", ["retail"], 0, 1 / 3, 1, id="one step above"),
        pytest.param("money", ["retail"], 0, 1 / 6, 1, id="two steps above"),
        pytest.param("money", ["retail", "high_street", "river"], 0, 1 / 6 + 1 / 2, 1, id="above several"),
        pytest.param("money", ["retail", "firm", "high_street"], 0, 1, 1, id="never more than one"),
        pytest.param("firm", ["retail", "retail"], 0, 1 / 3, 1, id="a repeated gold sense"),
        pytest.param("U", ["U"], 1, 1, 1, id="right and not in the map"),
        pytest.param("P", ["U"], 0, 0, 0, id="wrong and not in the map"),
        pytest.param("high_street", ["high street"], 1, 1, 1, id="a space in the gold"),
        pytest.param("high street", ["money"], 0, 1, 1, id="a space in the answer"),
    ],
)
def test_credit_at_each_grain(sense_map, answer, gold, fine, mixed, coarse):
    assert [credit(answer, gold, grain, sense_map) for grain in GRAINS] == pytest.approx([fine, mixed, coarse])


@pytest.mark.parametrize("grain", GRAINS)
def test_without_a_sense_map_every_grain_is_fine(grain):
    assert (credit("firm", ["firm"], grain), credit("firm", ["retail"], grain)) == (1, 0)


def test_an_unknown_grain_is_refused():
    with pytest.raises(ValueError, match="fine, mixed, coarse"):
        score_answers([], [], "medium")
    with pytest.raises(ValueError, match="fine, mixed, coarse"):
        credit("firm", ["firm"], "medium")


@pytest.mark.parametrize(
    ("senses", "correct", "attempted"),
    [
        pytest.param("a x y z", 0.25, 1, id="no weights are equal weights"),
        pytest.param("a/0.9 x", 0.5, 1, id="one missing weight voids the others"),
        pytest.param("a/3 x/1", 0.75, 1, id="a sum above one is scaled down"),
        pytest.param("a/0.9 x/0.6", 0.6, 1, id="fractions above one are scaled down"),
        pytest.param("a/0.3 x/0.2", 0.3, 0.5, id="a smaller sum is a partial attempt"),
        pytest.param("a/0.5 /0.2", 0.5, 0.7, id="a weight with no sense is attempted and wrong"),
        pytest.param("a b", 1, 1, id="two gold senses earn one in all"),
        pytest.param("a/0", 0, 0, id="no weight is no attempt"),
        pytest.param("", 0, 0, id="no sense is no attempt"),
        pytest.param("x !! a", 0, 1, id="a comment is no answer"),
    ],
)
def test_weights(senses, correct, attempted):
    score = score_answers(lines(f"bank bank.1 {senses}"), lines("bank bank.1 a b"))
    assert (score.correct, score.attempted) == pytest.approx((correct, attempted))


def test_huge_weights_do_not_overflow():
    assert answer_weights(["a", "b"], [1e308, 1e308]) == [0.5, 0.5]


def test_weight_and_credit_multiply(sense_map):
    score = score_answers(lines("bank bank.1 firm/0.6 retail/0.1"), lines("bank bank.1 retail"), "mixed", sense_map)
    assert score.correct == pytest.approx(0.6 / 3 + 0.1)


def test_the_first_line_for_an_instance_counts():
    assert score_answers(lines("bank bank.1 x\nbank bank.1 a"), lines("bank bank.1 a\nbank bank.1 x")) == Score(0, 1, 1)


def test_the_key_decides_which_instances_count():
    answers, key = lines("bank bank.9 a\nbank bank.2 a"), lines("bank bank.1 a\nbank bank.2 a")
    assert score_answers(answers, key) == Score(1, 1, 2)


def test_the_lexelt_only_tells_equal_ids_apart():
    assert score_answers(lines("colour.n c.1 a"), lines("color c.1 a")) == Score(1, 1, 1)
    assert score_answers(lines("draw 1 b\nbank 1 b"), lines("bank 1 a\ndraw 1 b")) == Score(1, 2, 2)


def test_an_id_with_other_accents_is_not_in_the_key():
    assert score_answers(lines("café café.1 a"), lines("cafe cafe.1 a")) == Score(0, 0, 1)


def test_ratios_match_scikit_learn():
    gold, chosen = list("aabbc"), list("abb--")
    key = lines("\n".join(f"bank {number} {sense}" for number, sense in enumerate(gold)))
    answers = lines("\n".join(f"bank {number} {sense}" for number, sense in enumerate(chosen) if sense != "-"))
    expected = precision_recall_fscore_support(gold, chosen, labels=list("abc"), average="micro")[:3]

    score = score_answers(answers, key)

    assert (score.precision, score.recall, score.f1) == pytest.approx(expected)
    assert score.coverage == 3 / 5


def test_nothing_scores_zero():
    score = score_answers([], [])
    assert (score.precision, score.recall, score.f1, score.coverage) == (0, 0, 0, 0)


def test_the_scorer_loads_no_heavy_library(pytestconfig):
    program = "import sys, ensemble.evaluation.scorer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=pytestconfig.rootpath, text=True).split()
    assert not {"django", "numpy", "scipy"}.intersection(loaded)


def test_every_official_senseval2_score_is_reproduced(public_data):
    found, expected = {}, {}
    for table in public_data.glob("*/expected-scores.tsv"):
        task = table.parent
        key = read_answers(Source.from_path(task / "key"))
        sense_map = read_sense_map(Source.from_path(task / "sensemap")) if (task / "sensemap").exists() else None
        rows = csv.DictReader(table.read_text(encoding="utf-8").splitlines(), delimiter="\t")
        for submission, grains in groupby(rows, key=lambda row: row["submission"]):
            answers = read_answers(Source.from_path(task / "submissions" / submission))
            for row in grains:
                score, name = (
                    score_answers(answers, key, row["grain"], sense_map),
                    (task.name, submission, row["grain"]),
                )
                found[name] = (score.correct, score.attempted, score.total)
                official = (float(row["correct"]), float(row["attempted"]), int(row["total"]))
                expected[name] = pytest.approx(official, abs=0.05)

    assert len(expected) == 143
    assert {name: (score, expected[name]) for name, score in found.items() if score != expected[name]} == {}
