"""The stage that stores a language model's answers as a system, and pools them with the ensemble's."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from corpora.text.arrays import Floats
from ensemble.combiners.panel import ABSTAINS
from ensemble.inquiries.planning import Planner
from ensemble.inquiries.questions import inquiry_of
from ensemble.inquiries.terms import Terms
from ensemble.language_models.replies import OUTCOMES, Outcome, Reading
from ensemble.language_models.weighing import Case, Weights, pool_all
from ensemble.learning.fingerprint import library_versions
from ensemble.learning.output import Answers
from ensemble.models import CONSENSUS, ENSEMBLE, LANGUAGE_MODEL, Inquiry, PredictionBlock, Question, Rationale, System
from ensemble.predictions import blocks
from ensemble.predictions.arrays import NONE
from ensemble.predictions.blocks import KEY, BlockWriter, Keys, Predictions
from ensemble.runs.words import sense_keys
from jobs.kinds import Assignment, Commit

_WORDS_AT_ONCE = 500


@dataclass(frozen=True)
class _Answered:
    """A question that the model answered, and where it belongs in its word's arrays."""

    place: int
    columns: list[int]
    case: Case


class _Word:
    """The three systems' answers for all the instances of a word that the model was asked about."""

    def __init__(self, planner: Planner, stored: list[Predictions], questions: list[Question], keys: dict[str, int]):
        self._planner, self._keys = planner, keys
        asked = np.array([question.instance_id for question in questions], KEY)
        self.instances: Keys = np.unique(np.concatenate([asked, *(block.instances for block in stored)]))
        known = [sense for block in stored for sense in block.senses.tolist()]
        offered = [keys[name] for question in questions for name in question.senses]
        self._column_of = {sense: column for column, sense in enumerate(dict.fromkeys(known + offered))}
        self.senses: Keys = np.array([*self._column_of], KEY)
        self.ensemble = self._ensemble(stored)
        self.model = Answers(np.zeros_like(self.ensemble.distribution), np.full(len(self.instances), ABSTAINS))
        self.consensus = Answers(self.ensemble.distribution.copy(), self.ensemble.best.copy())
        self.answered = [self._add(question) for question in questions]

    def _ensemble(self, stored: list[Predictions]) -> Answers:
        distribution = np.zeros((len(self.instances), len(self.senses)))
        for block in stored:
            columns = np.array([self._column_of[sense] for sense in block.senses.tolist()], int)
            distribution[np.searchsorted(self.instances, block.instances)[:, None], columns] = block.distribution
        results = self._planner.results
        chosen = results.column(results.consensus).best[results.rows.of(self.instances)]
        return Answers(distribution, np.array([ABSTAINS if s == NONE else self._column_of[s] for s in chosen.tolist()]))

    def _add(self, question: Question) -> _Answered:
        planner, reading = self._planner, Reading(**question.reading)
        place = int(np.searchsorted(self.instances, question.instance_id))
        for name, probability in reading.distribution.items():
            self.model.distribution[place, self._column(name)] = probability
        self.model.best[place] = self._column(reading.sense)
        ensemble = self.ensemble.distribution[place]
        columns = sorted({*np.flatnonzero(ensemble).tolist(), *map(self._column, question.senses)})
        row = int(planner.results.rows.of(question.instance_id))
        gold = planner.results.gold.senses(row) if planner.teaching[row] else ()
        is_gold = np.isin(self.senses[columns], gold)
        case = Case(ensemble[columns], self.model.distribution[place, columns], is_gold, int(planner.folds[row]))
        return _Answered(place, columns, case)

    def _column(self, name: str) -> int:
        return self._column_of[self._keys[name]]

    def settle(self, answered: _Answered, pooled: Floats) -> None:
        """A tie leaves the ensemble's answer standing."""
        distribution, best = self.consensus.distribution[answered.place], self.consensus.best[answered.place]
        distribution[answered.columns] = pooled
        if best == ABSTAINS or distribution[best] < distribution.max():
            self.consensus.best[answered.place] = distribution.argmax()


