from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from adjudication.models import Campaign
from adjudication.releases.judgement_files import import_judgements, read_all
from corpora.commands import CorpusCommand
from corpora.formats.source import Source


class Command(CorpusCommand):
    help = "Bring in judgements made elsewhere, as a closed campaign."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="with lexelt, id, annotator and senses")
        parser.add_argument("--campaign", default="", metavar="NAME", help="default: the first file's name")
        rule = "when they become gold (default: never, so that gold is left as it is)"
        parser.add_argument("--rule", choices=Campaign.Rule.values, default=Campaign.Rule.NEVER, help=rule)
        parser.add_argument("--encoding", default="", metavar="NAME", help="default: detected")

    def handle(self, *args: Any, name: str, files: list[Path], **options: Any) -> None:
        sources = Source.all_in(files, options["encoding"])
        done = import_judgements(self.corpus(name), None, read_all(sources), options["campaign"], options["rule"])
        self.stdout.write(str(done))
