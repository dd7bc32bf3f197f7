"""What `standard` costs on SENSEVAL-2 English: training, retraining and tagging a sentence.

python -m benchmarks.standard
"""

import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.deployment import Client, Deployment, deployment
from benchmarks.measure import Cost, cost_of, import_flags, print_machine, print_table
from ensemble.encoders import SMALL_ENGLISH, models

DECISIONS = 10
SENTENCES = 200
WORDS_A_SIDE = 12


def records(installed: Deployment, command: str, split: str) -> list[dict[str, Any]]:
    printed = installed.run(command, "english", "--split", split, "--format", "jsonl").stdout
    return list(map(json.loads, printed.splitlines()))


def train(installed: Deployment, seed: int) -> Cost:
    return cost_of(installed, "wsdweb", "train", "english", "--workers", 2, "--seed", seed)


def adjudicate(installed: Deployment, call: Client) -> None:
    """Gives wrongly answered instances the consensus's sense, each in another word."""
    gold = {(each["lexelt"], each["id"]): each["senses"] for each in records(installed, "export_corpus", "train")}
    answers = records(installed, "export_predictions", "train")
    disputed = {each["lexelt"]: each for each in answers if each["sense"] not in gold[each["lexelt"], each["id"]]}
    for answer in random.Random(0).sample(list(disputed.values()), DECISIONS):
        call("decisions/", {"instance": answer["instance"], "senses": [answer["sense"]]})


def sentences(installed: Deployment) -> list[str]:
    """The words around some test instances' targets, unmarked."""
    found = []
    for record in random.Random(0).sample(records(installed, "export_corpus", "test"), SENTENCES):
        text, (start, _) = record["context"], record["spans"][0]
        found.append(" ".join(text[:start].split()[-WORDS_A_SIDE:] + text[start:].split()[: WORDS_A_SIDE + 1]))
    return found


def tag(call: Client, texts: list[str]) -> list[str]:
    seconds, targets = [], 0
    for text in texts:
        started = time.perf_counter()
        targets += len(call("runs/1/predict/", {"text": text})["tags"])
        seconds.append(time.perf_counter() - started)
    return [*(f"{1000 * each:,.0f}" for each in np.percentile(seconds, [50, 95])), f"{targets / len(texts):.1f}"]


def main() -> None:
    models.download(SMALL_ENGLISH, lambda _: None)
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        installed.run("import_corpus", "english", *import_flags("senseval2-english"))
        # With the same seed, the second run would only copy the first one's words.
        costs = {"From cold": train(installed, 0), "With the vectors kept": train(installed, 1)}
        call, texts = installed.client(), sentences(installed)
        installed.environment["WSDWEB_WEB_PROCESSES"] = "1"  # each process loads models for itself
        installed.serve("wsdweb", "serve", "--workers", 0)
        adjudicate(installed, call)
        costs[f"After {DECISIONS} decisions, each in another word"] = train(installed, 0)
        print_machine()
        print_table("`train`", ["Seconds", "Largest process (MB)"], ((k, v.cells) for k, v in costs.items()))
        # The server keeps words' models, but neither a new text's vector nor its answer.
        latencies = [(label, tag(call, texts)) for label in ("The first time", "Warm")]
    print_table(f"{SENTENCES} sentences over HTTP", ["Median, ms", "95th percentile", "Targets a sentence"], latencies)


if __name__ == "__main__":
    main()
