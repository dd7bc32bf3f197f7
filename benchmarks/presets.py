"""Accuracy, calibration and cost of the presets on the public corpora, through the commands.

python -m benchmarks.presets [--presets NAME…] [--corpora FOLDER…] [--keep FOLDER]

With --keep, a second call finds the corpora and their vectors there.
"""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.deployment import Deployment, deployment
from benchmarks.measure import cost_of, import_flags, print_machine, print_table
from ensemble.evaluation.calibration import expected_calibration_error, reliability_bins
from ensemble.evaluation.significance import mcnemar

CORPORA = {
    "senseval2-english": "SE-2 English",
    "senseval3-english": "SE-3 English",
    "senseval2-spanish": "Spanish",
    "senseval2-basque": "Basque",
}
SPLITS = {"test": "test", "train": "cross-validated"}
COLUMNS = ["Consensus", "Calibration error", "Best member", "Its accuracy", "McNemar's p"]


def measure(installed: Deployment, run: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """For each split that has a key. The best member is chosen on that split, which favours it."""

    def lines(command: str, split: str, *flags: str) -> dict[tuple[str, str], Any]:
        printed = installed.run(command, run["corpus"], "--split", split, "--format", "jsonl", *flags).stdout
        return {(record["lexelt"], record["id"]): record for record in map(json.loads, printed.splitlines())}

    if run["failures"]:
        raise RuntimeError(run["failures"])
    for split in SPLITS:
        recalls = {row["system"]: row["recall"] for row in run["scores"] if row["split"] == split}
        if not recalls:
            continue
        best = max(run["config"]["members"], key=recalls.__getitem__)
        gold = {key: record["senses"] for key, record in lines("export_corpus", split).items() if record["senses"]}
        ours, theirs = (lines("export_predictions", split, "--system", system) for system in ("consensus", best))
        right, rival = (np.array([answers[key]["sense"] in gold[key] for key in gold]) for answers in (ours, theirs))
        confidence = np.array([ours[key]["confidence"] for key in gold], float)
        error = expected_calibration_error(reliability_bins(confidence, right))
        cells = [f"{100 * recalls['consensus']:.1f}", f"{error:.3f}", f"`{best}`", f"{100 * recalls[best]:.1f}"]
        yield split, [*cells, f"{mcnemar(right, rival).p:.1g}"]


def _processor_seconds() -> float:
    """Of the commands that have ended, with their workers."""
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description="Accuracy and calibration of the presets on the public corpora.")
    parser.add_argument("--presets", nargs="+", default=["paper", "standard", "best"])
    parser.add_argument("--corpora", nargs="+", default=list(CORPORA), choices=CORPORA)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    given, rows = parser.parse_args(), defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, deployment((given.keep or Path(scratch)).absolute()) as installed:
        for corpus in given.corpora:
            if installed.run("export_corpus", corpus, "--format", "key", check=False).returncode:
                installed.run("import_corpus", corpus, *import_flags(corpus))
            for preset in given.presets:
                label = f"{CORPORA[corpus]}, `{preset}`"
                before = _processor_seconds()
                cost = cost_of(installed, "wsdweb", "train", corpus, "--preset", preset, "--json")
                rows["cost"].append((label, [*cost.cells, f"{_processor_seconds() - before:.0f}"]))
                for split, cells in measure(installed, json.loads(installed.log.read_text().splitlines()[-1])):
                    rows[split].append((label, cells))
    print_machine()
    print_table("`train`", ["Seconds", "Largest process (MB)", "CPU seconds"], rows["cost"])
    for split, title in SPLITS.items():
        print_table(f"Fine-grained accuracy, {title}", COLUMNS, rows[split])


if __name__ == "__main__":
    main()
