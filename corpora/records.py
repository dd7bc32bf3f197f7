"""A stored corpus as the records that formats read and write."""

from collections import defaultdict
from collections.abc import Iterator

from corpora.formats.records import InstanceRecord, LexeltRecord
from corpora.gold.history import as_of
from corpora.gold.revisions import gold_of, sources_of
from corpora.models import Corpus, Instance, Lexelt, Sense

_BATCH = 500


def instances_at(lexelt: Lexelt, revision: int) -> Iterator[tuple[Instance, InstanceRecord]]:
    """In short queries, so that a slow download holds no cursor open."""
    batch: list[Instance] = []
    while batch := list(lexelt.instances.filter(added__lte=revision, pk__gt=batch[-1].pk if batch else 0)[:_BATCH]):
        gold, sources = gold_of(batch, revision), sources_of((each.pk for each in batch), revision)
        for each in as_of(batch, lexelt.corpus_id, revision):
            senses = tuple(sense.name for sense in gold.get(each.pk, []))
            given = lexelt.name, each.name, each.context, senses, each.document, each.split
            yield each, InstanceRecord(*given, label_source=sources.get(each.pk, ""))


def stored_words(corpus: Corpus) -> list[LexeltRecord]:
    """What new files are joined to."""
    senses: dict[int, dict[str, bool]] = defaultdict(dict)
    own = Sense.objects.filter(lexelt__corpus=corpus).exclude(origin=Sense.Origin.OUTSIDE)
    for lexelt, name, origin in own.values_list("lexelt", "name", "origin"):
        senses[lexelt][name] = origin == Sense.Origin.INVENTORY
    return [
        LexeltRecord(
            lexelt.name,
            lexelt.lemma,
            lexelt.pos,
            [record for _, record in instances_at(lexelt, corpus.revision)],
            stored_senses=senses[lexelt.pk],
            forms=lexelt.forms,
            left_out=lexelt.left_out,
        )
        for lexelt in corpus.lexelts.all()
    ]
