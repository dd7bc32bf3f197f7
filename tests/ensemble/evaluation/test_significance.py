import numpy as np
import pytest
from scipy import stats
from statsmodels.stats import contingency_tables
from statsmodels.stats.multitest import multipletests

from ensemble.evaluation.significance import Interval, McNemar, bootstrap_interval, holm, mcnemar

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(("only_first", "only_second"), [(1, 0), (0, 6), (5, 5), (3, 12), (410, 330), (9000, 8000)])
def test_mcnemar_matches_statsmodels_and_scipy(only_first, only_second):
    table = [[20, only_first], [only_second, 7]]
    first = np.repeat([True, True, False, False], np.ravel(table))
    second = np.repeat([True, False, True, False], np.ravel(table))

    result = mcnemar(first, second)

    assert (result.only_first, result.only_second) == (only_first, only_second)
    assert result.p == pytest.approx(contingency_tables.mcnemar(table, exact=True).pvalue, rel=1e-6, abs=0)
    assert result.p == pytest.approx(stats.binomtest(only_first, only_first + only_second).pvalue, rel=1e-6, abs=0)


@pytest.mark.parametrize("results", [[], [1.0, 0.0, 1.0]])
def test_systems_that_never_differ_have_a_p_of_one(results):
    assert mcnemar(results, results) == McNemar(0, 0, 1.0)


def test_mcnemar_refuses_unpaired_results():
    with pytest.raises(ValueError, match="same instances"):
        mcnemar([True], [True, False])


def test_mcnemar_refuses_partial_credit():
    with pytest.raises(ValueError, match="partly right"):
        mcnemar([0.1, 1], [1, 1])


@pytest.mark.parametrize("p_values", [[0.03], [0.04, 0.01, 0.01, 0.9, 0.6], np.random.default_rng(0).random(50) ** 4])
def test_holm_matches_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_holm_accepts_no_tests():
    assert holm([]).size == 0


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize(
    "draw",
    [
        pytest.param(lambda random: random.random(600) < 0.65, id="right or wrong"),
        pytest.param(lambda random: random.choice([0, 1 / 3, 0.5, 1], 600), id="few values"),
        pytest.param(lambda random: random.beta(0.3, 1, 600), id="all distinct"),
        pytest.param(lambda random: random.beta(0.3, 1, 25), id="small and skewed"),
        pytest.param(lambda random: np.append(random.random(2000) * 0.08, 1), id="nearly all in one pool"),
    ],
)
def test_bootstrap_matches_scipy(draw, level):
    random = np.random.default_rng(1)
    scores = draw(random).astype(float)
    expected = stats.bootstrap(
        (scores,), np.mean, method="percentile", confidence_level=level, batch=500, random_state=random
    ).confidence_interval

    interval = bootstrap_interval(scores, level, resamples=20_000)

    assert (interval.low, interval.high) == pytest.approx(tuple(expected), abs=0.04 * (expected.high - expected.low))


def test_the_seed_decides_the_interval():
    scores = np.random.default_rng(2).random(100)
    assert bootstrap_interval(scores, seed=1) == bootstrap_interval(scores, seed=1)
    assert bootstrap_interval(scores, seed=1) != bootstrap_interval(scores, seed=2)


def test_equal_scores_give_an_interval_of_no_width():
    assert bootstrap_interval([0.1] * 3) == Interval(0.1, 0.1)


def test_no_scores_give_no_interval():
    interval = bootstrap_interval([])
    assert np.isnan([interval.low, interval.high]).all()
