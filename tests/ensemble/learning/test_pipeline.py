import os
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.accuracy import run
from corpora.text.analyser import BuiltInAnalyser
from corpora.text.context import ParsedWord
from ensemble.learning import reading
from ensemble.learning.config import PRESETS, describe_systems, make_config
from ensemble.learning.members import panel
from ensemble.learning.output import FINAL, WordOutput
from ensemble.learning.pipeline import combine_word, fit_shared, run_in_memory, train_words
from ensemble.learning.reading import MemoryCache, describe_analysis
from ensemble.learning.weighing import Shared
from tests.toy_words import CUES, config_of, noisy_word, train_word, word_of

WORDS = [noisy_word(0), noisy_word(1, name="bank.v")]
PAPER = make_config("paper")


@pytest.fixture(scope="module", params=PRESETS)
def trained(request):
    config = config_of(request.param, request)
    return config, run_in_memory(WORDS, config)


def assert_same(first, second, rows=slice(None), other_rows=None):
    assert first.keys() == second.keys()
    other_rows = rows if other_rows is None else other_rows
    for system in first:
        assert np.array_equal(first[system].best[rows], second[system].best[other_rows]), system
        assert np.array_equal(first[system].distribution[rows], second[system].distribution[other_rows]), system


def take(word, rows):
    return replace(
        word, **{name: tuple(getattr(word, name)[row] for row in rows) for name in ("ids", "contexts", "gold", "folds")}
    )


def answering(config, by_system):
    """These words have no inventory for the reserve to read."""
    return [answers for name, answers in by_system.items() if name not in (*config.reserve, "definitions")]


def right(word, answers):
    return sum(best >= 0 and word.senses[best] in gold for best, gold in zip(answers.best, word.gold, strict=True))


def test_every_system_gives_a_distribution_whose_top_is_its_answer(trained):
    config, results = trained
    assert list(results["bank.n"]) == [system.name for system in describe_systems(config)]
    for answers in answering(config, results["bank.n"]):
        assert np.allclose(answers.distribution.sum(axis=1), 1)
        assert np.allclose(answers.distribution[np.arange(48), answers.best], answers.distribution.max(axis=1))


def test_the_consensus_learns(trained):
    totals = [
        sum(right(word, trained[1][word.name][name]) for word in WORDS) for name in ("consensus", "most_frequent")
    ]
    assert totals[0] > totals[1] + 5


def test_the_order_of_words_instances_and_senses_changes_nothing(trained):
    config, results = trained
    order = random.Random(0).sample(range(48), 48)
    shuffled = [take(replace(word, gold=tuple(gold[::-1] for gold in word.gold)), order) for word in WORDS[::-1]]
    for name, answers in run_in_memory(shuffled, config).items():
        assert_same(results[name], answers, order, slice(None))


def test_test_instances_change_no_other_prediction(trained):
    config, results = trained
    fewer = run_in_memory([take(word, range(41)) for word in WORDS], config)
    assert_same(results["bank.n"], fewer["bank.n"], slice(41))


def test_on_shuffled_labels_nothing_beats_the_most_frequent_sense():
    words = [noisy_word(seed, 100, 0, f"bank{seed}.n") for seed in range(4)]
    words = [replace(word, gold=tuple(random.Random(0).sample(word.gold, 100))) for word in words]
    results = run_in_memory(words, PAPER)
    totals = {name: sum(right(word, results[word.name][name]) for word in words) for name in results["bank0.n"]}
    assert max(totals.values()) <= totals["most_frequent"] + 10  # one standard error over 400 instances


def test_stages_give_the_same_through_bytes_in_small_batches_and_from_a_kept_analysis(monkeypatch):
    cache = MemoryCache()
    monkeypatch.setattr(reading, "FEWEST_KEPT", 1)
    expected = run_in_memory(WORDS, PAPER, cache)
    monkeypatch.delattr(BuiltInAnalyser, "analyse")
    monkeypatch.setattr(panel, "AT_ONCE", 7)
    stored = [train_word(word, PAPER, cache).to_bytes() for word in WORDS]
    shared = Shared.from_bytes(fit_shared(map(WordOutput.from_bytes, stored), PAPER).to_bytes())
    assert_same(expected["bank.n"], combine_word(WordOutput.from_bytes(stored[0]), shared, PAPER))


def test_words_trained_in_one_batch_get_the_answers_that_they_get_alone(trained):
    config, results = trained
    outputs = train_words(WORDS, config, MemoryCache())
    shared = fit_shared(outputs, config)
    for output in outputs:
        assert_same(results[output.name], combine_word(output, shared, config))


