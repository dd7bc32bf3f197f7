"""The SENSEVAL-2 submissions in a corpus that has only its test set: the best, the likest, and their vote.

python -m benchmarks.submissions
"""

import csv
import tempfile
from pathlib import Path

from benchmarks.deployment import Client, deployment
from benchmarks.measure import print_table
from benchmarks.public_data import DATA, paths

CORPORA = {"English": "senseval2-english", "Spanish": "senseval2-spanish", "Swedish": "senseval2-swedish"}


def summary(call: Client, run: int) -> dict[str, str]:
    recalls = {row["system"]: 100 * row["recall"] for row in call(f"runs/{run}/scores/")}
    vote = recalls.pop("consensus")
    best = max(recalls, key=recalls.__getitem__)
    (_, *names), *matrix = csv.reader(call(f"runs/{run}/reports/agreement/?format=csv&table=agreement").splitlines())
    pairs = [(float(cell), row[0], name) for row in matrix for name, cell in zip(names, row[1:], strict=True) if cell]
    agreement, one, other = max(pair for pair in pairs if pair[1] != pair[2])
    return {
        "Systems": str(len(recalls)),
        "Their mean": f"{sum(recalls.values()) / len(recalls):.1f}",
        "The best": f"{recalls[best]:.1f} ({best})",
        "A vote of all": f"{vote:.1f}",
        "The two that agree most": f"{agreement:.1f} ({one}, {other})",
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        for name, corpus in CORPORA.items():
            installed.run("import_corpus", name, "--test", *paths(corpus)["test"], "--key", *paths(corpus)["key"])
            installed.run("import_answers", name, DATA / corpus / "submissions")
        installed.serve()
        call = installed.client()
        columns = [summary(call, run) for run in range(1, len(CORPORA) + 1)]
    print_table("Fine-grained accuracy, percent", CORPORA, ((row, [own[row] for own in columns]) for row in columns[0]))


if __name__ == "__main__":
    main()
