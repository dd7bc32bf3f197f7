"""The dashboard's first guess at a run's time, beside the CPU time that one worker then takes.

python -m benchmarks.training_time [FOLDER:PRESET ...]
"""

import resource
import sys
import tempfile
from pathlib import Path

from benchmarks.deployment import Deployment, deployment
from benchmarks.measure import import_flags, print_machine, print_table

RUNS = [
    "senseval2-spanish:paper",
    "senseval2-spanish:swarthmore",
    "line-interest:paper",
    "senseval3-english:paper",
    "senseval3-english:standard",
]
_ASKING = """
from corpora.models import Corpus
from ensemble.learning.config import make_config
from ensemble.learning.cost import seconds_for
from ensemble.runs.training_time import Estimator
corpus = Corpus.objects.get(name={name!r})
config = make_config({preset!r}, language=corpus.language, words=corpus.lexelts.count())
print(seconds_for(Estimator(corpus).work(config), config, workers=1))
"""


def _cpu_seconds(installed: Deployment, *arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    installed.run(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    runs = [written.split(":") for written in sys.argv[1:] or RUNS]
    rows = []
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        for name in dict(runs):
            installed.run("import_corpus", name, *import_flags(name))
        for name, preset in runs:
            expected = float(installed.run("shell", "-v0", "-c", _ASKING.format(name=name, preset=preset)).stdout)
            took = _cpu_seconds(installed, "train", name, "--preset", preset, "--workers", 1)
            rows.append((f"`{name}`, `{preset}`", [f"{expected:.0f}", f"{took:.0f}"]))
    print_machine()
    print_table("Seconds of one core", ["Estimated", "Measured"], rows)


if __name__ == "__main__":
    main()
