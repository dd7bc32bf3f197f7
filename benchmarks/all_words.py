"""A preset trained on SemCor and scored on ALL: F1 by kind of sense, calibration, and what it all costs.

python -m benchmarks.all_words [--preset NAME] [--keep FOLDER] [--wordnet FOLDER]

With --keep, a second call finds the corpus and its run there, and only scores and retrains.
"""

import argparse
import json
import random
import resource
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.deployment import Deployment, deployment
from benchmarks.measure import cost_of, print_machine, print_table
from benchmarks.public_data import DATA
from ensemble.evaluation.calibration import expected_calibration_error, reliability_bins

BENCHMARK = DATA / "all-words-benchmark"
SYSTEMS = ("consensus", "definitions", "most_frequent")
DECISIONS = 10
KINDS = ("All", "The word's commonest sense", "A rarer sense", "An unseen sense", "An unseen word")

Record = dict[str, Any]


def records(installed: Deployment, command: str, split: str, *flags: str) -> Iterator[Record]:
    printed = installed.run(command, "semcor", "--split", split, "--format", "jsonl", *flags).stdout
    return map(json.loads, printed.splitlines())


def kind_of(gold: list[str], counts: Counter[str]) -> str:
    """By how often training has the gold senses, among those of their word."""
    if not counts:
        return "An unseen word"
    seen = max(counts[sense] for sense in gold)
    if not seen:
        return "An unseen sense"
    return "The word's commonest sense" if seen == max(counts.values()) else "A rarer sense"


def report_scores(installed: Deployment, training: list[Record]) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for each in training:
        counts[each["lexelt"]].update(each["senses"])
    key = list(records(installed, "export_corpus", "test"))
    kinds = np.array([kind_of(each["senses"], counts[each["lexelt"]]) for each in key])
    masks = [np.ones(len(key), bool), *(kinds == kind for kind in KINDS[1:])]
    rows = [("Instances", [*(f"{mask.sum():,}" for mask in masks), ""])]
    for system in SYSTEMS:
        answers = {each["id"]: each for each in records(installed, "export_predictions", "test", "--system", system)}
        given = [answers.get(each["id"], {"sense": None, "confidence": 0}) for each in key]
        right = np.array([answer["sense"] in each["senses"] for answer, each in zip(given, key, strict=True)])
        confidence = np.array([answer["confidence"] or 0 for answer in given], float)
        error = expected_calibration_error(reliability_bins(confidence, right))
        rows.append((f"`{system}`", [*(f"{100 * right[mask].mean():.1f}" for mask in masks), f"{error:.3f}"]))
    print_table("Recall on ALL in percent", [*KINDS, "Calibration error"], rows)


def decide(installed: Deployment, training: list[Record]) -> None:
    """Gives wrongly answered instances the consensus's sense, each in another word."""
    gold = {each["id"]: each["senses"] for each in training}
    answers = records(installed, "export_predictions", "train")
    disputed = {each["lexelt"]: each for each in answers if each["sense"] and each["sense"] not in gold[each["id"]]}
    server = installed.serve("wsdweb", "serve", "--workers", 0)
    call = installed.client()
    for answer in random.Random(0).sample(list(disputed.values()), DECISIONS):
        call("decisions/", {"instance": answer["instance"], "senses": [answer["sense"]]})
    server.terminate()
    server.wait()


def measured(installed: Deployment, *arguments: object) -> list[str]:
    """Seconds, the largest process, CPU seconds and the room that the installation then takes."""
    before = _cpu_of_children()
    cost = cost_of(installed, "wsdweb", *arguments)
    stored = sum(path.stat().st_size for path in (installed.folder / "state").rglob("*") if path.is_file())
    return [*cost.cells, f"{_cpu_of_children() - before:,.0f}", f"{stored / 2**20:,.0f}"]


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description="Train on SemCor, score on ALL, and retrain.")
    parser.add_argument("--preset", default="standard")
    parser.add_argument("--wordnet", default="/usr/share/wordnet", help="WordNet 3.0 (default: %(default)s)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    given, costs = parser.parse_args(), []
    train = ("train", "semcor", "--preset", given.preset, "--workers", 2)
    with tempfile.TemporaryDirectory() as scratch, deployment((given.keep or Path(scratch)).absolute()) as installed:
        if installed.run("export_corpus", "semcor", "--split", "test", "--format", "key", check=False).returncode:
            files = ["--train", DATA / "semcor", "--inventory", Path(given.wordnet).absolute()]
            files += ["--test", BENCHMARK / "ALL.data.xml", "--key", BENCHMARK / "ALL.gold.key.txt"]
            costs.append(("Import", measured(installed, "import_corpus", "semcor", *files)))
            costs.append(("Training from cold", measured(installed, *train)))
        training = list(records(installed, "export_corpus", "train"))
        report_scores(installed, training)
        decide(installed, training)
        costs.append((f"Retraining after {DECISIONS} decisions", measured(installed, *train)))
    print_machine()
    print_table("Cost", ["Seconds", "Largest process (MB)", "CPU seconds", "On disk (MB)"], costs)


if __name__ == "__main__":
    main()