def test_another_process_gives_the_same_digits():
    script = (
        "from tests.toy_words import noisy_word; from ensemble.learning import config, pipeline;"
        "results = pipeline.run_in_memory([noisy_word(0)], config.make_config('paper', bagging=True));"
        "print([answers.distribution.tolist() for answers in results['bank.n'].values()])"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second


def test_interpolated_weights_are_the_mean_of_the_levels_in_the_report():
    outputs = [train_word(word, PAPER, MemoryCache()) for word in [*WORDS, noisy_word(2, name="shore.n")]]
    shared = fit_shared(outputs, PAPER)
    report = {(row["combiner"], row["level"], row["scope"]): row["weights"] for row in shared.report()}
    assert {combiner for combiner, _, _ in report} == {"mse", "em", "pb", "em_vote", "pb_vote"}
    levels = [list(report["em", *group].values()) for group in (("all", ""), ("pos", "n"), ("word", "bank.n"))]
    assert levels[0] != levels[1] != levels[2]
    assert shared.weights_for(outputs[0], "em", "interpolated", FINAL) == pytest.approx(
        np.mean(levels, axis=0), abs=1e-4
    )


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("examples", "inventory", "expected"),
    [
        ([("a <bank>", "only")] * 6 + [("the <bank>", "")], (), [0] * 7),
        ([("a <bank>", "only"), ("<bank>", "")], ("other",), [0, 1]),
        ([("<bank>", "a"), ("<bank>", "b")], (), [1, 0]),
        ([("a <bank>", "")], ("one", "two"), [0]),
        ([("a <bank>", "")], ("only",), [0]),
        ([("a <bank>", "")], (), [-1]),
        ([], (), []),
    ],
)
def test_a_word_with_little_to_learn_from_gets_an_answer_or_an_abstention(
    preset, examples, inventory, expected, request
):
    results = run_in_memory([word_of(examples, inventory=inventory)], config_of(preset, request))
    assert results["bank.n"]["consensus"].best.tolist() == expected


@pytest.mark.parametrize("options", [{"features": ["topic"]}, {"subsets": ["case_ngrams"]}])
def test_with_features_that_the_corpus_lacks_every_member_still_answers(options):
    results = run_in_memory(WORDS[:1], make_config("paper", **options))["bank.n"]
    assert all((answers.best >= 0).all() for answers in answering(PAPER, results))


def test_bagging_makes_a_vote_of_five_for_lists_and_cosine_only():
    plain, bagged = (run_in_memory(WORDS[:1], make_config(bagging=flag))["bank.n"] for flag in (False, True))
    assert np.array_equal(plain["naive_bayes"].distribution, bagged["naive_bayes"].distribution)
    for name in ("cosine", "decision_list"):
        assert {0, 2, 3, 5} <= set((5 * bagged[name].distribution).round(4).flat) <= {0, 1, 2, 3, 4, 5}


def test_the_full_feature_set_breaks_a_tie_in_the_first_tier():
    def answers(subsets, **options):
        config = make_config("swarthmore", subsets=subsets, bagging=False, **options)
        return run_in_memory(WORDS[:1], config)["bank.n"]["plain_bayes"].best.tolist()

    assert answers(["all"]) == answers(["all", "tag_ngrams"]) != answers(["all", "tag_ngrams"], tie_break=False)


def test_several_gold_senses_share_an_instances_count():
    word = word_of([("<bank>", " ".join(CUES)), ("<bank>", "river"), ("<bank>", "")])
    baseline = run_in_memory([word], make_config())["bank.n"]["most_frequent"]
    assert baseline.distribution[2] == pytest.approx([1 / 6, 4 / 6, 1 / 6])


def test_a_run_says_what_its_language_lacks():
    assert describe_analysis("sv", PAPER, tagged=False)["missing"] == []
    assert describe_analysis("und", PAPER, tagged=False)["missing"] == [
        "Lemmas",
        "Part-of-speech tags",
        "Syntactic relations",
    ]
    assert describe_analysis("de", PAPER, tagged=True) == {
        "summary": "Words; lemmas from simplemma; the file's own tags.",
        "missing": ["Syntactic relations"],
    }


def test_a_run_on_a_treebank_says_that_it_read_the_parse():
    parse = [ParsedWord(0, 4, 0, "bank", "bank", "NOUN", "", "", "root")]
    own = "the file's own lemmas; the file's own tags; relations from the file's parse"
    assert describe_analysis("de", PAPER, False, parse, all_parsed=True) == {"summary": f"Words; {own}.", "missing": []}
    assert "simplemma. Instances that came parsed have" in describe_analysis("de", PAPER, False, parse)["summary"]


@pytest.mark.parametrize("language", ["en", "es", "eu", "und"])
def test_any_text_gets_an_answer(language):
    rng = random.Random(0)
    pieces = [*"aZ9_ .,'’-[]\n\x00\x85İßñ\u0301\u200d🙂銀", "[p]", "n't", " bank ", " the "]

    def noise(most):
        return "".join(rng.choices(pieces, k=rng.randrange(most)))

    examples = [(f"{noise(30)}<{noise(4)}>{noise(30)}", rng.choice(["a", "b", "bank_a"])) for _ in range(60)]
    results = run_in_memory([word_of(examples, "bank", language)], make_config())
    assert (results["bank"]["consensus"].best >= 0).all()


def test_senseval2_english_reaches_its_figures(public_data):
    right = run("senseval2-english", "standard", 0).test
    assert 100 * right["most_frequent"].mean() == pytest.approx(48.3, abs=0.3)
    assert 100 * right["consensus"].mean() >= 63
