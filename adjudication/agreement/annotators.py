"""How far a campaign's annotators agree: in all, by word, in pairs, and with the classifiers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import combinations

import numpy as np

from adjudication.agreement.counted import COUNTED, Answer, CountedJudgements
from adjudication.models import Campaign, Origin
from corpora.split_policy import MODEL_ADVICE
from ensemble.evaluation.agreement import NO_ANSWER, maximum_linkage, pairwise_agreement
from ensemble.evaluation.annotators import RESAMPLES
from ensemble.models import LANGUAGE_MODEL, System
from ensemble.predictions import arrays
from ensemble.predictions.results import Results
from ensemble.reports.tables import Cell, Heading, Table
from jobs.models import Job

MEASURES = {
    "observed": "Observed agreement",
    "cohen": "Cohen's κ",
    "fleiss": "Fleiss' κ",
    "alpha": "Krippendorff's α",
    "masi": "α for sets (MASI)",
}
_INTERVAL = [Heading("95% from", "number"), Heading("to", "number")]
_CHOSEN: dict[str, str] = {
    Origin.RANDOM: "drawn at random",
    Origin.LEAST_CONSENSUS: "chosen for least consensus",
    Origin.REPRESENTATIVE: "chosen to represent their word's clusters",
    Origin.SUSPECT: "chosen as suspect gold",
    Origin.SENT_BACK: "sent back for another look",
    Origin.LISTED: "listed by a manager",
    Origin.IMPORTED: "chosen elsewhere",
}
_MOST_CONFUSIONS = 20


def basis(judgements: CountedJudgements) -> str:
    """Which judgements count and how their instances were chosen, without which no figure can be read."""
    chosen = ", ".join(f"{count:,} {_CHOSEN[origin]}" for origin, count in judgements.origins.most_common())
    hard = judgements.origins.keys() - {Origin.RANDOM, Origin.IMPORTED, Origin.REPRESENTATIVE}
    counted = COUNTED[judgements.counted]
    if judgements.word:
        counted += f" of {judgements.word}"
    if judgements.grain == "coarse":
        counted += ", each sense counted as its topmost parent"
    text = f"{counted}. Instances: {chosen}."
    if Origin.REPRESENTATIVE in judgements.origins:
        text += " That is no random sample, so agreement on the corpus may be higher or lower."
    elif hard:
        text += " Such instances are harder than most, so this understates agreement on the corpus."
    if judgements.set_aside:
        text += f" Annotators who are set aside, and left out: {len(judgements.set_aside):,}."
    if judgements.campaign.stop_early:
        text += " Asking stopped early where people agreed, so disputed instances have more judgements."
    return text


def overall(judgements: CountedJudgements) -> Table:
    """Each measure of agreement over all words, with its interval."""
    measured, differing = judgements.agreement, judgements.link(relation="differ")
    rows = []
    for name, label in MEASURES.items():
        estimate = measured.overall.estimates[name]
        rows.append([Cell(label), Cell(estimate.value, differing), Cell(estimate.low), Cell(estimate.high)])
    note = (
        f"{basis(judgements)} Instances with two judgements or more: {measured.overall.instances:,}. Each distinct set "
        "of senses is one category, except for MASI, which credits overlap. Chance is taken within each word. "
        f"Intervals are from {RESAMPLES} bootstrap resamples of the instances."
    )
    return Table("overall", "Agreement", [Heading("Measure"), Heading("Value", "number"), *_INTERVAL], rows, note)


def by_word(judgements: CountedJudgements, measure: str) -> Table:
    """Agreement on each word, the lowest by `measure` first."""
    shown = [*(name for name in MEASURES if name != measure), measure]
    found = [
        (word.lexelt.name, own)
        for word, own in zip(judgements.words, judgements.agreement.words, strict=True)
        if own.instances
    ]
    found.sort(key=lambda pair: np.nan_to_num(pair[1].estimates[measure].value, nan=2))
    rows = [
        [
            Cell(word),
            Cell(own.instances, judgements.link(word=word, relation="shared")),
            *(Cell(own.estimates[name].value, judgements.link(word=word, relation="differ")) for name in shown),
            *map(Cell, own.estimates[measure][1:]),
        ]
        for word, own in found
    ]
    headings = [Heading("Word"), Heading("Instances", "count"), *(Heading(MEASURES[name], "number") for name in shown)]
    note = f"{basis(judgements)} Lowest {MEASURES[measure]} first, with its interval. A dash: only one sense was used."
    return Table("words", "By word", [*headings, *_INTERVAL], rows, note)


def by_pair(judgements: CountedJudgements) -> Table:
    """Agreement between each two annotators, on the instances that they share."""
    rows = []
    for (first, second), own in judgements.agreement.pairs.items():
        pair = {"annotator": judgements.annotators[first], "other": judgements.annotators[second]}
        row = [Cell(" and ".join(pair.values())), Cell(own.instances, judgements.link(**pair))]
        for value, low, high in own.estimates.values():
            row += [Cell(value, judgements.link(**pair, relation="differ")), Cell(low), Cell(high)]
        rows.append(row)
    measures = [each for name in ("observed", "cohen") for each in (Heading(MEASURES[name], "number"), *_INTERVAL)]
    return Table(
        "pairs", "By pair", [Heading("Annotators"), Heading("Shared", "count"), *measures], rows, basis(judgements)
    )


def matrix(judgements: CountedJudgements) -> Table:
    """Observed agreement among the annotators and the run's classifiers, clustered as a heat map."""
    items = [item for word in judgements.words for item in word.items]
    answers = [[judgements.answers[item].get(name) for item in items] for name in judgements.annotators]
    labels, people = [*judgements.annotators], len(judgements.annotators)
    run = judgements.campaign.run
    for label, best in _systems_answers(judgements.campaign, [judgements.instances[item] for item in items]):
        answers.append([None if sense == NO_ANSWER else judgements.answer([sense]) for sense in best])
        labels.append(label)
    codes: dict[Answer | None, int] = {None: NO_ANSWER}
    choices = [[codes.setdefault(answer, len(codes)) for answer in own] for own in answers]
    raw = pairwise_agreement(choices, [word.lexelt.pk for word in judgements.words for _ in word.items]).raw
    tree = maximum_linkage(raw)

    def cell(one: int, other: int) -> Cell:
        if one == other:
            return Cell(100 * raw[one, other])
        humans = [labels[index] for index in (one, other) if index < people]
        filters = dict(zip(("annotator", "other"), humans, strict=False))
        if len(humans) == 2:
            filters["relation"] = "differ"
        return Cell(100 * raw[one, other], judgements.link(**filters))

    table = [[Cell(labels[one]), *(cell(one, other) for other in tree.order)] for one in tree.order]
    chart = {"type": "heatmap", "x": "", "y": "", "legend": "Observed agreement (%)", "order": tree.order}
    chart["merges"] = [asdict(merge) for merge in tree.merges]
    title, note = "Annotators", basis(judgements)
    if run and len(labels) > people:
        title = "Annotators and classifiers"
        note += f" The classifiers are those of run {run.pk}, never trained on the instance."
    headings = [Heading("Who"), *(Heading(labels[index], "percent") for index in tree.order)]
    return Table("matrix", title, headings, table, note, chart)


