"""What `paper` costs on many small words, beside its cost on a lexical sample.

python -m benchmarks.many_words

The all-words benchmark `ALL` is imported as training data, so all of it is cross-validated.
"""

import resource
import tempfile
from pathlib import Path

from benchmarks.deployment import Deployment, deployment
from benchmarks.measure import import_flags, print_machine, print_table
from benchmarks.public_data import DATA

ALL = DATA / "all-words-benchmark"
CORPORA: dict[str, list[object]] = {
    "ALL": ["--train", ALL / "ALL.data.xml", "--key", ALL / "ALL.gold.key.txt"],
    "SE-2 English": import_flags("senseval2-english"),
}


def cpu_seconds(installed: Deployment, *command: object) -> float:
    """Of the command and its workers, start-up included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    installed.run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    rows, per_instance = [], []
    for name, flags in CORPORA.items():
        with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
            installed.run("import_corpus", name, *flags)
            instances = len(installed.run("export_corpus", name, "--format", "jsonl").stdout.splitlines())
            training = cpu_seconds(installed, "train", name, "--preset", "paper", "--workers", 1)
            files = sum(path.is_file() for path in Path(folder).glob("**/files/**/*"))
            exporting = cpu_seconds(installed, "export_predictions", name, "--split", "train")
        per_instance.append(1000 * training / instances)
        cells = [f"{instances:,}", f"{training:.1f}", f"{per_instance[-1]:.2f}", f"{files:,}", f"{exporting:.1f}"]
        rows.append((name, cells))
    print_machine()
    print_table("`paper`", ["Instances", "CPU seconds", "An instance (ms)", "Files", "Export, CPU seconds"], rows)
    print(f"\nAn instance of ALL costs {per_instance[0] / per_instance[1]:.1f} times as much.")


if __name__ == "__main__":
    main()
