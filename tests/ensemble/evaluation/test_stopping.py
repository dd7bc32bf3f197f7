from itertools import product

import pytest

from ensemble.evaluation.stopping import Step, next_step, track_record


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


@pytest.mark.parametrize(
    ("answers", "records", "step"),
    [
        ("a", [0.9], Step(1)),
        ("ab", [0.9, 0.2], Step(1)),
        ("aba", [0.9, 0.2, 0.5], Step(0, "a")),
        ("aba", [0.9, 0.5, 0.5], Step(1)),
        ("aba", [0.9, None, 0.5], Step(1)),
        ("abb", [0.9, 0.2, 0.5], Step(1)),
    ],
)
def test_a_lead_of_one_is_enough_if_it_has_all_the_best_judges(answers, records, step):
    assert next_step(answers, 5, records) == step


def test_a_track_record_needs_ten_answers_that_others_can_be_compared_with():
    assert track_record([("a", "ab")] * 9 + [("a", "")] * 5) is None
    assert track_record([("a", "ab")] * 5 + [("a", "a")] * 5 + [("a", "")]) == 0.75
