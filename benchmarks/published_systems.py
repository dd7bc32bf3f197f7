"""Eight published all-words systems: their blend, learnt on semeval2007, and the errors that they find in a key.

python -m benchmarks.published_systems [--wordnet FOLDER]
python -m benchmarks.published_systems --corpus semcor --run ID [ID ...]

The second form uses the installation in WSDWEB_DATA_DIR, where the corpus has ALL as its test split. It adds the eight
systems to that corpus, and a combination for each run.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.deployment import deployment
from benchmarks.measure import print_table
from benchmarks.public_data import DATA

BENCHMARK = DATA / "all-words-benchmark"
DEVELOPMENT = "set=semeval2007"
SHARES = (0.1, 0.2, 0.3, 0.5)

Command = Callable[..., str]
"""Runs wsdweb, and gives what it printed."""


def read_key(name: str) -> dict[str, set[str]]:
    lines = map(str.split, (BENCHMARK / name).read_text().splitlines())
    return {line[0]: set(line[1:]) for line in lines if line}


def errors_found(suspects: str) -> list[str]:
    """The percentage of the key's real errors in each first share of the suspects that a linguist later reviewed."""
    key, amended = read_key("ALL.gold.key.txt"), read_key("senseval2.amended.key.txt")
    amended = {f"senseval2.{name.removeprefix('senseval2.')}": senses for name, senses in amended.items()}
    ranked = [json.loads(line)["id"] for line in suspects.splitlines()]
    wrong = [not amended[name] & key[name] for name in ranked if name in amended]
    return [f"{100 * sum(wrong[: round(share * len(wrong))]) / sum(wrong):.1f}" for share in SHARES]


def report(wsdweb: Command, corpus: str, runs: Sequence[int]) -> None:
    wsdweb("import_answers", corpus, BENCHMARK / "systems")
    vote = json.loads(wsdweb("combine", corpus, "--json"))["run"]
    print(wsdweb("combine", corpus, "--learn-on", DEVELOPMENT))
    found = [("The eight", errors_found(wsdweb("suspects", corpus, "--split", "test", "--run", vote)))]
    for run in runs:
        print(wsdweb("combine", corpus, "--learn-on", DEVELOPMENT, "--run", run))
        found.append((f"With run {run}", errors_found(wsdweb("suspects", corpus, "--split", "test", "--run", run))))
    print_table("Real errors in the key of senseval2, percent", [f"First {share:.0%}" for share in SHARES], found)


def installed_here(*arguments: object) -> str:
    return subprocess.run(["wsdweb", *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description="The blend of eight published systems, and the key errors it finds.")
    parser.add_argument("--wordnet", default="/usr/share/wordnet", help="WordNet 3.0 (default: %(default)s)")
    parser.add_argument("--corpus", help="a trained corpus of this installation")
    parser.add_argument("--run", type=int, nargs="+", default=[], metavar="ID", help="its runs, each blended in turn")
    options = parser.parse_args()
    if options.corpus:
        report(installed_here, options.corpus, options.run)
        return
    if options.run:
        parser.error("--run needs --corpus")
    files = ("--test", BENCHMARK / "ALL.data.xml", "--key", BENCHMARK / "ALL.gold.key.txt")
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        installed.run("import_corpus", "all", *files, "--inventory", Path(options.wordnet).absolute())
        report(lambda *arguments: installed.run(*arguments).stdout, "all", [])


if __name__ == "__main__":
    main()
