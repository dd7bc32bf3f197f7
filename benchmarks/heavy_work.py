"""What heavy work costs everyone else: how long it keeps SQLite's one writer, and how long a short job waits.

python -m benchmarks.heavy_work [--small] [--wordnet FOLDER]

It uses SemCor and WordNet or, with --small, SENSEVAL-2 Spanish.
"""

import argparse
import sqlite3
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.deployment import Client, Deployment, deployment, largest_megabytes, wait_for
from benchmarks.measure import import_flags, print_machine, print_table
from benchmarks.public_data import DATA

SHORT_JOBS = 10
ONE_ROW = b"lexelt,context,sense\nowl.n,An [[owl]] flew.,bird\n"


def beside(installed: Deployment, server: psutil.Process, work: Callable[[], object]) -> list[str]:
    """Do the work, while asking for the writer every 20 ms as a judgement would."""
    started, longest, megabytes = time.perf_counter(), 0.0, 0.0
    path = installed.folder / "state" / "wsdweb.sqlite3"
    with ThreadPoolExecutor(1) as pool, closing(sqlite3.connect(path, timeout=600)) as database:
        done = pool.submit(work)
        while not done.done():
            asked = time.perf_counter()
            database.execute("BEGIN IMMEDIATE")
            longest = max(longest, time.perf_counter() - asked)
            database.rollback()
            with suppress(psutil.NoSuchProcess):
                megabytes = max(megabytes, largest_megabytes(server))
            time.sleep(0.02)
        done.result()
    return [f"{time.perf_counter() - started:.1f}", f"{1000 * longest:,.0f}", f"{megabytes:,.0f}"]


def delete(call: Client, path: str) -> None:
    call(path, method="DELETE")
    wait_for(lambda: not call("workers/")["queue"], "the deletion", 3600)


def wait_of_a_short_job(call: Client) -> float:
    upload = f"uploads/{call('uploads/', files={'train.csv': ONE_ROW})['id']}/"
    call(f"{upload}confirm/", {"name": upload, "language": "en"})
    started = time.perf_counter()
    wait_for(lambda: call(upload)["job"]["state"] != "queued", "the short job")
    return time.perf_counter() - started


def short_jobs_during_a_run(call: Client, run: str, pause: float) -> list[float]:
    waits: list[float] = []
    wait_for(lambda: call(run)["job"]["stage"] == "Training", "the training")
    while len(waits) < SHORT_JOBS and call(run)["job"]["state"] == "running":
        waits.append(wait_of_a_short_job(call))
        time.sleep(pause)
    return waits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--wordnet", default="/usr/share/wordnet", help="WordNet 3.0 (default: %(default)s)")
    given = parser.parse_args()
    semcor: list[object] = ["--train", DATA / "semcor", "--inventory", Path(given.wordnet).absolute()]
    files = import_flags("senseval2-spanish") if given.small else semcor
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        server, call = installed.serve(), installed.client()
        measure = partial(beside, installed, server)
        rows = [("Importing it", measure(partial(installed.run, "import_corpus", "large", *files)))]
        corpus = call("corpora/")["results"][0]["id"]
        run = f"runs/{call('runs/', {'corpus': corpus, 'preset': 'paper'})['id']}/"
        waits = short_jobs_during_a_run(call, run, pause=0.5 if given.small else 15)
        wait_for(lambda: not call("workers/")["queue"], "the run", 7200)

        server.terminate()  # so that the memory is the deletion's, and not what training left
        server.wait()
        server = installed.serve()
        measure = partial(beside, installed, server)
        rows.append(("Deleting its run", measure(partial(delete, call, run))))
        rows.append(("Deleting it", measure(partial(delete, call, f"corpora/{corpus}/"))))
        Path(folder, "one.csv").write_bytes(ONE_ROW)
        installed.run("import_corpus", "small", "--train", "one.csv", "--language", "es" if given.small else "en")
        adding = partial(installed.run, "import_corpus", "small", "--add", *files)
        rows.append(("Adding it to another corpus", measure(adding)))
    print_machine()
    print_table("On SQLite", ["Seconds", "Longest wait to write (ms)", "The server's largest process (MB)"], rows)
    print(f"\nDuring the run, short jobs started after {', '.join(f'{wait:.1f}' for wait in waits)} s.")


if __name__ == "__main__":
    main()
