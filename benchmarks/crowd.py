"""Estimates from few judgements, and early stopping, against the rest of a crowd.

python -m benchmarks.crowd [--draws N] [--judgements N ...] [--crowd-kit]

Each instance of the MASC crowd has about 25 judgements. They are shuffled: the first are given to the method, and the
others' majority is the reference. Where that is tied the instance is not scored, and a method's own tie shares its
credit. Constants were chosen on the development words alone.

Crowd-Kit depends on transformers, so it is not installed with the rest: `pip install crowd-kit`.
"""

import argparse
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.measure import print_machine, print_table
from benchmarks.public_data import DATA
from corpora.text.arrays import Floats, Ints
from ensemble.combiners import COMBINERS
from ensemble.combiners.base import Lessons
from ensemble.combiners.panel import Panel, logarithm, normalised, one_hot
from ensemble.evaluation.agreement import NO_ANSWER
from ensemble.evaluation.calibration import expected_calibration_error, reliability_bins
from ensemble.evaluation.dawid_skene import dawid_skene
from ensemble.evaluation.stopping import RECORD_LENGTH, TIE_BREAKERS, next_step, track_record

DEVELOPMENT = ("appear.v", "fair.a", "kill.v", "lose.v", "say.v", "way.n")
USUAL_JUDGES = 5

Method = Callable[[Sequence[Ints], Sequence[int]], list[Floats]]
"""From each word's (judges, instances) answers and its number of senses, its (instances, senses) probabilities."""


@dataclass(frozen=True)
class Word:
    name: str
    chosen: Ints
    """(judges, instances)"""
    size: int

    def turns(self, random: np.random.Generator) -> Ints:
        """(judges, instances) each judge's place in a random order of those who judged the instance."""
        return np.asarray((random.random(self.chosen.shape) + (self.chosen == NO_ANSWER)).argsort(0).argsort(0))

    def only(self, kept: np.ndarray) -> Ints:
        return np.where(kept, self.chosen, NO_ANSWER)

    def majority(self, kept: np.ndarray) -> Floats:
        """(instances, senses) 1 for the commonest of the kept answers, or NaN throughout at a tie."""
        found = winners(one_hot(self.only(kept), self.size).sum(axis=0))
        return np.where(found.max(axis=1, keepdims=True) == 1, found, np.nan)


def read_words(file: str) -> list[Word]:
    """Each distinct set of senses is one answer."""
    table = pd.read_csv(DATA / file, dtype=str, keep_default_na=False)
    table["judge"], judges = pd.factorize(table["annotator"])
    words = []
    for name, own in table.groupby("lexelt"):
        (instances, ids), (answers, senses) = pd.factorize(own["id"]), pd.factorize(own["senses"], sort=True)
        chosen = np.full((len(judges), len(ids)), NO_ANSWER)
        chosen[own["judge"], instances] = answers
        words.append(Word(str(name), chosen, len(senses)))
    return words


def winners(scores: Floats) -> Floats:
    return normalised((scores == scores.max(axis=1, keepdims=True)).astype(float))


def vote(words: Sequence[Ints], sizes: Sequence[int]) -> list[Floats]:
    return [normalised(one_hot(chosen, size).sum(axis=0)) for chosen, size in zip(words, sizes, strict=True)]


def ours(words: Sequence[Ints], sizes: Sequence[int]) -> list[Floats]:
    return dawid_skene(words, sizes).senses


def combiner(words: Sequence[Ints], sizes: Sequence[int]) -> list[Floats]:
    """The judges as uploaded systems, with no labels."""
    estimates = []
    for chosen, size in zip(words, sizes, strict=True):
        panel = Panel(tuple(map(str, range(len(chosen)))), logarithm(one_hot(chosen, size)), np.zeros(size))
        estimates.append(COMBINERS["dawid_skene"].combine(panel, Lessons()))
    return estimates


def crowd_kit(words: Sequence[Ints], sizes: Sequence[int]) -> list[Floats]:
    """Its model knows of one set of labels, so each word is fitted by itself."""
    from crowdkit.aggregation import DawidSkene

    estimates = []
    for chosen, size in zip(words, sizes, strict=True):
        workers, tasks = np.nonzero(chosen != NO_ANSWER)
        table = pd.DataFrame({"worker": workers, "task": tasks, "label": chosen[workers, tasks]})
        found = DawidSkene().fit_predict_proba(table)
        estimates.append(np.asarray(found.reindex(index=range(chosen.shape[1]), columns=range(size), fill_value=0)))
    return estimates


def outcomes(estimates: Sequence[Floats], references: Sequence[Floats]) -> Floats:
    """(2, instances) the confidence in the likeliest sense, and its credit."""
    pairs = zip(estimates, references, strict=True)
    return np.hstack([[own.max(axis=1), (winners(own) * reference).sum(axis=1)] for own, reference in pairs])


def measures_of(found: Floats) -> list[str]:
    confidence, credit = found[:, ~np.isnan(found[1])]
    error = expected_calibration_error(reliability_bins(confidence, credit))
    return [f"{100 * credit.mean():.1f}", f"{100 * confidence.mean():.1f}", f"{error:.3f}"]


def is_held_out(words: Sequence[Word]) -> np.ndarray:
    return np.concatenate([np.full(word.chosen.shape[1], word.name not in DEVELOPMENT) for word in words])