def latest_model(campaign: Campaign) -> System | None:
    """The language model that was last asked about the campaign's corpus."""
    finished = campaign.corpus.systems.filter(name=LANGUAGE_MODEL, run__job__state=Job.State.FINISHED)
    return finished.order_by("-id").first()


def _systems_answers(campaign: Campaign, instances: list[int]) -> Iterator[tuple[str, list[int]]]:
    """The label and senses of each system of the campaign's run, and of a language model that was asked since."""
    if not MODEL_ADVICE.allows(campaign.split):
        return
    rows, shown = arrays.rows_of(campaign.corpus).of(instances), []
    if campaign.run:
        results = Results(campaign.run)
        shown = [*results.group().values(), results.consensus]
        yield from ((system.label, results.column(system).best[rows].tolist()) for system in shown)
    if (model := latest_model(campaign)) and model not in shown:
        best = arrays.columns_of(campaign.corpus, [model])[model.pk].best[rows]
        if (best != NO_ANSWER).any():
            yield f"{model.label} (run {model.run_id})", best.tolist()


def confusions(judgements: CountedJudgements) -> Table:
    """The pairs of answers that people most often gave to one instance."""
    counts = Counter(
        (word.lexelt, *pair)
        for word in judgements.words
        for item in word.items
        for pair in combinations(sorted(set(judgements.answers[item].values())), 2)
    )
    rows = [
        [
            Cell(word.name),
            Cell(count, judgements.link(word=word.name, answer=judgements.name(one), versus=judgements.name(other))),
            Cell(judgements.describe(word, one)),
            Cell(judgements.describe(word, other)),
        ]
        for (word, one, other), count in counts.most_common(_MOST_CONFUSIONS)
    ]
    headings = [Heading("Word"), Heading("Instances", "count"), Heading("One answer"), Heading("The other")]
    note = f"{basis(judgements)} A pair that keeps coming up may need a guideline, or to be one sense."
    return Table("confusions", "The senses most often confused", headings, rows, note)
