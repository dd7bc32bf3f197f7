"""Why each member answered as it did."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from corpora.text.analysis import NO_TOKEN, Analysis
from corpora.text.context import Span
from ensemble.classifiers.base import STRONGEST_CLUES, Precedent
from ensemble.classifiers.constants import constants_for
from ensemble.classifiers.cosine import Cosine
from ensemble.combiners.panel import ABSTAINS, Panel, choose
from ensemble.encoders.windows import window_of
from ensemble.features.catalogue import TEMPLATES, in_classes
from ensemble.features.counts import Query
from ensemble.features.extract import occurrences
from ensemble.learning.config import DEFINITIONS, Config
from ensemble.learning.dataset import Dataset, WordTargets
from ensemble.learning.mapping.parts import GlossMapping
from ensemble.learning.members.panel import Members
from ensemble.learning.members.per_word import models_for, restore_models
from ensemble.learning.members.word_models import TrainingSet, WordModels
from ensemble.learning.output import WordOutput
from ensemble.learning.reading import Cache
from ensemble.learning.word import Word

SIMILAR_INSTANCES = 5
QUOTED_WORDS = 6
"""On each side of a precedent's target."""
_FROM_THE_INVENTORY = {
    DEFINITIONS: "The context is most like this sense's definition, examples and synonyms.",
    "lesk": "This sense's definition and examples share the most with the context, or it is listed first.",
    "first_sense": "The inventory lists this sense first.",
}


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


def explain(
    word: Word,
    config: Config,
    index: int,
    cache: Cache,
    kept: WordOutput | None = None,
    mapping: GlossMapping | None = None,
) -> Explanation:
    """Explain the members' answers for the word's instance at `index`. `word` must have the gold that the run read.

    `kept` is the run's output for the word. Without it the models are fitted again, which gives the same ones.
    """
    dataset = Dataset.of([word], config, cache, mapping)
    training = dataset.training([word.name], without=[word.folds[index]])
    labelled = training.words[word.name]
    # A large corpus keeps only the models that answer new text.
    if kept and word.folds[index] in kept.kept_folds:
        restore_models(labelled, config, kept.models_of(word.folds[index]))
    target = WordTargets(labelled.targets.reading, np.array([index]))
    scores = Members(config).fit(training).scores({word.name: target}, {word.name: labelled.senses})[word.name]
    panel = Panel(config.panel, scores, labelled.frequencies).of(config.members)

    models = models_for(labelled, config)
    described = _describe_features(target.reading.analysis, config, index) if config.reads_features else {}
    reasons = {}
    for name, answer in zip(config.members, panel.best[:, 0].tolist(), strict=True):
        if answer == ABSTAINS:
            lacked = "definition or listed sense" if name in _FROM_THE_INVENTORY else "training instance"
            reasons[name] = Reason(None, False, (), f"There was no {lacked} to learn from.")
        elif name in _FROM_THE_INVENTORY:
            reasons[name] = Reason(labelled.senses[answer], False, (), _FROM_THE_INVENTORY[name])
        else:
            reasons[name] = _reason(models, name, target, answer, described)
    return Explanation(reasons, tuple(_similar(models, target)))


def _reason(models: WordModels, name: str, target: WordTargets, answer: int, described: dict[int, Evidence]) -> Reason:
    asked = models.ask(target)
    voters = [voter for bags in models.voters(name) for voter in bags]
    agreeing = [voter for voter in voters if choose(np.exp(asked.scores(voter)), models.frequencies) == answer]
    weights: dict[int, float] = {}
    precedents: list[Evidence] = []
    by_rule = False
    for voter in agreeing:
        if voter.model and answer in voter.trained_on.senses:
            query = asked.query(voter)
            sense = voter.trained_on.senses.tolist().index(answer)
            for clue in voter.model.explain(query, sense):
                key = int(query.features.keys[clue.column])
                weights[key] = weights.get(key, 0) + clue.weight / len(agreeing)
                by_rule = clue.rule
            precedents += [_describe_precedent(models, each) for each in voter.model.precedents(query, sense)]
    strongest = sorted(weights, key=weights.__getitem__, reverse=True)[:STRONGEST_CLUES]
    evidence = tuple(Evidence(described[key].text, weights[key], described[key].spans) for key in strongest)

    notes = [f"{len(agreeing)} of its {len(voters)} voters gave this answer."] if len(voters) > 1 else []
    precedents.sort(key=lambda each: -each.weight)
    if evidence and precedents:
        # Its weight is on another scale than the features'.
        notes.append(f"By its contextual vector, it is {precedents[0].text}.")
    evidence = evidence or tuple(precedents)
    for collocation in asked.collocations:
        if np.array_equal(asked.allowed[0], collocation.senses):
            notes.append(f"The phrase “{' '.join(collocation.words)}” ruled out the other senses.")
            break
    else:
        if not evidence:
            notes.append("No feature spoke for this sense; it won by its frequency in training.")
    return Reason(models.labelled.senses[answer], by_rule, evidence, " ".join(notes))


def _describe_precedent(models: WordModels, precedent: Precedent) -> Evidence:
    if precedent.is_gloss and models.glosses:
        return Evidence(f"like the gloss “{models.glosses.texts[precedent.row]}”", precedent.weight, ())
    context = models.reading.contexts[models.rows[precedent.row]]
    return Evidence(f"like the training instance “{window_of(context, QUOTED_WORDS).text}”", precedent.weight, ())


def _describe_features(analysis: Analysis, config: Config, row: int) -> dict[int, Evidence]:
    """The text and place of each of the instance's features, by key."""
    described: dict[int, Evidence] = {}
    for template, found, keys in occurrences(analysis, in_classes(config.features)):
        for index in np.flatnonzero(found.rows == row):
            key, tokens = int(keys[index]), found.tokens[index]
            value = " ".join(analysis.symbols[symbol] or "∅" for symbol in found.symbols[index])
            spans = tuple((start, end) for start, end in analysis.spans[tokens[tokens != NO_TOKEN]].tolist())
            earlier = described[key].spans if key in described else ()
            described[key] = Evidence(f"{TEMPLATES[template].label}: “{value}”", 0, earlier + spans)
    return described


def _similar(models: WordModels, target: WordTargets) -> Iterator[tuple[int, float]]:
    if not len(models.rows):
        return
    features, entry = target.reading.features, target.entry
    training = TrainingSet.of(features.take(models.rows), models.labels).training
    asked = features.take(target.rows)
    if models.config.reads_features:
        space = Cosine(constants_for(Cosine.name, entry.language, entry.pos)).fit(training)
        cosines = space.unit_vectors(training.features) @ space.unit_vectors(asked).toarray()[0]
    else:
        cosines = Query(training, asked).cosines[0]
    for nearest in np.argsort(-cosines, kind="stable")[:SIMILAR_INSTANCES]:
        yield int(models.rows[nearest]), float(cosines[nearest])
