"""What the commands that take a corpus share."""

from argparse import ArgumentParser
from collections.abc import Iterable, Mapping
from pathlib import Path

from django.core.management.base import CommandError

from accounts.models import User
from corpora import uploads
from corpora.formats.errors import InputError
from corpora.formats.registry import Proposal
from corpora.formats.source import Source
from corpora.models import Corpus, Upload
from jobs.commands import JobCommand
from jobs.lifecycle import without_broker


class CorpusCommand(JobCommand):
    user_errors: tuple[type[Exception], ...] = (InputError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the corpus")

    def corpus(self, name: str) -> Corpus:
        if corpus := Corpus.objects.filter(name=name).first():
            return corpus
        known = ", ".join(Corpus.objects.values_list("name", flat=True)[:20]) or "none yet; see import_corpus"
        raise CommandError(f"There is no corpus called “{name}”. Corpora: {known}.")

    def import_files(
        self, paths: Mapping[str, list[Path]], owner: User | None, adds_to: Corpus | None, **choices: str
    ) -> tuple[Corpus, list[str]]:
        """Returns the corpus, and the names of the files that went into it."""
        sources = [(source, Proposal(role)) for role, given in paths.items() for source in Source.all_in(given)]
        upload = uploads.create(owner, sources, adds_to)
        names = [source.name for source, _ in sources]
        del sources
        try:
            with without_broker():
                self.finish(uploads.confirm(upload, **choices, roles=None))
            upload = Upload.objects.select_related("corpus").get(pk=upload.pk)
        finally:
            uploads.discard(Upload.objects.get(pk=upload.pk))
        for note in upload.notes:
            self.stderr.write(note)
        assert upload.corpus
        return upload.corpus, names

    def write_lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.stdout.write(line, ending="")
