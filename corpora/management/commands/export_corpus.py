from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from corpora.commands import CorpusCommand, JoinFilters
from corpora.exports import FORMATS, export_corpus, require_content, splits_share_ids
from corpora.fields import FILTER_HELP
from corpora.gold.revisions import resolve_revision
from corpora.models import Instance


class Command(CorpusCommand):
    help = "Write a corpus's instances, or its gold as a key."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--split", choices=Instance.Split.values, help="default: all")
        parser.add_argument("--field", action=JoinFilters, default="", metavar="NAME=VALUE", help=FILTER_HELP)
        parser.add_argument("--format", choices=FORMATS, default="xml")
        parser.add_argument("--revision", help="of the gold: imported, latest (the default), a number or a release")

    def handle(self, *args: Any, name: str, split: str | None, format: str, revision: str, **options: Any) -> None:
        corpus = self.corpus(name)
        if format == "key" and not split and splits_share_ids(corpus):
            raise CommandError("The splits share ids, so one key cannot answer for them all. Give --split.")
        number = resolve_revision(corpus, revision)
        require_content(corpus, format, split, number, options["field"])
        self.write_lines(export_corpus(corpus, format, split, number, options["field"]))
