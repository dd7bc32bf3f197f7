"""Goes through a corpus in batches, so that the number of queries follows its instances and not its words."""

from collections.abc import Iterator

from django.db.models import QuerySet

from corpora.models import Corpus, Instance

BATCH_SIZE = 1000


def instance_batches(corpus: Corpus) -> Iterator[QuerySet[Instance]]:
    """The corpus's instances, word by word. Each batch is a short query, so a slow download holds no cursor open."""
    in_order = Instance.objects.order_by("lexelt_id", "id")
    keys = list(in_order.filter(lexelt__corpus=corpus).values_list("id", flat=True))
    for start in range(0, len(keys), BATCH_SIZE):
        yield in_order.filter(pk__in=keys[start : start + BATCH_SIZE])
