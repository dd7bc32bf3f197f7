from itertools import product

import pytest

from ensemble.evaluation.stopping import Step, next_step


@pytest.mark.parametrize(
    ("answers", "judges", "step"),
    [
        ("", 5, Step(2)),
        ("a", 5, Step(1)),
        ("aa", 5, Step(0, "a")),
        ("ab", 5, Step(2)),
        ("abb", 5, Step(1)),
        ("abbb", 5, Step(0, "b")),
        ("abab", 5, Step(1)),
        ("ababa", 5, Step(0, "a")),
        ("ababc", 5, Step(1)),
        ("ababcc", 5, Step(1)),
        ("ababccd", 5, Step(0)),
        ("", 1, Step(1)),
        ("a", 1, Step(0, "a")),
        ("ab", 2, Step(1)),
        ("abb", 2, Step(0, "b")),
    ],
)
def test_asking_stops_at_a_clear_lead_and_goes_on_at_a_tie(answers, judges, step):
    assert next_step(answers, judges) == step


@pytest.mark.parametrize("judges", [1, 2, 3, 5])
def test_judgements_that_are_sought_at_once_are_never_wasted(judges):
    for answers in product("abc", repeat=judges + 2):
        asked = 0
        while more := next_step(answers[:asked], judges).more:
            assert all(next_step(answers[: asked + come], judges).more for come in range(more))
            asked += more
        assert asked <= len(answers)
