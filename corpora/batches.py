"""Goes through a corpus in batches, so that the number of queries follows its instances and not its words."""

from collections.abc import Iterator

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet

from corpora.models import Corpus, Instance

BATCH_SIZE = 1000


def instance_batches(corpus: Corpus) -> Iterator[QuerySet[Instance]]:
    """The corpus's instances, word by word. Each batch is a short query, so a slow download holds no cursor open."""
    in_order = Instance.objects.order_by("lexelt_id", "id")
    keys = list(in_order.filter(lexelt__corpus=corpus).values_list("id", flat=True))
    for start in range(0, len(keys), BATCH_SIZE):
        yield in_order.filter(pk__in=keys[start : start + BATCH_SIZE])
    require_not_deleted(corpus)


def require_not_deleted(corpus: Corpus, part: Model | None = None) -> None:
    """Ends a read in batches. Those after a deletion come back empty, and a file would seem whole without them."""
    is_there = Corpus.everything.exclude(state=Corpus.State.DELETED).filter(pk=corpus.pk).exists()
    if is_there and part:  # a part that is deleted first moves to another corpus
        is_there = type(part)._default_manager.filter(pk=part.pk, corpus=corpus.pk).exists()
    if not is_there:
        raise ValidationError(f"Data of {corpus.name} was deleted while it was being read.", code="conflict")
