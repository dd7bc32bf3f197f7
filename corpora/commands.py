"""What the commands that take a corpus share."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from django.core.management.base import CommandError

from corpora.fields import join_filters
from corpora.formats.parts.errors import InputError
from corpora.models import Corpus
from jobs.commands import JobCommand


class JoinFilters(Action):
    """For a flag that takes a field's filter, and may be repeated."""

    def __call__(self, parser: ArgumentParser, options: Namespace, value: Any, flag: str | None = None) -> None:
        setattr(options, self.dest, join_filters([getattr(options, self.dest), value]))


class CorpusCommand(JobCommand):
    user_errors: tuple[type[Exception], ...] = (InputError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the corpus")

    def corpus(self, name: str) -> Corpus:
        if corpus := Corpus.objects.filter(name=name).first():
            return corpus
        known = ", ".join(Corpus.objects.values_list("name", flat=True)[:20]) or "none yet; see import_corpus"
        raise CommandError(f"There is no corpus called “{name}”. Corpora: {known}.")

    def write_lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.stdout.write(line, ending="")
