"""Training one word of 20,000 instances.

python -m benchmarks.large_word [--presets NAME…]

The contexts are those of both English corpora, whatever their word. Their senses are dealt into twenty.
"""

import argparse
import tempfile
import zlib
from itertools import islice
from pathlib import Path

from benchmarks.deployment import deployment
from benchmarks.measure import cost_of, print_machine, print_table
from benchmarks.words import load_words
from corpora.formats.parts.writers import json_line

INSTANCES = 20_000
TESTED = 500
"""Besides those, so that the members are also fitted on all the folds at once."""
SENSES = 20


def write_word(train: Path, test: Path) -> None:
    labelled = (
        (context, gold[0])
        for folder in ("senseval2-english", "senseval3-english")
        for word in load_words(folder)
        for context, gold in zip(word.contexts, map(max, word.gold, word.key), strict=True)
        if gold
    )
    lines = (
        json_line(
            {"lexelt": "word.n", "id": str(number), "context": context.text, "spans": context.spans}
            | {"senses": [f"s{zlib.crc32(sense.encode()) % SENSES}"]}
        )
        for number, (context, sense) in enumerate(labelled)
    )
    for path, size in ((train, INSTANCES), (test, TESTED)):
        path.write_text("".join(islice(lines, size)), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description="Training one word of 20,000 instances.")
    parser.add_argument("--presets", nargs="+", default=["paper", "standard"])
    presets = parser.parse_args().presets
    print_machine()
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        write_word(train := Path(folder, "train.jsonl"), test := Path(folder, "test.jsonl"))
        installed.run("import_corpus", "large", "--language", "en", "--train", train, "--test", test)
        rows = ((f"`{it}`", cost_of(installed, "wsdweb", "train", "large", "--preset", it).cells) for it in presets)
        print_table(f"One word, {INSTANCES:,} instances", ["Seconds", "Largest process (MB)"], rows)


if __name__ == "__main__":
    main()
