from argparse import ArgumentParser, ArgumentTypeError
from collections import defaultdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.models import User
from corpora.api.serializers import ChoicesSerializer
from corpora.browse import split_sizes
from corpora.formats.parts.errors import counted
from corpora.formats.parts.registry import ROLES
from corpora.formats.records import SPLITS
from corpora.importing.commands import ImportCommand
from corpora.importing.store import check_name
from corpora.importing.uploads import FIELDS, Choices
from corpora.models import Corpus
from corpora.parameters import parse

_ROLES = (*SPLITS, "text", "words", "key", "sensemap", "inventory")


def _pair(written: str) -> tuple[str, str]:
    if "=" not in written:
        raise ArgumentTypeError(f"expected two names joined by =, found “{written}”")
    name, _, value = written.partition("=")
    return name.strip(), value.strip()


def _at_least_one(written: str) -> int:
    if not written.isdecimal() or not int(written):
        raise ArgumentTypeError("expected a whole number, 1 or more")
    return int(written)


class Command(ImportCommand):
    help = "Make a corpus from files, or add files to one. A PATH is a file, a folder or an archive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
        parser.add_argument("--language", metavar="CODE", help="ISO 639; default: the files' own, or detected")
        for role in _ROLES:
            parser.add_argument(f"--{role}", type=Path, metavar="PATH", help=ROLES[role].lower(), **several)
        parser.add_argument("--files", type=Path, metavar="PATH", help="of any kind, such as a release", **several)
        parser.add_argument("--add", action="store_true", help="add the files to the corpus of this name")
        parser.add_argument("--per-word", type=_at_least_one, metavar="N", help="draw N from the text (default: all)")
        parser.add_argument("--seed", metavar="N", help="of that draw")
        parser.add_argument("--leave-out", type=_pair, metavar="WORD=FORM", help="such as find.v=founded", **several)
        parser.add_argument(
            "--columns", type=_pair, metavar="FIELD=COLUMN", help=f"a table's, for: {', '.join(FIELDS)}", **several
        )
        parser.add_argument("--encoding", metavar="NAME", help="default: detected for each file")
        parser.add_argument("--owner", metavar="USER", help="the manager; administrators see every corpus anyway")

    def handle(self, *args: Any, name: str, owner: str | None, add: bool, **options: Any) -> None:
        user = User.objects.filter(username=owner).first()
        if owner and user is None:
            raise CommandError(f"There is no user called “{owner}”.")
        if not add and Corpus.objects.filter(name=name).exists():
            raise CommandError(f"There is already a corpus called “{name}”. Choose another name, or give --add.")
        if not add:
            check_name(name)
        if options["per_word"] and not (options["text"] or options["files"]):
            raise CommandError("--per-word draws from running text, so it needs --text.")
        left_out = defaultdict(list)
        for word, form in options["leave_out"]:
            left_out[word].append(form)
        corpus, _ = self.import_files(
            {role: options[role] for role in _ROLES} | {"": options["files"]},
            user,
            self.corpus(name) if add else None,
            Choices(**parse(ChoicesSerializer, options | {"name": name, "words": None}), left_out=left_out),
            dict(options["columns"]),
        )
        sizes = split_sizes([corpus])[corpus.pk]
        counts = ", ".join(f"{sizes[split]:,} {split}" for split in SPLITS if sizes[split])
        unit = "instance" if sum(sizes[split] for split in SPLITS) == 1 else "instances"
        words = counted(sizes["words"], "word")
        self.stdout.write(f"Imported {corpus.name} ({corpus.language}): {words}; {counts} {unit}.")
