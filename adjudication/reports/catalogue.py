"""A campaign's report. The page and the API both ask here."""

from typing import Any

from rest_framework import serializers

from adjudication.models import Campaign
from adjudication.reports import agreement, people
from adjudication.reports.sample import COUNTED, GRAINS, Sample
from ensemble.reports.tables import Table


class AgreementQuerySerializer(serializers.Serializer[Any]):
    counted = serializers.ChoiceField(list(COUNTED), default="first", help_text="Which judgements count.")
    grain = serializers.ChoiceField(list(GRAINS), default="fine")
    word = serializers.CharField(default="", help_text="A lexelt's name.")
    measure = serializers.ChoiceField(
        list(agreement.MEASURES), default="alpha", help_text="Whose interval each word has."
    )


def agreement_tables(
    campaign: Campaign, counted: str = "first", word: str = "", grain: str = "fine", measure: str = "alpha"
) -> list[Table]:
    """Those that have anything to show. Most need an instance that two people have judged."""
    sample = Sample(campaign, counted, word, grain)
    if sample.agreement.overall.instances:
        tables = [
            agreement.overall(sample),
            people.annotators(sample),
            agreement.matrix(sample),
            agreement.by_pair(sample),
            agreement.confusions(sample),
            agreement.by_word(sample, measure),
            people.estimates(sample),
        ]
    else:
        tables = [people.annotators(sample), *([agreement.matrix(sample)] if sample.words and campaign.run else [])]
    return [table for table in tables if table.rows]
