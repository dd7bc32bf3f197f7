import os
import sqlite3
import threading
import uuid
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.deployment import deployment, kill_with_children, wait_for
from tests.faults.gate import Gate
from tests.faults.servers import PostgreSQL, Redis

LEASE = 5
RECOVERY = 60 - (20 - LEASE)
"""The promise is a minute with the default lease, which the tests need not sit out."""


class Lab:
    """A web server and a worker with two processes. A team's also has its own PostgreSQL and Redis."""

    def __init__(self, folder, cleanup, team):
        self.installed = cleanup.enter_context(deployment(folder))
        self.data = folder / "state"
        self.gate = Gate(self.data)
        self.installed.environment |= {
            "DJANGO_SETTINGS_MODULE": "tests.faults.settings",
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "WSDWEB_LEASE_SECONDS": str(LEASE),
        }
        if team:
            self.postgresql, self.redis = PostgreSQL(cleanup), Redis(cleanup)
            self.installed.environment |= {"DATABASE_URL": self.postgresql.url, "REDIS_URL": self.redis.url}
        self.start_web()
        self.start_worker()
        self.call = self.installed.client()
        self.undisturbed = self.predictions(self.launch())

    def start_web(self):
        self.web = self.installed.serve("wsdweb", "serve", "--workers", 0)

    def start_worker(self):
        self.worker = self.installed.start("env", "PGAPPNAME=worker", "celery", "-A", "wsdweb", "worker", "-c", 2)

    def restart(self):
        kill_with_children(self.web)
        kill_with_children(self.worker)
        self.start_web()
        self.start_worker()

    def stall(self, pid):
        """Never in the middle of a write to SQLite, whose lock it would keep from everyone."""
        process = psutil.Process(pid)
        with ExitStack() as until_stopped:
            if (path := self.data / "wsdweb.sqlite3").exists():
                until_stopped.enter_context(closing(sqlite3.connect(path, timeout=60))).execute("BEGIN IMMEDIATE")
            process.suspend()
            wait_for(lambda: process.status() == psutil.STATUS_STOPPED, "the process to stop")

    def launch(self, corpus=None):
        """On a new copy of the sample, as a second run on one corpus would reuse the first one's words."""
        return self.call("runs/", {"corpus": corpus or self.call("corpora/sample/", {})["id"], "preset": "paper"})["id"]

    def ended(self, path):
        """The job, once it is no longer queued or running."""
        wait_for(lambda: self.call(path)["job"]["state"] not in ("queued", "running"), f"{path} to end", RECOVERY)
        job = self.call(path)["job"]
        assert "running" not in [unit["state"] for unit in job["units"]]
        return job

    def predictions(self, run):
        job = self.ended(f"runs/{run}/")
        assert (job["state"], job["failures"]) == ("finished", []), job
        exports = [self.call(f"runs/{run}/export/?split={split}&format=csv") for split in ("train", "test")]
        assert [len(export.splitlines()) for export in exports] == [241, 81]
        return exports


class Annotator(threading.Thread):
    """Judges all through a fault, and remembers what the server acknowledged."""

    def __init__(self, call):
        super().__init__(daemon=True)
        self._call, self._stopping, self.acknowledged = call, threading.Event(), {}
        corpus = call("corpora/sample/", {})["id"]
        self._campaign = call("campaigns/", {"corpus": corpus, "order": "random", "judges": 1})["id"]

    def run(self):
        while not self._stopping.wait(0.4):
            with suppress(OSError):
                for held in self._call(f"assignments/{self._campaign}/next/", {})["items"]:
                    saved = self._call(
                        "judgements/", {"item": held["item"], "senses": ["U"], "token": uuid.uuid4().hex}
                    )
                    self.acknowledged[saved["id"]] = (saved["item"], ["U"], "current")

    def await_another(self):
        count = len(self.acknowledged)
        wait_for(lambda: len(self.acknowledged) > count, "a judgement to be saved", RECOVERY)

    def stop(self):
        self._stopping.set()
        self.join()

    def stored(self):
        found = self._call(f"judgements/?campaign={self._campaign}&page_size=1000")["results"]
        return {each["id"]: (each["item"], each["senses"], each["status"]) for each in found}


@pytest.fixture(scope="module")
def labs(tmp_path_factory):
    made = {}
    with ExitStack() as cleanup:

        def lab(team):
            if team not in made:
                made[team] = Lab(tmp_path_factory.mktemp("lab"), cleanup, team)
            return made[team]

        yield lab


def _while_judging(lab):
    lab.annotator = Annotator(lab.call)
    lab.annotator.start()
    try:
        lab.annotator.await_another()
        yield lab
        lab.annotator.await_another()
    finally:
        lab.annotator.stop()
    assert lab.annotator.acknowledged.items() <= lab.annotator.stored().items()
    assert lab.call("workers/")["queue"] == []


@pytest.fixture
def lab(labs):
    """Of the kind that the suite is running on. No judgement may be lost in it, and no job left running."""
    yield from _while_judging(labs(team=bool(os.environ.get("DATABASE_URL"))))


@pytest.fixture
def team(labs):
    yield from _while_judging(labs(team=True))
