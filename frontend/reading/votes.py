"""What the panel beside a document shows of one target: each sense with its probability and its voters."""

from collections import defaultdict
from dataclasses import dataclass, field

from adjudication.campaigns.choices import Choice, choices_for
from corpora.gold.revisions import gold_of
from corpora.models import Corpus, Instance
from ensemble.models import PredictionBlock, Run
from ensemble.predictions import blocks
from ensemble.predictions.results import Results


@dataclass(frozen=True)
class Option:
    choice: Choice
    probability: float
    voters: list[str]
    is_consensus: bool
    is_gold: bool


@dataclass
class _Said:
    """All by sense key."""

    consensus: int | None = None
    probabilities: dict[int, float] = field(default_factory=dict)
    voters: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


def options_for(corpus: Corpus, instance: Instance, run: Run | None) -> list[Option]:
    """The word's senses as every screen lists them. With no run, no system's answer shows in them."""
    said = _said(Results(run), instance) if run else _Said()
    gold = gold_of([instance], corpus.revision).get(instance.pk, [])
    options = []
    for choice in choices_for(instance.lexelt, corpus.revision, instance, advised=bool(run)):
        key = choice.sense.pk or 0  # U and P have none until they are first used
        probability = said.probabilities.get(key, 0)
        voters = sorted(said.voters[key])
        options.append(Option(choice, probability, voters, key == said.consensus, choice.sense in gold))
    return options


def _said(results: Results, instance: Instance) -> _Said:
    """It reads only the blocks that hold the instance, so that a large corpus makes it no slower."""
    labels = {system.pk: system.label for system in results.group("both").values()}
    holding = PredictionBlock.objects.filter(lexelt=instance.lexelt_id, first__lte=instance.pk, last__gte=instance.pk)
    said = _Said()
    for system, block in blocks.read(holding.filter(system__in=[*labels, results.consensus.pk])):
        answers = block.answers_between(instance.pk, instance.pk)["sense"].tolist()
        if answers and system in labels:
            said.voters[answers[0]].append(labels[system])
        elif answers:
            said.consensus, said.probabilities = answers[0], block.distribution_of(instance.pk)
    return said