def store_consensus(task: Assignment) -> Commit:
    inquiry = inquiry_of(task.job)
    run = inquiry.run
    assert run
    planner = Planner(inquiry.base, Terms(**inquiry.terms))
    stored: dict[int, list[Predictions]] = defaultdict(list)
    for _, block in blocks.read(PredictionBlock.objects.filter(system=planner.results.consensus)):
        stored[block.lexelt].append(block)
    questions = list(inquiry.questions.exclude(outcome=""))
    words = _words(planner, stored, [question for question in questions if question.outcome == Outcome.ANSWERED])
    answered = [(word, each) for word in words.values() for each in word.answered]
    pooled, weights = pool_all([each.case for _, each in answered])
    for (word, each), distribution in zip(answered, pooled, strict=True):
        word.settle(each, distribution)
    labelled = sum(bool(each.case.gold.any()) for _, each in answered)
    run.analysis = {"summary": _describe(inquiry, len(questions), len(answered), labelled, weights), "missing": []}
    run.versions = library_versions()

    def commit() -> None:
        run.save(update_fields=["analysis", "versions"])
        has_distribution = any(question.reading["probabilities"] for question in questions)
        ensemble, model, consensus = _systems(inquiry, has_distribution)
        writer = BlockWriter()
        for lexelt, word in words.items():
            by_system = {ensemble.pk: word.ensemble, model.pk: word.model, consensus.pk: word.consensus}
            writer.add(lexelt, word.instances, word.senses, by_system)
        writer.store()
        untouched = [block for lexelt, own in stored.items() if lexelt not in words for block in own]
        blocks.store(row for system in (ensemble, consensus) for block in untouched for row in block.blocks(system))
        rationales = ((question.instance_id, _rationale(Reading(**question.reading))) for question in questions)
        Rationale.objects.bulk_create(
            (Rationale(system=model, instance_id=key, text=text) for key, text in rationales if text), 500
        )

    return commit


def _words(planner: Planner, stored: dict[int, list[Predictions]], questions: list[Question]) -> dict[int, _Word]:
    rows = planner.results.rows
    by_word = defaultdict(list)
    for question in questions:
        by_word[int(rows.lexelts[rows.of(question.instance_id)])].append(question)
    lexelts, keys = [*by_word], dict[int, dict[str, int]]()
    for start in range(0, len(lexelts), _WORDS_AT_ONCE):
        keys |= sense_keys(lexelts[start : start + _WORDS_AT_ONCE])
    return {lexelt: _Word(planner, stored.get(lexelt, []), own, keys[lexelt]) for lexelt, own in by_word.items()}


def _systems(inquiry: Inquiry, has_distribution: bool) -> tuple[System, System, System]:
    def create(name: str, label: str, role: str, **details: bool) -> System:
        return inquiry.base.corpus.systems.create(run=inquiry.run, name=name, label=label, role=role, **details)

    return (
        create(ENSEMBLE, f"The ensemble alone (run {inquiry.base_id})", System.Role.COMBINER),
        create(LANGUAGE_MODEL, inquiry.model, System.Role.MEMBER, votes=True, has_distribution=has_distribution),
        create(CONSENSUS, "Consensus (with the language model)", System.Role.CONSENSUS),
    )


def _rationale(reading: Reading) -> str:
    if reading.outcome == Outcome.ANSWERED:
        return reading.reason
    return f"Abstained ({OUTCOMES[reading.outcome].lower()}). {reading.text}".strip()


def _describe(inquiry: Inquiry, asked: int, answered: int, labelled: int, weights: Weights) -> str:
    sentences = [f"{inquiry.model} was asked about {asked:,} instances of run {inquiry.base_id}."]
    sentences.append(f"It answered {answered:,} and abstained on {asked - answered:,}.")
    if answered:
        source = f"learnt from {labelled:,} labelled instances" if labelled else "estimated without labels"
        sentences.append(
            f"Its weight, {source}, is {weights.model:.2f} in log odds, and the ensemble's is {weights.ensemble:.2f}."
        )
    sentences.append(f"Requests: {inquiry.requests:,}. Tokens: {inquiry.input_tokens + inquiry.output_tokens:,}.")
    if inquiry.capped:
        sentences.append(f"The cap stopped it with {inquiry.questions.filter(outcome='').count():,} left to ask.")
    return " ".join(sentences)
