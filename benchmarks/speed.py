"""Import, `paper` training and scoring on SENSEVAL-2 English, beside a scikit-learn stack.

python -m benchmarks.speed
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.deployment import deployment
from benchmarks.measure import cost_of, import_flags, print_machine, print_table
from benchmarks.public_data import DATA

CORPUS = "senseval2-english"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        installed.run("setup_link")  # so that making the database is not timed
        imported = cost_of(installed, "wsdweb", "import_corpus", "first", *import_flags(CORPUS))
        installed.run("import_corpus", "second", *import_flags(CORPUS))  # a corpus's analyses are its own
        paper = ("--preset", "paper", "--workers")
        two = cost_of(installed, "wsdweb", "train", "first", *paper, 2)
        one = cost_of(installed, "wsdweb", "train", "second", *paper, 1)
        again = cost_of(installed, "wsdweb", "train", "first", *paper, 2, "--seed", 1)
        answers = Path(folder, "answers")
        answers.write_text(installed.run("export_predictions", "first").stdout)
        scored = cost_of(installed, "wsdweb", "score", answers, DATA / CORPUS / "key")
        installed.environment["PYTHONPATH"] = str(Path(__file__).parents[1])
        installed.environment["OPENBLAS_NUM_THREADS"] = "1"  # more threads only slow such small problems
        installed.environment["OMP_NUM_THREADS"] = "1"
        stack = cost_of(installed, sys.executable, "-m", "benchmarks.sklearn_stack")
        stack_accuracy = installed.log.read_text().split()[-1]
    costs = {
        "`import_corpus`": imported,
        "`train --preset paper`, two workers": two,
        "The same, one worker": one,
        "Two workers again, with the analyses kept": again,
        f"The scikit-learn stack, which scores {stack_accuracy}": stack,
        "`score`": scored,
    }
    print_machine()
    print_table("SENSEVAL-2 English", ["Seconds", "Largest process (MB)"], ((k, v.cells) for k, v in costs.items()))
    print(f"\n`paper` is {stack.seconds / two.seconds:.1f} times as fast as the stack.")
    print(f"Two workers are {one.seconds / two.seconds:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
