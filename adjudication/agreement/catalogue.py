"""A campaign's report. The page and the API both ask here."""

from dataclasses import replace
from typing import Any

from django.db.models import Count, Max
from rest_framework import serializers

from adjudication.agreement import annotators, people
from adjudication.agreement.counted import COUNTED, GRAINS, CountedJudgements
from adjudication.models import Campaign, Judgement
from ensemble.predictions.cache import get_or_compute
from ensemble.reports.tables import Table

_ESTIMATES_SHOWN = 10


class AgreementQuerySerializer(serializers.Serializer[Any]):
    counted = serializers.ChoiceField(list(COUNTED), default="first", help_text="Which judgements count.")
    grain = serializers.ChoiceField(list(GRAINS), default="fine")
    word = serializers.CharField(default="", help_text="A lexelt's name.")
    measure = serializers.ChoiceField(
        list(annotators.MEASURES), default="alpha", help_text="Whose interval each word has."
    )


def agreement_tables(campaign: Campaign, measure: str = "alpha", **counting: Any) -> list[Table]:
    """The whole report. Each table says what it counts, as it may be downloaded by itself."""
    return _tables(CountedJudgements(campaign, **counting), measure)


def agreement_page(campaign: Campaign, measure: str = "alpha", **counting: Any) -> tuple[str, list[Table]]:
    """The report for its page: what is counted, said once, and the tables with the long one cut short."""
    judged = Judgement.objects.filter(item__campaign=campaign).values_list("status").order_by("status")
    # A judgement is only ever added or given another status, and senses and instances change by a revision.
    state = (
        *judged.annotate(Count("id"), Max("id"), Count("set_aside_at"), Max("set_aside_at")),
        campaign.run_id,
        campaign.corpus.revision,
    )
    model = annotators.latest_model(campaign)
    key = ("agreement", campaign.pk, campaign.created_at, state, model and model.pk, measure, *sorted(counting.items()))
    return get_or_compute(key, lambda: _page(CountedJudgements(campaign, **counting), measure))


def _page(judgements: CountedJudgements, measure: str) -> tuple[str, list[Table]]:
    basis, tables = annotators.basis(judgements), []
    for table in _tables(judgements, measure):
        rows = table.rows[:_ESTIMATES_SHOWN] if table.key == "estimates" else table.rows
        note = table.note.removeprefix(basis)
        if len(rows) < len(table.rows):
            note += f" The download has all {len(table.rows):,}."
        tables.append(replace(table, rows=rows, note=note))
    return (basis if judgements.answers else ""), tables


def _tables(judgements: CountedJudgements, measure: str) -> list[Table]:
    """Those that have anything to show. Most need an instance that two people have judged."""
    if judgements.agreement.overall.instances:
        tables = [
            annotators.overall(judgements),
            people.annotators(judgements),
            annotators.matrix(judgements),
            annotators.by_pair(judgements),
            annotators.by_word(judgements, measure),
            annotators.confusions(judgements),
            people.estimates(judgements),
        ]
    else:
        tables = [people.annotators(judgements)]
        if judgements.words and (judgements.campaign.run or annotators.latest_model(judgements.campaign)):
            tables.append(annotators.matrix(judgements))
    return [table for table in tables if table.rows]
