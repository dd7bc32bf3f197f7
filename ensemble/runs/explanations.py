"""One instance in a run: every system's distribution, and why the members answered as they did."""

from dataclasses import dataclass

import numpy as np
from django.core.exceptions import ValidationError

from corpora.gold.revisions import gold_of
from corpora.models import Instance, Sense, prefetch_text
from ensemble.learning.config import Config
from ensemble.learning.explain import Evidence, explain
from ensemble.models import PredictionBlock, Rationale, Run, System
from ensemble.predictions import blocks
from ensemble.predictions.arrays import NONE
from ensemble.predictions.results import Results
from ensemble.runs import outputs
from ensemble.runs.mappings import mapping_of
from ensemble.runs.stored_cache import StoredCache
from ensemble.runs.words import load_trained


@dataclass(frozen=True)
class SystemAnswer:
    name: str
    system: System
    sense: Sense | None
    right: bool | None
    distribution: list[tuple[Sense, float]]
    """In the word's order of senses."""
    confidence: float | None
    rationale: str
    is_member: bool


@dataclass(frozen=True)
class MemberReason:
    name: str
    system: System
    sense: Sense | None
    by_rule: bool
    evidence: tuple[Evidence, ...]
    note: str


@dataclass(frozen=True)
class Neighbour:
    instance: Instance
    gold: list[Sense]
    similarity: float


@dataclass(frozen=True)
class Reasons:
    members: list[MemberReason]
    similar: list[Neighbour]


def system_answers(results: Results, instance: Instance) -> list[SystemAnswer]:
    row = int(results.rows.of(instance.pk))
    systems = results.answering(results.systems, results.rows.splits == results.rows.splits[row])
    holding = PredictionBlock.objects.filter(lexelt=instance.lexelt_id, first__lte=instance.pk, last__gte=instance.pk)
    distributions: dict[int, dict[int, float]] = {system.pk: {} for system in systems.values()}
    for key, block in blocks.read(holding.filter(system__in=distributions)):
        distributions[key] |= block.distribution_of(instance.pk)
    senses = [sense for sense in results.senses.values() if sense.lexelt_id == instance.lexelt_id]
    rationales = dict(Rationale.objects.filter(instance=instance).values_list("system", "text"))
    return [
        SystemAnswer(
            name,
            system,
            results.senses.get(best := int(results.column(system).best[row])),
            bool(results.credit(system).right[row]) if results.labelled[row] and best != NONE else None,
            [(sense, distributions[system.pk][sense.pk]) for sense in senses if sense.pk in distributions[system.pk]],
            None if best == NONE else float(results.column(system).confidence[row]),
            rationales.get(system.pk, ""),
            results.role_of(system) == System.Role.MEMBER,
        )
        for name, system in systems.items()
    ]


def reasons_for(results: Results, instance: Instance) -> Reasons:
    """Why each member answered as it did, from the very models that made the stored predictions."""
    run = results.run
    if run.kind != Run.Kind.TRAINING or not run.words.filter(lexelt=instance.lexelt_id).exists():
        raise ValidationError("This run trained no classifier for the word, so it has no reasons to show.")
    # Training kept the analysis of the whole word.
    [loaded] = load_trained(run, [instance.lexelt_id], whole=True)
    word, keys = loaded.word, loaded.instances
    row = results.rows.of(instance.pk)
    if instance.pk not in keys or results.column(results.consensus).best[row] == NONE:
        raise ValidationError("This run has no answer for the instance, so it has no reasons to show.")
    if results.guessed[row]:
        raise ValidationError(
            "The word had no training instance, so every classifier abstained. The consensus is a guess: the sense "
            "whose definition and examples share the most words with the context, or else the first that is listed."
        )
    index = int(np.searchsorted(keys, instance.pk))
    kept = outputs.with_models(run, [instance.lexelt_id]).get(instance.lexelt_id)
    cache = StoredCache(run.corpus, keeps_analyses=False)
    found = explain(word, Config.from_dict(run.config), index, cache, kept, mapping_of(run))
    members = []
    for name, reason in found.members.items():
        if name not in results.systems:
            continue  # it had nothing to read in this corpus
        sense = results.senses.get(int(results.column(results.systems[name]).best[row]))
        if reason.sense == (sense.name if sense else None):
            members.append(
                MemberReason(name, results.systems[name], sense, reason.by_rule, reason.evidence, reason.note)
            )
        else:
            note = "The software has changed since this run, and no longer gives its answer. Train again for reasons."
            members.append(MemberReason(name, results.systems[name], sense, False, (), note))
    similarities = {int(keys[index]): similarity for index, similarity in found.similar}
    neighbours = Instance.objects.prefetch_related(prefetch_text()).in_bulk(similarities)
    gold = gold_of(neighbours.values(), run.revision)
    return Reasons(members, [Neighbour(neighbours[k], gold.get(k, []), value) for k, value in similarities.items()])
