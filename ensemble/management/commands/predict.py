import sys
import tempfile
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from corpora.formats.parts.writers import json_line
from corpora.formats.source import Source
from corpora.formats.targets import by_marks
from corpora.importing.commands import ImportCommand
from corpora.importing.uploads import Choices
from corpora.models import Instance
from ensemble.api.serializers import TagSerializer
from ensemble.commands import RunCommand
from ensemble.models import Run
from ensemble.runs import additions
from ensemble.runs.tagging import MOST_TARGETS, NO_KNOWN_WORD, Tagger, Target
from jobs.commands import usual_processes


class Command(RunCommand, ImportCommand):
    help = "Tag the words of a text, or only those marked as [[word]]. Prints a line of JSON for each."
    needs_models = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="default: standard input")
        parser.add_argument("--word", default="", metavar="LEXELT", help="only this word, such as bank.n")
        parser.add_argument(
            "--all-words",
            action=BooleanOptionalAction,
            help="every word of the corpus's wordnet, or only the run's own; default: all, for an all-words corpus",
        )
        parser.add_argument("--lines", action="store_true", help="each line is a text of its own")
        parser.add_argument("--encoding", default="", metavar="NAME", help="default: detected")
        parser.add_argument("--add", action="store_true", help="store what is found as unlabelled instances instead")

    def handle(self, *args: Any, name: str, file: str, word: str, lines: bool, encoding: str, **options: Any) -> None:
        run = self.run(name, options["run"])
        if options["add"]:
            if word or lines:
                raise CommandError("--add reads running text for every word, so --word and --lines do not apply.")
            if options["all_words"]:
                raise CommandError("--add stores only the corpus's own words, so --all-words does not apply.")
            self._add(run, file, encoding)
            return
        source = (
            Source("standard input", sys.stdin.buffer.read(), encoding)
            if file == "-"
            else Source.from_path(file, encoding)
        )
        tagger, count = Tagger(run, word, options["all_words"]), 0
        found = _targets(tagger, source.decoded, lines)
        while batch := list(islice(found, MOST_TARGETS)):
            tags = TagSerializer(tagger.tag([target for _, target in batch]), many=True).data
            self.write_lines(json_line({"line": line, **tag}) for (line, _), tag in zip(batch, tags, strict=True))
            count += len(batch)
        if not count:
            self.stderr.write(NO_KNOWN_WORD)

    def _add(self, run: Run, file: str, encoding: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "standard input.txt") if file == "-" else Path(file)
            if file == "-":
                path.write_bytes(sys.stdin.buffer.read())
            if any(by_marks(source.text).spans for source in Source.all_in([path], encoding)):
                raise CommandError("--add finds every word in running text. Import marked targets as a table.")
            stored = Instance.objects.filter(lexelt__corpus=run.corpus)
            before = stored.count()
            choices, confirm = Choices(encoding=encoding), partial(additions.confirm, run_id=run.pk)
            self.import_files({"text": [path]}, None, run.corpus, choices, confirm=confirm, processes=usual_processes())
        if stored.count() == before:
            self.stdout.write("The text has no new occurrence of the run's words.")
        else:
            self.stdout.write(f"Run {run.pk} has answered them. See `wsdweb export_predictions --split unlabelled`.")


def _targets(tagger: Tagger, text: str, by_line: bool) -> Iterator[tuple[int, Target]]:
    """Each with the number of its line."""
    for line, passage in enumerate(text.split("\n") if by_line else [text], start=1):
        counted = 0
        for target in tagger.targets(by_marks(passage)):
            line += target.text.count("\n", counted, target.span[0])
            counted = target.span[0]
            yield line, target
