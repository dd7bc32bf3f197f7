from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.models import User
from corpora.browse import split_sizes
from corpora.commands import CorpusCommand
from corpora.formats.registry import ROLES
from corpora.store import check_name

_ROLES = ("train", "test", "unlabelled", "key", "sensemap", "inventory")


class Command(CorpusCommand):
    help = "Make a corpus from SENSEVAL files. A PATH is a file, a folder or an archive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--language", default="", metavar="CODE", help="ISO 639; overrides the files' own")
        for role in _ROLES:
            parser.add_argument(
                f"--{role}", nargs="+", action="extend", default=[], type=Path, metavar="PATH", help=ROLES[role].lower()
            )
        parser.add_argument("--encoding", default="", metavar="NAME", help="default: detected for each file")
        parser.add_argument("--owner", metavar="USER", help="the manager; administrators see every corpus anyway")

    def handle(self, *args: Any, name: str, language: str, encoding: str, owner: str | None, **options: Any) -> None:
        user = User.objects.filter(username=owner).first()
        if owner and user is None:
            raise CommandError(f"There is no user called “{owner}”.")
        check_name(name)
        paths = {role: options[role] for role in _ROLES}
        corpus, _ = self.import_files(paths, user, None, name=name, language=language, encoding=encoding)
        sizes = split_sizes([corpus])[corpus.pk]
        counts = ", ".join(f"{sizes[split]:,} {split}" for split in _ROLES if sizes[split])
        self.stdout.write(f"Imported {corpus.name} ({corpus.language}): {sizes['words']:,} words; {counts} instances.")
