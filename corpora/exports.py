"""A corpus as a stream of lines."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from corpora.formats.answers import write_answer
from corpora.formats.records import InstanceRecord
from corpora.formats.writers import CONTENT_TYPES, csv_line, json_line, xml_lines
from corpora.gold import gold_of
from corpora.models import Corpus, Instance

FORMATS = ("xml", "key", "csv", "jsonl")
_BATCH = 500


def export_corpus(corpus: Corpus, format: str, split: str | None, revision: int) -> Iterator[str]:
    instances = _records(corpus, split, revision)
    if format == "xml":
        yield from xml_lines(corpus.language, instances)
    elif format == "key":
        yield from (write_answer(i.lexelt, i.id, i.senses) for i in instances if i.senses)
    elif format == "csv":
        yield csv_line(["lexelt", "id", "split", "senses", "start", "end", "document", "context"])
        for i in instances:
            senses = " or ".join(i.senses)
            yield csv_line([i.lexelt, i.id, i.split, senses, *i.context.spans[0], i.document, i.context.text])
    else:
        for i in instances:
            names = {"lexelt": i.lexelt, "id": i.id, "split": i.split, "senses": i.senses, "document": i.document}
            yield json_line(names | {"context": i.context.text, "spans": i.context.spans})


def _records(corpus: Corpus, split: str | None, revision: int) -> Iterator[InstanceRecord]:
    """In short queries, so that a slow download holds no cursor open."""
    for lexelt in corpus.lexelts.all():
        instances = lexelt.instances.filter(split=split) if split else lexelt.instances.all()
        batch: list[Instance] = []
        while batch := list(instances.filter(pk__gt=batch[-1].pk if batch else 0)[:_BATCH]):
            gold = gold_of(batch, revision)
            for instance in batch:
                senses = tuple(sense.name for sense in gold.get(instance.pk, []))
                yield InstanceRecord(
                    lexelt.name, instance.name, instance.context, senses, instance.document, instance.split
                )


def download(lines: Iterator[str], name: str, format: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse(_in_chunks(lines), content_type=f"{CONTENT_TYPES[format]}; charset=utf-8")
    file_name = f"{slugify(name.replace('.', '-')) or 'export'}.{'tex' if format == 'latex' else format}"
    response["Content-Disposition"] = content_disposition_header(True, file_name) or ""
    return response


def _in_chunks(lines: Iterator[str]) -> Iterator[str]:
    while chunk := "".join(line for _, line in zip(range(_BATCH), lines, strict=False)):
        yield chunk
