"""A release's files, as a zip whose bytes depend on nothing but their text."""

import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO

from django.utils.text import slugify

from adjudication.releases import unsettled
from adjudication.releases.card import card_lines
from adjudication.releases.exports import judgement_lines
from adjudication.releases.snapshot import Snapshot
from corpora.exports import export_corpus, published, without_hints
from corpora.fields import values_by_field
from corpora.formats import manifest
from corpora.formats.parts.instance_fields import SET
from corpora.formats.parts.xml_writer import xml_lines
from corpora.formats.sense_list import sense_list_lines
from corpora.formats.sensemap import sense_map_lines
from corpora.models import Instance, Release

_Files = Iterator[tuple[str, str, Iterable[str]]]
"""Each file's name, its role in an import, and its lines."""


def file_stem(release: Release) -> str:
    return f"{slugify(release.corpus.name, allow_unicode=True) or 'corpus'}-{release.name}"


def write_archive(release: Release, target: IO[bytes], report: Callable[[float, str], None]) -> None:
    snapshot = Snapshot(release)
    files = [*_instances(snapshot), *_senses(snapshot), *_annotation(snapshot), *_cards(snapshot)]
    corpus = release.corpus
    roles = {name: role for name, role, _ in files}
    facts = {"corpus": corpus.name, "release": release.name, "language": corpus.language, "licence": release.licence}
    text = manifest.manifest_text({**facts, unsettled.FIELD: unsettled.unsettled_in(snapshot)}, roles)
    files.append((manifest.NAME, "skip", [text]))
    with zipfile.ZipFile(target, "w") as archive:
        for number, (name, _, lines) in enumerate(files):
            if number < 10 or number % 100 == 0:
                report(number / len(files), name)
            entry = zipfile.ZipInfo(f"{file_stem(release)}/{name}")  # dated 1980, on every system
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.create_system = 3  # Unix, wherever it is written
            entry.external_attr = 0o100644 << 16  # a plain file, rw-r--r--
            with archive.open(entry, "w") as file:
                file.writelines(line.encode() for line in lines)


def _instances(snapshot: Snapshot) -> _Files:
    """As in SENSEVAL, the test split's answers are left to its key, so that the XML can be handed out alone."""
    corpus, revision = snapshot.corpus, snapshot.release.revision
    for split in filter(snapshot.size, Instance.Split.values):
        records = (record for _, record in published(corpus, split, revision))
        shown = (replace(record, senses=()) for record in records) if split == Instance.Split.TEST else records
        yield f"{split}.xml", split, xml_lines(corpus.language, map(without_hints, shown))
        if snapshot.size(split, labelled=True):
            role = "key" if split == Instance.Split.TEST else "skip"
            yield f"{split}.key", role, export_corpus(corpus, "key", split, revision)
    # Any field but the set may hint at an answer, so the test split's are kept beside its key.
    if values_by_field(corpus).keys() - {SET}:
        tested = (record for _, record in published(corpus, Instance.Split.TEST, revision))
        if any(record.fields.keys() - {SET} for record in tested):
            yield "test.fields", "fields", export_corpus(corpus, "fields", Instance.Split.TEST, revision)


def _senses(snapshot: Snapshot) -> _Files:
    if senses := snapshot.sense_records():
        yield manifest.SENSE_LIST, "inventory", sense_list_lines(senses)
    if (shared := snapshot.shared_sense_map()) is not None:
        if shared.parents:
            yield "sensemap", "sensemap", sense_map_lines(shared)
        return
    for number, (word, own) in enumerate(snapshot.sense_maps.items(), 1):
        if own.parents:
            yield f"sensemaps/{number}-{slugify(word.lemma, allow_unicode=True)[:40]}", "skip", sense_map_lines(own)
    if snapshot.imported_sense_map.parents:
        yield "sensemaps/imported", "sensemap", sense_map_lines(snapshot.imported_sense_map)


def _annotation(snapshot: Snapshot) -> _Files:
    lines = judgement_lines(snapshot.judgements(), "csv")
    first = list(islice(lines, 2))
    if len(first) == 2:  # there is more than the header
        yield "judgements.csv", "judgements", chain(first, lines)
    for number, (title, campaign) in enumerate(snapshot.campaigns.items(), 1):
        if campaign.guidelines.strip():
            name = f"guidelines/{number}-{slugify(title, allow_unicode=True)[:40]}.md"
            yield name, "guidelines", [f"# {title}\n\n{campaign.guidelines.strip()}\n"]


def _cards(snapshot: Snapshot) -> _Files:
    yield from ((name, "card", [card.text]) for name, card in snapshot.source_cards.items())
    yield "README.md", "card", card_lines(snapshot)
