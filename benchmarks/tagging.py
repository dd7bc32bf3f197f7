"""Tagging running text with every word of WordNet: speed beside the encoder's own, and beside NLTK's Lesk.

python -m benchmarks.tagging [CORPUS] [--train PATH] [--documents N]

CORPUS is trained already, in the data folder that `wsdweb` uses. Without it, one is trained in a temporary folder.
The text is that of the all-words benchmark, with no marks. A target is right if it is found and gets a gold sense.
Lesk is given the words and parts of speech that wsdweb found.
"""

import argparse
import io
import os
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import django
import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.wsd import lesk

from benchmarks.deployment import deployment
from benchmarks.finding_all_words import BENCHMARK, Text, read_texts
from benchmarks.measure import print_machine, print_table
from benchmarks.public_data import DATA
from benchmarks.wordnet import WORDNET
from corpora.text.context import Context
from wsdweb import environment

T = TypeVar("T")
_LEXICOGRAPHER_FILES = 45


class Answer(NamedTuple):
    start: int
    lemma: str
    pos: str
    sense: str


class DebianWordNet(WordNetCorpusReader):  # type: ignore[misc]
    """Debian's folder lacks the names of the lexicographer files, which Lesk doesn't read."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{number} {number} 0\n" for number in range(_LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "") -> None:
        """It is the version that NLTK would map it to."""


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """In CPU seconds, of all threads."""
    started = time.process_time()
    return work(), time.process_time() - started


def share_right(texts: Sequence[Text], answers: Sequence[list[Answer]]) -> float:
    lines = (BENCHMARK / "ALL.gold.key.txt").read_text().splitlines()
    gold = {name: senses for name, *senses in map(str.split, lines)}
    right = 0
    for document, own in zip(texts, answers, strict=True):
        at = {answer.start: answer.sense for answer in own}
        right += sum(at.get(target.span[0]) in gold[target.id] for target in document.targets)
    return right / sum(len(document.targets) for document in texts)


def by_lesk(wordnet: DebianWordNet, text: str, found: list[Answer]) -> Iterator[Answer]:
    for answer in found:
        sentence = text[text.rfind("\n", 0, answer.start) + 1 : text.find("\n", answer.start)].split()
        synset = lesk(sentence, answer.lemma, synsets=wordnet.synsets(answer.lemma, answer.pos))
        keys = (lemma.key() for lemma in synset.lemmas() if lemma.name().lower() == answer.lemma) if synset else ()
        yield answer._replace(sense=next(iter(keys), ""))


def measure(name: str, texts: Sequence[Text]) -> None:
    environment.prepare()
    django.setup()
    from ensemble.management.commands.predict import Command
    from ensemble.runs.predictors import encode_together
    from ensemble.runs.tagging import tag_text

    run = Command().run(name, None)
    if not run.config.get("encoders"):
        raise SystemExit(f"Run {run.pk} has no encoder to compare with. Train it with `standard`.")

    def tag(text: str) -> list[Answer]:
        answers = []
        for each in tag_text(run, text, all_words=True).tags:
            if word := each.target.word:
                answers.append(Answer(each.target.span[0], word.lemma, word.pos, each.sense.name if each.sense else ""))
        return answers

    def encode(text: str) -> None:
        """Each sentence once, for one target."""
        lines = (line for line in text.splitlines() if line.strip())
        encode_together(run, [Context(line, ((0, line.index(" ")),), shared=True) for line in lines])

    nltk.data.path.append(str(WORDNET))
    with warnings.catch_warnings(action="ignore"):  # that it has no other languages
        wordnet = DebianWordNet(str(WORDNET), None)
    seconds = dict.fromkeys(("first", "warm", "encoder", "lesk"), 0.0)
    ours, theirs = [], []
    for text in (document.text for document in texts):
        seconds["first"] += timed(partial(tag, text))[1]
        answers, warm = timed(partial(tag, text))
        seconds["warm"] += warm
        seconds["encoder"] += timed(partial(encode, text))[1]
        theirs.append(list(by_lesk(wordnet, text, answers)))
        seconds["lesk"] += timed(partial(list, by_lesk(wordnet, text, answers)))[1]
        ours.append(answers)

    tokens = sum(len(document.text.split()) for document in texts)

    def row(key: str, answers: Sequence[list[Answer]] = ()) -> list[str]:
        right = f"{100 * share_right(texts, answers):.1f}" if answers else ""
        return [f"{tokens / seconds[key]:,.0f}", f"{seconds['encoder'] / seconds[key]:.2f}", right]

    rows = [
        ("The encoder alone", row("encoder")),
        ("wsdweb, warm", row("warm", ours)),
        ("wsdweb, loading each word as it first comes", row("first")),
        ("NLTK's Lesk, warm", row("lesk", theirs)),
    ]
    print_machine()
    title = f"{tokens:,} tokens, of which {sum(map(len, ours)):,} were tagged"
    print_table(title, ["Tokens a CPU second", "Share of the encoder's speed", "Targets right, %"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", metavar="CORPUS")
    parser.add_argument("--train", type=Path, default=DATA / "semcor/semcor3.0.tar.gz", help="default: SemCor")
    parser.add_argument("--documents", type=int, help="only the first so many of the benchmark's")
    options = parser.parse_args()
    texts = read_texts()[: options.documents]
    if options.corpus:
        measure(options.corpus, texts)
        return
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        installed.run("import_corpus", "semcor", "--train", options.train.resolve(), "--inventory", WORDNET)
        installed.run("train", "semcor")
        os.environ.clear()
        os.environ.update(installed.environment)
        measure("semcor", texts)


if __name__ == "__main__":
    main()
