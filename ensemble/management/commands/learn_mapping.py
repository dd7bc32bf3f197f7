from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from corpora.commands import CorpusCommand
from ensemble.encoders import SMALL_ENGLISH, EncoderError
from ensemble.learning.mapping import shipped
from jobs.commands import count


class Command(CorpusCommand):
    help = "Make the file of a shipped mapping between contexts and definitions, from SemCor imported with WordNet."
    user_errors = (EncoderError,)

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--encoder", default=SMALL_ENGLISH, help="default: %(default)s")
        parser.add_argument("--output", type=Path, default=shipped.FOLDER, metavar="FOLDER")
        parser.add_argument("--leave-out", metavar="NAME", help="a corpus whose words are not to be learnt from")
        parser.add_argument("--documents", type=count, default=0, metavar="N", help="learn from a sample of so many")
        parser.add_argument("--fewest-labels", type=count, default=1, metavar="N", help="leave out rarer words")

    def handle(self, *args: Any, name: str, encoder: str, output: Path, **options: Any) -> None:
        from ensemble.runs import shipping

        corpus = self.corpus(name)
        left_out = self.corpus(options["leave_out"]).lexelts.all() if options["leave_out"] else []
        words = shipping.sample_words(corpus, encoder, left_out, options["documents"], options["fewest_labels"])
        self.stderr.write(f"Learning from {len(words):,} words.", style_func=str)
        for path in shipping.write_mapping(corpus, encoder, words, output):
            self.stdout.write(str(path))
