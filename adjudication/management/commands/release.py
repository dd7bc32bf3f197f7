import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.core.management.base import CommandError

from adjudication.api.releases import TermsSerializer
from adjudication.releases.archive import file_stem
from adjudication.releases.publishing import publish
from corpora.commands import CorpusCommand
from corpora.parameters import parse
from jobs.lifecycle import without_broker


class Command(CorpusCommand):
    help = "Save a release's archive. With --licence, make the release first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("release", metavar="RELEASE", help="its name, such as v1")
        parser.add_argument("--licence", "--license", help="such as “CC BY 4.0”")
        parser.add_argument("--notes", help="for the data card")
        parser.add_argument("--revision", help="of the gold; default: the latest")
        parser.add_argument("--output", type=Path, metavar="FILE", help="default: NAME-RELEASE.zip")

    def handle(self, *args: Any, name: str, release: str, output: Path | None, **options: Any) -> None:
        corpus = self.corpus(name)
        if options["licence"]:
            with without_broker():
                made = publish(None, corpus, **parse(TermsSerializer, options | {"name": release}))
            self.finish(made.job)
        if not (found := corpus.releases.exclude(path="").filter(name=release).first()):
            raise CommandError(f"{name} has no finished release “{release}”. To make it, give --licence.")
        output = output or Path(f"{file_stem(found)}.zip")
        try:
            with default_storage.open(found.path) as archive, output.open("wb") as copy:
                shutil.copyfileobj(archive, copy)
        except OSError as error:
            raise CommandError(f"{output}: {error.strerror}") from error
        self.stdout.write(f"{found.sha256}  {output}")
