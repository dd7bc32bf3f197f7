"""The stage that fills the cache of vectors, by passages, so that a sentence's targets are encoded together."""

from django.db.models import Count, Exists, OuterRef

from corpora.gold.history import as_of
from corpora.models import Instance, Sense
from ensemble.learning.config import Config
from ensemble.models import Run
from ensemble.runs.stored_cache import StoredCache
from jobs.kinds import Planned

_INSTANCES_A_UNIT = 300


def plan_passages(run: Run, after: int) -> list[Planned]:
    """Units of whole passages, for the instances that came after a revision."""
    if not run.config["encoders"]:
        return []
    instances = Instance.objects.filter(lexelt__corpus=run.corpus_id, added__gt=after)
    units: list[dict[int, int]] = []
    for passage, size in instances.values_list("passage").annotate(Count("id")).order_by("passage_id"):
        if not units or sum(units[-1].values()) >= _INSTANCES_A_UNIT:
            units.append({})
        units[-1][passage] = size
    return [
        Planned(f"part {number:,} of {len(units):,}", {"keys": [min(unit), max(unit)]}, sum(unit.values()))
        for number, unit in enumerate(units, start=1)
    ]


def encode_passages(run: Run, first: int, last: int) -> None:
    """Keeps the vectors of the targets in the passages from one key to another, where the learner finds them.

    A word with fewer than two senses needs none.
    """
    from ensemble.learning.reading import encode_contexts  # slow to load, and never before a fork

    found = Instance.objects.filter(passage__corpus=run.corpus_id, passage__pk__range=(first, last))
    with_choice = Sense.objects.filter(lexelt=OuterRef("lexelt")).order_by().values("id")[1:2]
    found = found.filter(Exists(with_choice)).order_by("passage_id", "start").prefetch_related("passage")
    contexts = [run.context_of(each) for each in as_of(found, run.corpus_id, run.revision) if not each.excluded]
    encode_contexts(contexts, Config.from_dict(run.config), StoredCache(run.corpus))
