"""What heavy work costs everyone else: how long a judgement takes beside it, and how long a short job waits.

python -m benchmarks.heavy_work [--small] [--postgresql URL] [--wordnet FOLDER]

It uses SemCor and WordNet or, with --small, SENSEVAL-2 English. The judging is in another corpus.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.deployment import Client, Deployment, cpu_seconds, deployment, largest_megabytes, wait_for
from benchmarks.measure import import_flags, percentile, print_machine, print_table
from benchmarks.public_data import DATA

SHORT_JOBS = 10
ONE_ROW = b"lexelt,context,sense\nowl.n,An [[owl]] flew.,bird\n"
COLUMNS = [
    "Seconds",
    "Judgements",
    "95th percentile, ms",
    "Slowest, ms",
    "The server's CPU seconds",
    "Its largest process (MB)",
]


class Judge:
    """Keeps changing their answer to one instance of the sample, so that they never run out of work."""

    def __init__(self, call: Client) -> None:
        corpus = call("corpora/sample/", {})["id"]
        campaign = call("campaigns/", {"corpus": corpus, "order": "random", "judges": 2})["id"]
        [held] = call(f"assignments/{campaign}/next/", {"count": 1})["items"]
        self._call, self._item = call, held["item"]
        self._senses = cycle(["U", "P"])

    def seconds_to_save(self) -> float:
        started = time.perf_counter()
        self._call("judgements/", {"item": self._item, "senses": [next(self._senses)]})
        return time.perf_counter() - started


def beside(judge: Judge, server: psutil.Process, work: Callable[[], object]) -> list[str]:
    """Do the work, with a judgement five times a second. One that is refused ends the benchmark."""
    started, used, megabytes = time.perf_counter(), cpu_seconds(server), 0.0
    seconds = []
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(work)
        while not done.done():
            seconds.append(judge.seconds_to_save())
            with suppress(psutil.NoSuchProcess):
                megabytes = max(megabytes, largest_megabytes(server))
            time.sleep(0.2)
        done.result()
    judging = [f"{len(seconds):,}", percentile(seconds), percentile(seconds, 100)]
    return [f"{time.perf_counter() - started:.1f}", *judging, f"{cpu_seconds(server) - used:.1f}", f"{megabytes:,.0f}"]


def await_the_jobs(call: Client) -> None:
    while call("workers/")["queue"]:
        time.sleep(0.5)


def delete(call: Client, path: str) -> None:
    call(path, method="DELETE")
    await_the_jobs(call)


def wait_of_a_short_job(call: Client) -> float:
    upload = f"uploads/{call('uploads/', files={'train.csv': ONE_ROW})['id']}/"
    call(f"{upload}confirm/", {"name": upload, "language": "en"})
    started = time.perf_counter()
    wait_for(lambda: call(upload)["job"]["state"] != "queued", "the short job")
    return time.perf_counter() - started


def short_jobs_during_a_run(call: Client, run: str, pause: float) -> list[float]:
    waits: list[float] = []
    wait_for(lambda: call(run)["job"]["state"] != "queued", "the run to start")
    while len(waits) < SHORT_JOBS and call(run)["job"]["state"] == "running":
        waits.append(wait_of_a_short_job(call))
        time.sleep(pause)
    return waits


def measure(installed: Deployment, files: list[object], pause: float) -> None:
    server, call = installed.serve(), installed.client()
    judge = Judge(call)
    rows = [("Nothing", beside(judge, server, partial(time.sleep, 5)))]
    rows.append(("Importing it", beside(judge, server, partial(installed.run, "import_corpus", "large", *files))))
    [corpus] = [each["id"] for each in call("corpora/")["results"] if each["name"] == "large"]
    run = f"runs/{call('runs/', {'corpus': corpus, 'preset': 'paper'})['id']}/"
    waits = short_jobs_during_a_run(call, run, pause)
    await_the_jobs(call)

    server.terminate()  # so that the memory is the deletion's, and not what training left
    server.wait()
    server = installed.serve()
    wait_for(lambda: call("workers/")["workers"], "the workers")
    beside(judge, server, partial(time.sleep, 5))  # while its processes load
    rows.append(("Deleting its run", beside(judge, server, partial(delete, call, run))))
    rows.append(("Deleting it", beside(judge, server, partial(delete, call, f"corpora/{corpus}/"))))
    (installed.folder / "one.csv").write_bytes(ONE_ROW)
    installed.run("import_corpus", "small", "--train", "one.csv", "--language", "en")
    adding = partial(installed.run, "import_corpus", "small", "--add", *files)
    rows.append(("Adding it to a corpus", beside(judge, server, adding)))
    print_table("Judging beside heavy work", COLUMNS, rows)
    print(f"\nDuring the run, short jobs started after {', '.join(f'{wait:.1f}' for wait in waits)} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--postgresql", default="", metavar="URL", help="a server to use in place of SQLite")
    parser.add_argument("--wordnet", default="/usr/share/wordnet", help="WordNet 3.0 (default: %(default)s)")
    given = parser.parse_args()
    semcor: list[object] = ["--train", DATA / "semcor", "--inventory", Path(given.wordnet).absolute()]
    files, pause = (import_flags("senseval2-english"), 0.5) if given.small else (semcor, 15)
    print_machine()
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder), given.postgresql) as installed:
        measure(installed, files, pause)


if __name__ == "__main__":
    main()
