"""Stores the answers of a system that wsdweb did not train, such as an uploaded one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from corpora.bulk import insert_rows
from ensemble.models import Rationale, System
from ensemble.predictions import blocks
from ensemble.predictions.blocks import KEY, Predictions, answer_records


@dataclass(frozen=True, slots=True)
class GivenAnswer:
    """What a system said of one instance. Instances, lexelts and senses are database keys."""

    instance: int
    lexelt: int
    weights: Mapping[int, float] = field(default_factory=dict)
    """What is scored: `{sense: 1.0}`, or shares where it hedges. Empty for an abstention."""
    distribution: Mapping[int, float] = field(default_factory=dict)
    """Default: its confidence in its best sense if it has one, or else its weights."""
    confidence: float | None = None
    """Default: the probability of the sense."""
    rationale: str = ""
    """An abstention may have one too."""

    @property
    def ranked(self) -> list[int]:
        """The senses that are scored, the best first."""
        return sorted(self.weights, key=lambda sense: -self.weights[sense])

    @property
    def probabilities(self) -> Mapping[int, float]:
        if not self.weights:
            return {}
        if self.distribution:
            return self.distribution
        if self.confidence is not None and len(self.weights) == 1:
            return dict.fromkeys(self.weights, self.confidence)
        return self.weights


def store_answers(system: System, answers: Sequence[GivenAnswer], ready: Sequence[Predictions] = ()) -> None:
    """Add answers to a system, for instances that it has not answered yet. Call it in a transaction.

    `ready` has some of the words `as_predictions`, made beforehand to keep that transaction short.
    """
    made = {word.lexelt for word in ready}
    words = chain(ready, as_predictions(answer for answer in answers if answer.lexelt not in made))
    blocks.store(block for predictions in words for block in predictions.blocks(system))
    explained = ((system.pk, answer.instance, answer.rationale) for answer in answers if answer.rationale)
    insert_rows(Rationale, ("system_id", "instance_id", "text"), explained)
    system.save(update_fields=["updated_at"])  # cached arrays are keyed by it


def are_stored(system: System, answers: Sequence[GivenAnswer]) -> bool:
    """Whether the system has just these answers, distributions and rationales for these instances."""
    instances = {answer.instance for answer in answers}
    stored = (predictions for _, predictions in blocks.read(system.blocks.all()))
    if _by_instance(stored, instances) != _by_instance(as_predictions(answers), instances):
        return False
    rationales = dict(system.rationales.values_list("instance", "text"))
    return all(answer.rationale == rationales.get(answer.instance, "") for answer in answers)


def _by_instance(words: Iterable[Predictions], instances: set[int]) -> dict[int, object]:
    return {
        instance: (word.answers_between(instance, instance).tobytes(), word.distribution_of(instance))
        for word in words
        for instance in instances.intersection(word.answers["instance"].tolist())
    }


def as_predictions(answers: Iterable[GivenAnswer]) -> Iterator[Predictions]:
    """The answers as arrays, a word at a time."""
    by_word = defaultdict(list)
    for answer in sorted(answers, key=lambda answer: answer.instance):
        by_word[answer.lexelt].append(answer)
    for lexelt, own in by_word.items():
        yield _word_predictions(lexelt, own)


def _word_predictions(lexelt: int, answers: list[GivenAnswer]) -> Predictions:
    senses = dict.fromkeys(sense for answer in answers for sense in (*answer.weights, *answer.probabilities))
    column_of = {sense: column for column, sense in enumerate(senses)}
    distribution = np.zeros((len(answers), len(senses)))
    rows, columns, weights = list[int](), list[int](), list[float]()
    stated: dict[int, float] = {}
    for row, answer in enumerate(answers):
        for sense, probability in answer.probabilities.items():
            distribution[row, column_of[sense]] = probability
        if answer.weights and answer.confidence is not None:
            stated[len(rows)] = round(answer.confidence, 6)
        for sense in answer.ranked:
            rows.append(row)
            columns.append(column_of[sense])
            weights.append(answer.weights[sense])
    instances, keys = np.array([answer.instance for answer in answers], KEY), np.array([*senses], KEY)
    records = answer_records(
        instances, keys, distribution, np.array(rows, int), np.array(columns, int), np.array(weights)
    )
    records["confidence"][[*stated]] = [*stated.values()]
    return Predictions(lexelt, instances, keys, distribution.astype(blocks.PROBABILITY), records)
