from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from corpora.importing.commands import ImportCommand
from ensemble.models import Run
from ensemble.runs.answer_files import system_name
from jobs.models import Job


class Command(ImportCommand):
    help = "Add other systems' answer files to a corpus. Each system is named after its file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file, a folder or an archive")

    def handle(self, *args: Any, name: str, files: list[Path], **options: Any) -> None:
        corpus = self.corpus(name)
        _, sources = self.import_files({"answers": files}, None, corpus)
        for system in corpus.systems.filter(run=None, name__in={system_name(source) for source in sources}):
            counts = (
                f"{n['answered']:,} {split} answers, {n['missing']:,} missing" for split, n in system.coverage.items()
            )
            self.stdout.write(f"{system.name}: {'; '.join(counts)}")
        for run in corpus.runs.filter(kind=Run.Kind.COMBINATION, job__state__in=Job.ACTIVE):
            self.finish(run.job)
            self.stdout.write(f"Run {run.pk}: {run.title}")
