"""A stored corpus as the records that formats read and write."""

from collections import defaultdict
from collections.abc import Iterator

from corpora.batches import instance_batches
from corpora.fields import fields_of
from corpora.formats.records import InstanceRecord, LexeltRecord
from corpora.gold.history import as_of
from corpora.gold.revisions import gold_of, sources_of
from corpora.models import Corpus, Instance, Revision, Sense


def instances_at(corpus: Corpus, revision: int) -> Iterator[tuple[Instance, InstanceRecord]]:
    """The corpus's instances, word by word."""
    words = dict(corpus.lexelts.values_list("id", "name"))
    for chosen in instance_batches(corpus):
        batch = list(chosen.filter(added__lte=revision).prefetch_related("passage"))
        gold, sources = gold_of(batch, revision), sources_of((each.pk for each in batch), revision)
        fields = fields_of(each.pk for each in batch)
        for each in as_of(batch, corpus.pk, revision):
            senses = tuple(sense.name for sense in gold.get(each.pk, []))
            given = words[each.lexelt_id], each.name, each.context, senses, each.document, each.split
            yield each, InstanceRecord(*given, label_source=sources.get(each.pk, ""), fields=fields[each.pk])


def stored_words(corpus: Corpus) -> list[LexeltRecord]:
    """What new files are joined to."""
    senses: dict[int, dict[str, bool]] = defaultdict(dict)
    own = Sense.objects.filter(lexelt__corpus=corpus).exclude(origin=Sense.Origin.OUTSIDE)
    for lexelt, name, origin in own.values_list("lexelt", "name", "origin"):
        senses[lexelt][name] = origin == Sense.Origin.INVENTORY
    instances = defaultdict(list)
    for instance, record in instances_at(corpus, corpus.revision):
        if record.label_source == Revision.Source.MODEL:
            record.senses, record.label_source = (), ""  # it gives way to any label that the files have
        instances[instance.lexelt_id].append(record)
    return [
        LexeltRecord(
            lexelt.name,
            lexelt.lemma,
            lexelt.pos,
            instances[lexelt.pk],
            stored_senses=senses[lexelt.pk],
            forms=lexelt.forms,
            left_out=lexelt.left_out,
        )
        for lexelt in corpus.lexelts.all()
    ]
