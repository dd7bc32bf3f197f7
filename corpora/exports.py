"""A corpus as a stream of lines."""

from collections.abc import Iterator
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from corpora.fields import choose, values_by_field
from corpora.formats.answers import write_answer
from corpora.formats.instance_table import csv_lines, json_lines
from corpora.formats.parts.instance_fields import SET
from corpora.formats.parts.label_studio_tasks import CONFIG, task, task_lines
from corpora.formats.parts.names import is_all_words_id
from corpora.formats.parts.writers import CONTENT_TYPES, SUFFIXES
from corpora.formats.parts.xml_writer import xml_lines
from corpora.formats.records import InstanceRecord
from corpora.formats.withheld_fields import fields_lines
from corpora.models import Corpus, Instance
from corpora.options import options_by_word
from corpora.records import instances_at
from corpora.split_policy import FIELDS_WITHOUT_GOLD

CORPUS_FORMATS = ("xml", "key", "csv", "jsonl", "fields")
FORMATS = (*CORPUS_FORMATS, "label-studio", "label-studio-config")
_BATCH = 500


def export_corpus(corpus: Corpus, format: str, split: str | None, revision: int, field: str = "") -> Iterator[str]:
    records = (record for _, record in published(corpus, split, revision, field))
    instances = map(without_hints, records)
    if format == "fields":
        yield from fields_lines(records)
    elif format == "label-studio":
        options = options_by_word(corpus)
        chosen = published(corpus, split, revision, field)
        yield from task_lines(task(record, options[instance.lexelt_id]) for instance, record in chosen)
    elif format == "label-studio-config":
        yield CONFIG
    elif format == "xml":
        yield from xml_lines(corpus.language, instances)
    elif format == "key":
        yield from (write_answer(i.lexelt, i.id, i.senses) for i in instances if i.senses)
    else:
        yield from csv_lines(instances, values_by_field(corpus)) if format == "csv" else json_lines(instances)


def without_hints(record: InstanceRecord) -> InstanceRecord:
    """A test instance that goes out with no answer takes no field but its set."""
    if record.senses or FIELDS_WITHOUT_GOLD.allows(record.split):
        return record
    return replace(record, fields={name: value for name, value in record.fields.items() if name == SET})


def require_content(corpus: Corpus, format: str, split: str | None, revision: int, field: str = "") -> None:
    """Refuses an export that would hold no instance, as a program would take it for a whole one."""
    needs_gold, needs_fields = format == "key", format == "fields"
    records = (record for _, record in published(corpus, split, revision, field))
    if not any((record.senses or not needs_gold) and (record.fields or not needs_fields) for record in records):
        wanted = f"{split} instances" if split else "instances"
        if field:
            wanted += f" of {field}"
        if needs_gold:
            wanted += " with gold"
        if needs_fields:
            wanted += " with fields"
        raise ValidationError(f"{corpus.name} has no {wanted} at revision {revision}, so there is nothing to export.")


def splits_share_ids(corpus: Corpus) -> bool:
    """If so, one key cannot answer for them all, as its lines do not say their split."""
    instances = Instance.objects.filter(lexelt__corpus=corpus).order_by()
    if instances.values("lexelt", "name").annotate(uses=Count("pk")).filter(uses__gt=1).exists():
        return True
    # An all-words key has no lexelts to tell equal ids apart.
    shared = instances.values("name").annotate(splits=Count("split", distinct=True)).filter(splits__gt=1)
    return any(is_all_words_id(row["name"]) for row in shared)


def published(
    corpus: Corpus, split: str | None, revision: int, field: str = ""
) -> Iterator[tuple[Instance, InstanceRecord]]:
    """Excluded instances are left out. An unlabelled instance that has gold is a training instance."""
    choice = choose(corpus, field) if field else None
    for instance, record in instances_at(corpus, revision):
        if choice and not choice.holds(record.fields):
            continue
        if record.split == Instance.Split.UNLABELLED and record.senses:
            record.split = Instance.Split.TRAIN
        if not instance.excluded and split in (None, record.split):
            yield instance, record


def download(lines: Iterator[str], name: str, format: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse(_in_chunks(lines), content_type=f"{CONTENT_TYPES[format]}; charset=utf-8")
    file_name = f"{slugify(name.replace('.', '-')) or 'export'}.{SUFFIXES.get(format, format)}"
    response["Content-Disposition"] = content_disposition_header(True, file_name) or ""
    return response


def _in_chunks(lines: Iterator[str]) -> Iterator[str]:
    while chunk := "".join(line for _, line in zip(range(_BATCH), lines, strict=False)):
        yield chunk
