"""Ten times SENSEVAL-2 English, as more words and as more instances of each word; and a million predictions.

python -m benchmarks.scale [commands] [pages] [million] [--times N] [--keep FOLDER]

`pages` reads the installations that `commands` leaves, so on its own it needs the same --keep.
"""

import argparse
import os
import resource
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.deployment import Client, Deployment, deployment, largest_megabytes
from benchmarks.enlarge import write_enlarged
from benchmarks.measure import cost_of, percentile, print_machine, print_table, seconds_for
from benchmarks.slow_clients import add_large_export

SHAPES = {"original": "The original", "words": "More words", "instances": "More instances"}
PAGES = {
    "Corpora": "/",
    "Dashboard": "/corpora/1/",
    "Concordance": "/corpora/1/instances/?word=art.n",
    "Search": "/corpora/1/instances/?search=museum",
    "Accuracy": "/runs/1/",
    "Agreement": "/runs/1/reports/agreement/",
    "Words": "/runs/1/reports/words/",
    "Confidence": "/runs/1/reports/confidence/",
    "Disagreements": "/runs/1/instances/",
    "Instance": "/instances/7/?run=1",
    "Suspect gold": "/runs/1/suspects/",
    "Export": "/runs/1/export/",
}


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def commands(folder: Path, times: int) -> None:
    base: dict[str, float] = {}
    for shape, title in SHAPES.items():
        data, rows = folder / f"{shape}-files", []
        write_enlarged(data, 1 if shape == "original" else times, shape == "words")
        files = ("--train", data / "train.xml", "--test", data / "test.xml", "--key", data / "key")
        with deployment(folder / shape) as installed:
            installed.run("setup_link")  # so that making the database is not timed
            for command, *options in (
                ("import_corpus", *files),
                ("train", "--preset", "paper", "--workers", 2),
                ("export_predictions",),
                ("export_corpus",),
            ):
                before = cpu_seconds()
                cost = cost_of(installed, "wsdweb", command, "large", *options)
                cpu = cpu_seconds() - before
                rows.append((f"`{command}`", [f"{cpu:.1f}", f"{cpu / base.setdefault(command, cpu):.1f}", *cost.cells]))
                installed.log.unlink()
        columns = ["CPU seconds", "Times the original", "Seconds", "Largest process (MB)"]
        print_table(f"{title}: {megabytes_in(folder / shape):,.0f} MB on disk", columns, rows)


def megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20


def pages(folder: Path, times: int) -> None:
    for shape in ("words", "instances"):
        with tempfile.TemporaryDirectory() as copy, deployment(Path(copy)) as installed:
            shutil.copytree(folder / shape / "state", installed.folder / "state")
            os.sync()
            installed.serve()
            call = installed.client()
            _browse(installed, call, folder / f"{shape}-files", SHAPES[shape])
            _judge_while_storing(call, SHAPES[shape])


def _browse(installed: Deployment, call: Client, data: Path, title: str) -> None:
    browser = installed.browser()

    def visit(seconds: dict[str, list[float]]) -> None:
        for name, path in PAGES.items():
            seconds[name].append(seconds_for(browser, installed.url + path))

    first, quiet, importing = (defaultdict[str, list[float]](list) for _ in range(3))
    visit(first)
    for _ in range(10):
        visit(quiet)
    upload = f"uploads/{call('uploads/', files={path.name: path.read_bytes() for path in data.iterdir()})['id']}/"
    state = call(f"{upload}confirm/", {"name": "second"})["job"]["state"]
    while state in ("queued", "running"):
        visit(importing)
        state = call(upload)["job"]["state"]
    if state != "finished":
        raise RuntimeError(f"The import is {state}.")
    groups = {name: [name] for name in PAGES} | {"All": [*PAGES]}
    rows = [
        (label, [percentile([s for name in names for s in seconds[name]]) for seconds in (first, quiet, importing)])
        for label, names in groups.items()
    ]
    print_table(f"{title}: pages, 95th percentile in ms", ["First visit", "Afterwards", "During an import"], rows)


def _judge_while_storing(call: Client, title: str) -> None:
    """A second run reuses the first one's words, so it is nearly all storing."""
    campaign = call("campaigns/", {"corpus": 1, "order": "random", "judges": 1, "budget": 5000})["id"]
    run, seconds = call("runs/1/retrain/", {}), []
    while run["state"] in ("queued", "running"):
        item = call(f"assignments/{campaign}/next/", {})["items"][0]["item"]
        started = time.perf_counter()
        call("judgements/", {"item": item, "senses": ["U"]})
        seconds.append(time.perf_counter() - started)
        time.sleep(0.2)
        run = call(f"runs/{run['id']}/")
    cells = [str(len(seconds)), percentile(seconds), percentile(seconds, 100), f"{run['job']['seconds']:.0f}"]
    columns = ["Judgements", "95th percentile, ms", "Slowest, ms", f"Seconds until it was {run['state']}"]
    print_table("Judging while a run is stored", columns, [(title, cells)])


def million(folder: Path, times: int) -> None:
    rows = []
    for count in (10_000 * times, 100_000 * times):
        with tempfile.TemporaryDirectory() as state, deployment(Path(state)) as installed:
            add_large_export(installed, count)
            call, server = installed.client(), installed.serve("wsdweb", "serve", "--workers", 0)
            for format in ("key", "jsonl"):
                started, first, lines, largest = time.perf_counter(), 0.0, 0, 0.0
                response = call.request("GET", f"runs/1/export/?split=unlabelled&format={format}", stream=True)
                for chunk in response.iter_content(None):
                    first, lines = first or time.perf_counter() - started, lines + chunk.count(b"\n")
                    largest = max(largest, largest_megabytes(server))
                cells = [f"{first:.2f}", f"{time.perf_counter() - started:.1f}", f"{largest:,.0f}"]
                rows.append((f"{lines:,} as `{format}`", cells))
    print_table("Predictions over REST", ["Seconds to the first line", "To the last", "The server's memory (MB)"], rows)


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (commands, pages, million)}
    parser = argparse.ArgumentParser(description="Ten times the data.")
    parser.add_argument("parts", nargs="*", default=[*PARTS], metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to leave the corpora and installations")
    given = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        for part in given.parts:
            PARTS[part](given.keep or Path(scratch), given.times)
