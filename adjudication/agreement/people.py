"""Each annotator's pace and reliability, and the labels that those reliabilities imply."""

from collections import Counter, defaultdict
from statistics import median

from django.urls import get_script_prefix

from adjudication.agreement.annotators import basis
from adjudication.agreement.checks import check_marks
from adjudication.agreement.counted import CountedJudgements
from adjudication.models import Judgement, Origin
from corpora.models import Instance
from ensemble.reports.tables import Cell, Heading, Table


def annotators(judgements: CountedJudgements) -> Table:
    """Each annotator's pace, estimated reliability and score on the check items."""
    own = Judgement.objects.filter(item__campaign=judgements.campaign, first=True)
    if judgements.word:
        own = own.filter(item__lexelt__name=judgements.word)
    times = defaultdict(list)
    for name, seconds in own.filter(seconds__gt=0).values_list("annotator", "seconds"):
        times[name].append(seconds or 0)
    checks = check_marks(judgements.campaign, own)
    judged = Counter(name for answers in judgements.answers.values() for name in answers)
    compared = _among_three(judgements)
    reliability = dict(zip(judgements.annotators, judgements.truth.reliability, strict=True)) if compared else {}
    rows = []
    for name in sorted({*judged, *times, *checks}):
        pace = median(times[name]) if times[name] else None
        passed = checks.get(name, [])
        to_checks = judgements.link(annotator=name, state=Origin.CHECK, counted="")
        rows.append(
            [
                Cell(name),
                Cell(judged[name], judgements.link(annotator=name)),
                Cell(pace),
                Cell(pace and 3600 / pace),
                Cell(100 * reliability[name] if name in compared else None),
                Cell(len(passed), to_checks),
                Cell(100 * sum(passed) / len(passed) if passed else None, to_checks),
            ]
        )
    headings = [
        Heading("Annotator"),
        Heading("Judgements", "count"),
        Heading("Median seconds", "size"),
        Heading("An hour, at that pace", "count"),
        Heading("Reliability (%)", "percent"),
        Heading("Check items", "count"),
        Heading("Checks right (%)", "percent"),
    ]
    note = (
        "Reliability is Dawid and Skene's estimate of the share of a person's answers that are right, made without "
        "gold. It takes three people who overlap to tell who of two is wrong, so with fewer there is a dash."
    )
    return Table("annotators", "Pace and reliability", headings, rows, note)


def _among_three(judgements: CountedJudgements) -> set[str]:
    """The people whom shared instances link to two others, directly or through one of them."""
    circles: dict[str, set[str]] = defaultdict(set)
    for people in {frozenset(answers) for answers in judgements.answers.values()}:
        for name in people:
            circles[name] |= people
    return {name for circle in circles.values() if len(circle) > 2 for name in circle}


def estimates(judgements: CountedJudgements) -> Table:
    """Each instance's likeliest true answer by Dawid and Skene's method, the least certain first."""
    asked = Instance.objects.filter(items__campaign=judgements.campaign)
    names = dict(asked.values_list("id", "name"))
    rows = [
        [
            Cell(word.lexelt.name),
            Cell(names[judgements.instances[item]], f"{get_script_prefix()}instances/{judgements.instances[item]}/"),
            Cell(len(judgements.answers[item])),
            Cell(judgements.describe(word.lexelt, word.answers[best])),
            Cell(float(own[best]) if len(own) > 1 else None),
        ]
        for word, truth in zip(judgements.words, judgements.truth.senses, strict=True)
        for item, own, best in zip(word.items, truth, truth[:, : len(word.answers)].argmax(axis=1), strict=True)
    ]
    rows.sort(key=lambda row: row[-1].value or 1)
    headings = [Heading("Word"), Heading("Instance"), Heading("Judgements", "count"), Heading("Likeliest answer")]
    note = f"{basis(judgements)} Dawid and Skene's estimates, the least certain first. A dash: the word has one sense."
    return Table("estimates", "Estimated true labels", [*headings, Heading("Probability", "number")], rows, note)
