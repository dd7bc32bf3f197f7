"""Finding words in plain text: how many of SENSEVAL's marked targets, and how fast in ten million words.

python -m benchmarks.finding
"""

import csv
import random
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.deployment import deployment
from benchmarks.measure import cost_of, print_machine, print_table
from benchmarks.public_data import load
from corpora.formats.records import CorpusRecord
from corpora.text.finding import Entry, Finder
from corpora.text.sentences import sentence_starts

WORDS, LEMMAS, FILES = 10_000_000, 50, 1000


def recall(title: str, corpus: CorpusRecord) -> None:
    """The finder gets the lemmas and their parts of speech, and nothing of the marks."""
    finder = Finder("en", [Entry(word.name, word.lemma, word.pos) for word in corpus.lexelts])
    total, missed = 0, Counter[str]()
    for word in corpus.lexelts:
        for context in (instance.context for instance in word.instances):
            found = {(hit.word, hit.start, hit.end) for hit in finder.find(context.text)}
            total += len(context.spans)
            missed.update(context.text[a:b].lower() for a, b in context.spans if (word.name, a, b) not in found)
    print(f"\n{title}: found {total - missed.total():,} of {total:,} marked targets: {1 - missed.total() / total:.2%}.")
    for form, count in missed.most_common(5):
        print(f"- missed {form}: {count}")


def write_text(corpus: CorpusRecord, folder: Path) -> None:
    """The contexts' sentences drawn at random. Each is numbered, so that none is dropped as a repeat."""
    texts = [instance.context.text for word in corpus.lexelts for instance in word.instances]
    sentences = [
        text[start:end].strip()
        for text in texts
        for starts in [sentence_starts(text)]
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True)
    ]
    draw = random.Random(0)
    for number in range(FILES):
        size, lines = 0, list[str]()
        while size < WORDS / FILES:
            lines.append(f"In {number}-{len(lines)} {draw.choice(sentences)}")
            size += sum(any(map(str.isalnum, token)) for token in lines[-1].split())
        (folder / f"{number}.txt").write_text("\n\n".join(lines))


def speed(corpus: CorpusRecord) -> None:
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        (text := Path(folder, "text")).mkdir()
        write_text(corpus, text)
        with (senses := Path(folder, "senses.csv")).open("w", newline="") as file:
            rows = ((word.lemma, word.pos, sense) for word in corpus.lexelts[:LEMMAS] for sense in "12")
            csv.writer(file).writerows([("lemma", "pos", "sense"), *rows])
        installed.run("setup_link")  # so that making the database is not timed
        given = ("--language", "en", "--text", text, "--inventory", senses)
        costs = []
        for label, flags in (("Keeping 200 for each word", ["--per-word", 200]), ("Keeping all", [])):
            cost = cost_of(installed, "wsdweb", "import_corpus", label, *given, *flags)
            costs.append((label, [installed.log.read_text().split()[-3], *cost.cells]))
    print_table(f"{WORDS:,} words, {LEMMAS} lemmas", ["Instances", "Seconds", "Largest process (MB)"], costs)


if __name__ == "__main__":
    print_machine()
    recall("SE-3 English", english := load("senseval3-english"))
    recall("SE-2 English", load("senseval2-english"))
    speed(english)
