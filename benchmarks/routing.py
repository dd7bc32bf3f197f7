"""What asking about the least sure instances gains, with ESC's published answers on ALL replayed as the model.

python -m benchmarks.routing [--trained FOLDER] [--corpus NAME]

It trains `standard` on SemCor, unless it is given a data folder (on SQLite) that has such a run. That is copied.
"""

import argparse
import gzip
import json
import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.deployment import Deployment, deployment
from benchmarks.measure import print_table
from benchmarks.public_data import DATA
from benchmarks.stand_in import Received, Response, StandIn, completion
from corpora.text.context import Context
from ensemble.language_models.prompts import PASSAGE_REACH, marked

ALL_WORDS = DATA / "all-words-benchmark"
SEMCOR = DATA / "semcor" / "semcor3.0.tar.gz"
WORDNET = Path("/usr/share/wordnet")
# The model, the share and the labelled sample. ESC published no answers for SemCor, so it can have no sample.
SETTINGS = [("ESC", 0.4, 0), ("ESC", 1, 0), ("Random", 0.4, 200), ("Random", 0.4, 0)]


def replay_of_esc(installed: Deployment, corpus: str) -> Callable[[Received], Response]:
    lines = gzip.decompress((ALL_WORDS / "systems" / "esc.key.gz").read_bytes()).decode().splitlines()
    published = {name: sense for name, sense, *_ in map(str.split, lines)}
    answers = {}
    for line in installed.run("export_corpus", corpus, "--split", "test", "--format", "jsonl").stdout.splitlines():
        record = json.loads(line)
        context = Context(record["context"], tuple(map(tuple, record["spans"])))
        answers[marked(context, PASSAGE_REACH)] = published.get(record["id"])  # it left some unanswered

    def reply(request: Received) -> Response:
        sense = answers[request.passage]
        return completion(str(request.senses.index(sense) + 1) if sense in request.senses else "0")

    return reply


def at_random(request: Received) -> Response:
    return completion(str(random.Random(request.prompt).randint(1, len(request.senses))))


def measure(installed: Deployment, corpus: str) -> None:
    replies = {"ESC": replay_of_esc(installed, corpus), "Random": at_random}
    rows = []
    with StandIn(lambda request: replies[request.body["model"]](request)) as server:
        for model in replies:
            installed.run("endpoint", model, "--url", server.url, "--model", model, "--concurrency", 16)
        for model, share, sample in SETTINGS:
            terms = ("--share", share, "--sample", sample, "--split", "test")
            done = json.loads(installed.run("ask", corpus, model, "--allow", "--json", *terms).stdout)
            print(done["summary"])
            scores = {row["system"]: 100 * row["recall"] for row in done["scores"] if row["split"] == "test"}
            figures = (scores["ensemble"], scores["consensus"], scores["consensus"] - scores["ensemble"])
            cells = [f"{sum(done['outcomes'].values()):,}", *(f"{figure:.2f}" for figure in figures)]
            rows.append((f"{model}, share {share:.0%}, sample {sample}", cells))
    print_table("F1 on ALL", ["Instances asked", "`standard`", "With the model", "Gain"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trained", type=Path, metavar="FOLDER")
    parser.add_argument("--corpus", default="semcor")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        if options.trained:
            shutil.copytree(options.trained, installed.folder / "state")
        else:
            test = ("--test", ALL_WORDS / "ALL.data.xml", "--key", ALL_WORDS / "ALL.gold.key.txt")
            installed.run("import_corpus", options.corpus, "--train", SEMCOR, *test, "--inventory", WORDNET)
            installed.run("train", options.corpus)
        measure(installed, options.corpus)


if __name__ == "__main__":
    main()
