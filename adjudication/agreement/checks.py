"""How people did on the check items."""

from collections import defaultdict

from django.db.models import QuerySet

from adjudication.models import Campaign, Judgement, Origin
from corpora.gold.history import after_merges, merged_senses
from corpora.gold.revisions import gold_of
from corpora.models import Instance, Sense


def check_marks(campaign: Campaign, judgements: QuerySet[Judgement]) -> dict[str, list[bool]]:
    """By annotator, whether each of these judgements that answers a check item is right."""
    merged = merged_senses(Sense.objects.filter(lexelt__corpus=campaign.corpus_id))
    answered = judgements.filter(item__origin=Origin.CHECK)
    gold = gold_of(Instance.objects.filter(pk__in=answered.values("item__instance")), campaign.corpus.revision)
    marks = defaultdict(list)
    for name, answer, instance, was in answered.values_list("annotator", "answer", "item__instance", "item__answer"):
        known = set(after_merges(was or (), merged))
        # Once its answer is corrected or its sense split, an item tests nobody.
        if known == {sense.pk for sense in gold.get(instance, [])}:
            marks[name].append(bool(answer) and known.issuperset(after_merges(answer, merged)))
    return marks