def estimating(words: Sequence[Word], method: Method, judgements: int, draws: int) -> list[str]:
    """The reference leaves out the first five judgements, however many are given."""
    found, seconds = [], 0.0
    for draw in range(draws):
        random = np.random.default_rng(draw)
        turns = [(word, word.turns(random)) for word in words]
        given = [word.only(own < judgements) for word, own in turns]
        started = time.process_time()
        estimates = method(given, [word.size for word in words])
        seconds += time.process_time() - started
        found.append(outcomes(estimates, [word.majority(own >= USUAL_JUDGES) for word, own in turns]))
    cells = []
    for rows in (slice(None), is_held_out(words)):
        cells += measures_of(np.hstack([each[:, rows] for each in found]))
    return [*cells, f"{seconds / draws:.2f}"]


def asked_until_stopping(turns: Sequence[tuple[Word, Ints]], usual: int, remembered: int) -> Iterator[Ints]:
    """By word, how many judgements a campaign takes of each instance. It knows only those that it has taken before."""
    latest: dict[int, deque[tuple[int, list[int]]]] = defaultdict(lambda: deque(maxlen=remembered))
    for word, own in turns:
        order = own.argsort(axis=0)[: usual + TIE_BREAKERS]
        counts = []
        for judges, answers in zip(order.T.tolist(), np.take_along_axis(word.chosen, order, 0).T.tolist(), strict=True):
            records: list[float | None] = []
            while more := next_step(answers[: len(records)], usual, records).more:
                records += [track_record(latest[judge]) for judge in judges[len(records) :][:more]]
            taken = answers[: len(records)]
            for place, answer in enumerate(taken):
                latest[judges[place]].append((answer, taken[:place] + taken[place + 1 :]))
            counts.append(len(taken))
        yield np.array(counts)


def stopping(words: Sequence[Word], draws: int, judges: int, remembered: int | None = None) -> list[str]:
    """The reference leaves out all the judgements that the rule could ask for. No adjudicator breaks a tie.

    `remembered` is the length of a track record. With None the campaign does not stop early.
    """
    found = []
    for draw in range(draws):
        random = np.random.default_rng(draw)
        turns = [(word, word.turns(random)) for word in words]
        references = [word.majority(own >= USUAL_JUDGES + TIE_BREAKERS) for word, own in turns]
        counts: list[Ints] = [np.array(judges)] * len(words)
        if remembered is not None:
            counts = list(asked_until_stopping(turns, judges, remembered))
        given = [word.only(own < count) for (word, own), count in zip(turns, counts, strict=True)]
        asked = np.concatenate([(chosen != NO_ANSWER).sum(axis=0) for chosen in given])
        credits = [outcomes(method(given, [word.size for word in words]), references)[1] for method in (vote, ours)]
        found.append([asked, *credits])
    cells = []
    for rows in (slice(None), is_held_out(words)):
        asked, by_vote, by_estimate = np.nanmean(np.array(found)[:, :, rows], axis=(0, 2))
        cells += [f"{asked:.2f}", f"{100 * by_vote:.1f}", f"{100 * by_estimate:.1f}"]
    return cells


def second_opinion(words: Sequence[Word], method: Method) -> list[str]:
    """With two judges there is no majority. So a fifth of the instances lose one judgement, which is the reference."""
    random = np.random.default_rng(0)
    withheld = [(word.turns(random) == 1) & (random.random(word.chosen.shape[1]) < 0.2) for word in words]
    pairs = list(zip(words, withheld, strict=True))
    estimates = method([word.only(~own) for word, own in pairs], [word.size for word in words])
    return measures_of(outcomes(estimates, [word.majority(own) for word, own in pairs]))


def main() -> None:
    parser = argparse.ArgumentParser(description="Estimates and early stopping, against the rest of a crowd.")
    parser.add_argument("--draws", type=int, default=5, help="shuffles of the judgements (default: %(default)s)")
    parser.add_argument("--judgements", type=int, nargs="+", default=[3], choices=range(1, USUAL_JUDGES + 1))
    parser.add_argument("--crowd-kit", action="store_true", help="measure Crowd-Kit too")
    options = parser.parse_args()
    methods: dict[str, Method] = {"Vote": vote, "`export_labels`": ours, "The combiner `dawid_skene`": combiner}
    if options.crowd_kit:
        methods["Crowd-Kit's DawidSkene"] = crowd_kit
    words, draws = read_words("masc-crowd/judgements.csv.gz"), options.draws
    print_machine()

    measures = ["Accuracy", "Confidence", "Calibration error"]
    columns = [*measures, *(f"Held-out words: {each.lower()}" for each in measures), "CPU seconds"]
    for count in options.judgements:
        rows = ((name, estimating(words, method, count, draws)) for name, method in methods.items())
        print_table(f"From {count} judgements", columns, rows)

    costs = ["Judgements", "Their vote", "Their estimate"]
    plans: dict[str, tuple[int, int | None]] = {f"Always {judges}": (judges, None) for judges in (3, 5)}
    plans |= {f"Stopping early, of {judges}": (judges, RECORD_LENGTH) for judges in (3, 5)}
    plans["Stopping early, of 5, with no track records"] = (5, 0)
    rows = ((name, stopping(words, draws, *plan)) for name, plan in plans.items())
    print_table("Early stopping", [*costs, *(f"Held-out words: {each.lower()}" for each in costs)], rows)

    croatian = read_words("cro36wsd/judgements.csv")
    rows = ((name, second_opinion(croatian, method)) for name, method in methods.items())
    print_table("Cro36WSD: one judgement against the other", measures, rows)


if __name__ == "__main__":
    main()
