"""Holds a worker between a unit's work and its commit, or an upload between its files, for a fault to strike."""

import os
import time
from contextlib import contextmanager
from pathlib import Path

from celery import signals
from django.apps import AppConfig
from django.conf import settings

from benchmarks.deployment import wait_for


class Gate:
    def __init__(self, data_folder):
        self._folder, self._messages = data_folder / "gate", data_folder / "messages"
        self._folder.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def closed(self, stage):
        (self._folder / stage).touch()
        try:
            yield
        finally:
            for path in self._folder.iterdir():
                path.unlink(missing_ok=True)

    def held(self, count=1):
        """Waits for that many processes to arrive, and gives their ids."""
        wait_for(lambda: len([*self._folder.glob("*.pid")]) >= count, "a unit to reach the gate")
        return [int(path.stem) for path in self._folder.glob("*.pid")]

    def let_through(self, process_id):
        """That one process, this once."""
        (self._folder / f"{process_id}.pid").unlink()

    def pass_through(self, stage):
        waiting = self._folder / f"{os.getpid()}.pid"
        if (self._folder / stage).exists():
            waiting.touch()
        while (self._folder / stage).exists() and waiting.exists():
            time.sleep(0.05)

    def count_message(self):
        with self._messages.open("a") as tally:
            tally.write("|")

    def messages_sent(self):
        return self._messages.stat().st_size


def _after_the_gate(stage, step):
    def gated(*arguments):
        Gate(settings.DATA_DIR).pass_through(stage)
        return step(*arguments)

    return gated


class GateConfig(AppConfig):
    name, path = "tests.faults", str(Path(__file__).parent)

    def ready(self):
        from corpora import deletion, files
        from corpora.importing import merging
        from jobs import runner
        from jobs.kinds import kind_of

        finish, save = runner._finish, files.save

        def finish_after_the_gate(unit, commit):
            Gate(settings.DATA_DIR).pass_through(kind_of(unit.job).stages[unit.stage].label)
            finish(unit, commit)

        def save_before_the_gate(path, data):
            saved = save(path, data)
            if path.startswith("uploads/"):
                Gate(settings.DATA_DIR).pass_through("Receiving")
            return saved

        deletion._stop_after = _after_the_gate("Removing rows", deletion._stop_after)
        merging._store_fields = _after_the_gate("Storing rows", merging._store_fields)
        signals.after_task_publish.connect(lambda **_: Gate(settings.DATA_DIR).count_message(), weak=False)
        runner._finish, files.save = finish_after_the_gate, save_before_the_gate
