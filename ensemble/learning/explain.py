"""Why each member answered as it did. Training is deterministic, so the models behind a prediction are made again."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from corpora.text.analysis import NO_TOKEN
from corpora.text.context import Span
from ensemble.classifiers.base import STRONGEST_CLUES, Precedent
from ensemble.classifiers.constants import constants_for
from ensemble.classifiers.cosine import Cosine
from ensemble.combiners.panel import ABSTAINS, Panel, choose, normalised
from ensemble.encoders.windows import window_of
from ensemble.evaluation.folds import NO_FOLD
from ensemble.features.catalogue import TEMPLATES, in_classes
from ensemble.features.extract import occurrences
from ensemble.learning.config import Config
from ensemble.learning.fitting import fit_members
from ensemble.learning.members import Members, Sample
from ensemble.learning.preparation import Cache, PreparedWord, prepare
from ensemble.learning.word import Word

SIMILAR_INSTANCES = 5
QUOTED_WORDS = 6
"""On each side of a precedent's target."""


@dataclass(frozen=True)
class Evidence:
    text: str
    """Such as `object (lemma): “cheque”`."""
    weight: float
    """Positive, and comparable only within one member."""
    spans: tuple[Span, ...]
    """Where it is in the context. Empty for the document's topic, and for a like instance or gloss."""


@dataclass(frozen=True)
class Reason:
    sense: str | None
    """The member's answer; None if it abstained."""
    by_rule: bool
    """Each piece of evidence is a rule that decided alone, rather than a part of a sum."""
    evidence: tuple[Evidence, ...]
    """Strongest first."""
    note: str
    """What the evidence doesn't tell, as a sentence; often empty."""


@dataclass(frozen=True)
class Explanation:
    members: dict[str, Reason]
    similar: tuple[tuple[int, float], ...]
    """The word's index and the cosine of the nearest instances that the models were trained on, nearest first."""


def explain(word: Word, config: Config, index: int, cache: Cache) -> Explanation:
    """Explain the members' answers for the word's instance at `index`. `word` must have the gold that the run read."""
    prepared = prepare(word, config, cache)
    row = int(np.flatnonzero(prepared.order == index)[0])
    training = np.flatnonzero((prepared.folds != NO_FOLD) & (prepared.folds != prepared.folds[row]))
    members = fit_members(prepared, config, training)
    panel = Panel(config.members, members.scores(config.members, np.array([row])), members.frequencies)
    described = _describe_features(prepared, config, row)
    answers = zip(config.members, panel.best[:, 0].tolist(), strict=True)
    reasons = {name: _reason(members, name, row, answer, described) for name, answer in answers}
    return Explanation(reasons, tuple(_similar(members, row)))


def _reason(members: Members, name: str, row: int, answer: int, described: dict[int, Evidence]) -> Reason:
    if answer == ABSTAINS:
        return Reason(None, False, (), "There was no training instance to learn from.")
    asked = members.instances.take(np.array([row]))
    voters = [voter for bags in members.voters(name) for voter in bags]
    agreeing = [voter for voter in voters if choose(np.exp(asked.scores(voter)), members.frequencies) == answer]
    weights: dict[int, float] = {}
    precedents: list[Evidence] = []
    by_rule = False
    for voter in agreeing:
        if voter.model and answer in voter.sample.senses:
            query, sense = asked.query(voter), voter.sample.senses.tolist().index(answer)
            for clue in voter.model.explain(query, sense):
                key = int(query.features.keys[clue.column])
                weights[key], by_rule = weights.get(key, 0) + clue.weight / len(agreeing), clue.rule
            precedents += [_describe_precedent(members, each) for each in voter.model.precedents(query, sense)]
    strongest = sorted(weights, key=weights.__getitem__, reverse=True)[:STRONGEST_CLUES]
    evidence = tuple(Evidence(described[key].text, weights[key], described[key].spans) for key in strongest)

    notes = [f"{len(agreeing)} of its {len(voters)} voters gave this answer."] if len(voters) > 1 else []
    precedents.sort(key=lambda each: -each.weight)
    if evidence and precedents:
        # Its weight is on another scale than the features'.
        notes.append(f"By its contextual vector, it is {precedents[0].text}.")
    evidence = evidence or tuple(precedents)
    for collocation in members.prepared.collocations:
        if np.array_equal(asked.allowed[0], collocation.senses):
            notes.append(f"The phrase “{' '.join(collocation.words)}” ruled out the other senses.")
            break
    else:
        if not evidence:
            notes.append("No feature spoke for this sense; it won by its frequency in training.")
    return Reason(members.prepared.word.senses[answer], by_rule, evidence, " ".join(notes))


def _describe_precedent(members: Members, precedent: Precedent) -> Evidence:
    prepared = members.prepared
    if precedent.is_gloss and prepared.glosses:
        return Evidence(f"like the gloss “{prepared.glosses.texts[precedent.row]}”", precedent.weight, ())
    context = prepared.word.contexts[prepared.order[members.rows[precedent.row]]]
    return Evidence(f"like the training instance “{window_of(context, QUOTED_WORDS).text}”", precedent.weight, ())


def _describe_features(prepared: PreparedWord, config: Config, row: int) -> dict[int, Evidence]:
    """The text and place of each of the instance's features, by key."""
    analysis = prepared.analysis
    described: dict[int, Evidence] = {}
    for template, found, keys in occurrences(analysis, in_classes(config.features)):
        for index in np.flatnonzero(found.rows == row):
            key, tokens = int(keys[index]), found.tokens[index]
            value = " ".join(analysis.symbols[symbol] or "∅" for symbol in found.symbols[index])
            spans = tuple((start, end) for start, end in analysis.spans[tokens[tokens != NO_TOKEN]].tolist())
            earlier = described[key].spans if key in described else ()
            described[key] = Evidence(f"{TEMPLATES[template].label}: “{value}”", 0, earlier + spans)
    return described


def _similar(members: Members, row: int) -> Iterator[tuple[int, float]]:
    if not len(members.rows):
        return
    prepared = members.prepared
    sample = Sample.of(prepared.features.take(members.rows), normalised(prepared.gold[members.rows].astype(float)))
    space = Cosine(constants_for(Cosine.name, prepared.word.language, prepared.word.pos)).fit(sample.training)
    own = space.unit_vectors(prepared.features.take(np.array([row]))).toarray()[0]
    cosines = space.unit_vectors(sample.training.features) @ own
    for nearest in np.argsort(-cosines, kind="stable")[:SIMILAR_INSTANCES]:
        yield int(prepared.order[members.rows[nearest]]), float(cosines[nearest])
