"""A release's data card, in Markdown."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from importlib.metadata import version

from django.db.models import Count, Q

from adjudication.agreement import annotators
from adjudication.agreement.counted import CountedJudgements
from adjudication.campaigns.settling import most_judges, needed_at_first
from adjudication.judging.acceptance import acceptances, standing_labels
from adjudication.models import Campaign, Origin
from adjudication.releases.snapshot import ANOTHER_WORD, Snapshot
from corpora.formats.records import LABEL_SOURCES, SPLITS
from corpora.gold.history import splits_before_moves
from corpora.models import Revision

_FEWEST_MEASURED = 20
"""Instances. A coefficient from fewer would be cited, and means next to nothing."""
_FILES = """
## Files

`SPLIT.xml` is SENSEVAL lexical-sample XML, and `SPLIT.key` its answers. `test.xml` has no answers, and can be handed
out alone; `test.key` has them, and `judgements.csv` gives away any that were judged.
What else is known of the test instances may hint at their answers, so it is kept apart, in `test.fields`.
Each labelled instance's `label_source` is one of: {sources}.
An instance that has a `label_source` and no answer, in the XML or its key, was found not to be its word.
`senses.csv` is the inventory. `sensemap` has the parents for coarse scores or, where words share sense ids,
`sensemaps/` has them by word. `judgements.csv` has every judgement under a pseudonym, and `guidelines/` what
annotators were told. `U` means unassignable and `P` a proper name. A file that would be empty is left out.
"""


def card_lines(snapshot: Snapshot) -> Iterator[str]:
    release, corpus = snapshot.release, snapshot.corpus
    yield f"# {_plain(corpus.name)}, release {_plain(release.name)}\n\n"
    yield from (f"{text.strip()}\n\n" for text in (corpus.description, release.notes) if text.strip())
    yield f"- Licence: {_plain(release.licence)}\n- Language: {corpus.language}\n"
    yield f"- Gold revision {release.revision}, released on {release.created_at:%Y-%m-%d}\n"
    for name, source in snapshot.source_cards.items():
        yield f"- Includes {_plain(source.title)}, whose own licence and card are in `{name}`\n"
    yield f"- Made with wsdweb {version('wsdweb')}\n"
    yield from _counts(snapshot)
    yield from _choice(snapshot)
    yield from _model_labels(snapshot)
    yield from _agreement(snapshot)
    yield _FILES.format(sources=", ".join(f"`{name}` ({label.lower()})" for name, label in LABEL_SOURCES.items()))


def _counts(snapshot: Snapshot) -> Iterator[str]:
    counts, words = snapshot.counts, snapshot.senses
    sources = LABEL_SOURCES | {ANOTHER_WORD: "Not this word", "": "No label"}
    yield f"\n## Counts\n\nWords: {len(words):,}. Instances: {counts.total():,}.\n\n"
    by_split: list[list[object]] = []
    for split in filter(snapshot.size, SPLITS):
        sizes = [sum(counts[word.name, split, source] for word in words) for source in sources]
        by_split.append([split, snapshot.size(split), *sizes])
    yield from _table(["Split", "Instances", *sources.values()], by_split)
    yield "\n"
    by_word: list[list[object]] = []
    for word, senses in words.items():
        sizes = [sum(counts[word.name, split, source] for source in sources) for split in SPLITS]
        by_word.append([word.name, sum(sense.is_in_use for sense in senses), *sizes])
    yield from _table(["Word", "Senses", *SPLITS], by_word)


def _choice(snapshot: Snapshot) -> Iterator[str]:
    corpus, revision = snapshot.corpus, snapshot.release.revision
    yield "\n## How the instances were chosen\n\n"
    revisions = corpus.revisions.filter(number__lte=revision).exclude(reason="").order_by("number")
    moves = splits_before_moves(corpus.pk, 0).values("revision")
    drawn = revisions.filter(Q(source=Revision.Source.IMPORT) | Q(pk__in=moves))
    yield from (f"- {_plain(each.reason)}\n" for each in drawn)
    if excluded := snapshot.excluded:
        yield f"- Excluded by a manager, and not in this release: {excluded:,}.\n"
    for title, campaign in snapshot.campaigns.items():
        yield f"- Campaign “{_plain(title)}”: {_terms(campaign, snapshot.until)}\n"
    if changes := revisions.filter(source=Revision.Source.SENSES):
        yield "\n## Changes to the senses\n\n"
        yield from (f"- Revision {each.number}, {_plain(each.reason)}\n" for each in changes)


def _model_labels(snapshot: Snapshot) -> Iterator[str]:
    total = sum(count for (_, _, source), count in snapshot.counts.items() if source == Revision.Source.MODEL)
    if not total:
        return
    yield "\n## Model-labelled instances\n\n"
    yield f"Labels that are a model's answer, which no person has judged: {total:,}.\n\n"
    for accepted in acceptances(snapshot.corpus).filter(number__lte=snapshot.release.revision).order_by("number"):
        if standing := len(standing_labels(accepted, snapshot.release.revision)):
            yield f"- {standing:,} from revision {accepted.number}. {_plain(accepted.reason)}\n"


def _terms(campaign: Campaign, until: datetime) -> str:
    if campaign.order == Origin.IMPORTED:
        return "judged elsewhere, and imported."
    rule, judged = campaign.get_rule_display(), campaign.items.filter(judgements__created_at__lte=until)
    origins = judged.order_by("origin").values_list("origin").annotate(Count("id", distinct=True))
    chosen = ", ".join(f"{count:,} {Origin(origin).label.lower()}" for origin, count in origins) or "none"
    overlap = f", and everyone for a random {100 * campaign.overlap:.3g}%" if campaign.overlap else ""
    judges = str(campaign.judges)
    if campaign.stop_early:
        judges += (
            f", but as few as {needed_at_first(campaign)} where they agreed and up to {most_judges(campaign)} on a tie"
        )
    return (
        f"{campaign.split or 'all but the test'} split; instances judged: {chosen}; "
        f"judges for each: {judges}{overlap}; gold when {rule[0].lower()}{rule[1:]}."
    )


def _agreement(snapshot: Snapshot) -> Iterator[str]:
    yield "\n## Agreement\n"
    by_campaign = {
        title: CountedJudgements(campaign, until=snapshot.until, among=snapshot.instances)
        for title, campaign in snapshot.campaigns.items()
    }
    measured = {title: each for title, each in by_campaign.items() if each.agreement.overall.instances}
    if not measured:
        yield "\nNo instance has two blind judgements, so agreement was not measured.\n"
    for title, judgements in measured.items():
        yield f"\n### {_plain(title)}\n\nAnnotators: {len(judgements.annotators)}. "
        if (size := judgements.agreement.overall.instances) < _FEWEST_MEASURED:
            differing = len(judgements.items_where(relation="differ"))
            yield f"{annotators.basis(judgements)} With two judgements or more: {size}, too few for a coefficient. "
            yield f"With answers that differ: {differing}.\n"
            continue
        table = annotators.overall(judgements)
        yield f"{table.note}\n\n"
        yield from _table([each.label for each in table.headings], ([cell.value for cell in row] for row in table.rows))


def _table(header: list[str], rows: Iterable[list[object]]) -> Iterator[str]:
    yield f"| {' | '.join(header)} |\n|---{'|--:' * (len(header) - 1)}|\n"
    yield from (f"| {' | '.join(map(_cell, row))} |\n" for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else _plain(str(value))


def _plain(text: str) -> str:
    return re.sub(r"([\\`*<>|\[\]])", r"\\\1", " ".join(text.split()))
