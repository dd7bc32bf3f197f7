"""How soon the site answers beside paused downloads and idle connections.

python -m benchmarks.slow_clients [--downloads 40] [--idle 400] [--predictions 200000] [--postgresql URL]

Each page is asked for on a new connection: alone, while the downloads all start at once, and when they lie paused.
"""

import argparse
import tempfile
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import requests

from benchmarks.deployment import Deployment, cpu_seconds, deployment, largest_megabytes
from benchmarks.measure import percentile, print_machine, print_table, seconds_for

EXPORT = "/api/v1/runs/1/export/?split=unlabelled&format=jsonl"
PAGES = ("/health/", "/ready/", "/", "/corpora/1/", "/runs/1/", "/api/v1/corpora/", "/static/frontend/base.css")
_ROUNDS = 20


def add_large_export(installed: Deployment, predictions: int) -> None:
    """Gives a new installation the run that `EXPORT` names."""
    installed.environment["PYTHONPATH"] = str(Path(__file__).parents[1])
    installed.run("shell", "-c", "from corpora.importing.store import load_sample; load_sample(None)")
    installed.run("train", "Sample", "--preset", "paper")
    installed.run("shell", "-c", f"from benchmarks.enlarge import add_predictions; add_predictions({predictions})")


def connect(url: str, cleanup: ExitStack) -> HTTPConnection:
    connection = cleanup.enter_context(closing(HTTPConnection(urlsplit(url).netloc, timeout=120)))
    connection.connect()
    return connection


def idle_connection(url: str, cleanup: ExitStack) -> HTTPConnection:
    """One that has had an answer, and is kept alive."""
    connection = connect(url, cleanup)
    connection.request("GET", "/health/")
    connection.getresponse().read()
    return connection


def unread_download(url: str, token: str, cleanup: ExitStack) -> HTTPConnection:
    connection = connect(url, cleanup)
    connection.request("GET", EXPORT, headers={"Authorization": f"Bearer {token}"})
    return connection


def _visit(browser: requests.Session, url: str, rounds: int) -> list[float]:
    return [seconds_for(browser, url + page) for _ in range(rounds) for page in PAGES]


def _is_busy(server: psutil.Process) -> bool:
    before = cpu_seconds(server)
    time.sleep(0.3)
    return cpu_seconds(server) - before > 0.05


def measure(installed: Deployment, downloads: int, idle: int) -> None:
    token, browser = installed.administrator_token(), installed.browser()
    server, url = installed.serve("wsdweb", "serve", "--workers", 0), installed.url
    browser.headers["Connection"] = "close"
    whole = browser.get(url + EXPORT).content
    _visit(browser, url, 5)  # so that each process has loaded the run
    rows = []

    def note(label: str, seconds: list[float]) -> None:
        times = [percentile(seconds, share) for share in (50, 95, 100)]
        rows.append((label, [str(len(seconds)), *times, f"{largest_megabytes(server):,.0f}"]))

    note("Alone", _visit(browser, url, _ROUNDS))
    with ExitStack() as cleanup:
        kept_alive = [idle_connection(url, cleanup) for _ in range(idle)]
        paused = [unread_download(url, token, cleanup) for _ in range(downloads)]
        starting = _visit(browser, url, 1)
        while _is_busy(server):
            starting += _visit(browser, url, 1)
        note("While the downloads start", starting)
        note("While they are paused", _visit(browser, url, _ROUNDS))
        for connection in kept_alive:  # it raises if the server had closed one
            connection.request("GET", "/health/")
            connection.getresponse().read()
        if paused[0].getresponse().read() != whole:
            raise RuntimeError("A download that was resumed differs from one that was never paused.")
    title = f"{downloads} downloads of {len(whole) / 2**20:,.0f} MB, and {idle} idle connections"
    print_table(title, ["Requests", "Median, ms", "95th percentile", "Slowest", "Largest process (MB)"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--downloads", type=int, default=40)
    parser.add_argument("--idle", type=int, default=400)
    parser.add_argument("--predictions", type=int, default=200_000, help="in each download")
    parser.add_argument("--postgresql", default="", metavar="URL", help="a server to use in place of SQLite")
    options = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder), options.postgresql) as installed:
        add_large_export(installed, options.predictions)
        measure(installed, options.downloads, options.idle)


if __name__ == "__main__":
    main()
