"""How long the Python client takes to read 100,000 predictions into a DataFrame."""

import tempfile
import time
from pathlib import Path

import psutil
from wsdweb_client import Client

from benchmarks.deployment import cpu_seconds, deployment
from benchmarks.measure import print_machine, print_table

COUNT = 100_000


def cpu_of_both(server: psutil.Process) -> float:
    """The CPU seconds of the server and of this process together."""
    return cpu_seconds(server) + time.process_time()


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        installed.environment["PYTHONPATH"] = str(Path(__file__).parents[1])
        installed.run("shell", "-c", "from corpora.importing.store import load_sample; load_sample(None)")
        installed.run("train", "Sample", "--preset", "paper")
        installed.run("shell", "-c", f"from benchmarks.enlarge import add_predictions; add_predictions({COUNT})")
        token, server = installed.administrator_token(), installed.serve("wsdweb", "serve", "--workers", 0)
        run = Client(installed.url, token).corpus("Sample").run()
        for label in ("First read", "Second", "Third"):
            started, used = time.perf_counter(), cpu_of_both(server)
            predictions = run.predictions()
            seconds, cpu = time.perf_counter() - started, cpu_of_both(server) - used
            senses = predictions["distribution"].map(len).mean()
            rows.append((label, [f"{len(predictions):,}", f"{senses:.1f}", f"{seconds:.1f}", f"{cpu:.1f}"]))
    columns = ["Predictions", "Senses in each", "Seconds", "CPU seconds, server and client"]
    print_table("Predictions into a DataFrame", columns, rows)


if __name__ == "__main__":
    print_machine()
    main()
