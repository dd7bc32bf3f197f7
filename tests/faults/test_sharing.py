"""Jobs share real workers and a real database. The suite's two passes cover both brokers."""

import os
import subprocess
import sys

import psycopg
import pytest

from benchmarks.deployment import wait_for
from tests.faults.test_faults import FILES


def start(lab, kind):
    lab.installed.run("shell", "-c", f"from jobs.lifecycle import starting\nwith starting({kind!r}): pass")


def await_sweeps(lab, count):
    beats = set()

    def has_swept():
        beats.add(max(worker["seen_at"] for worker in lab.call("workers/")["workers"]))
        return len(beats) > count + 1

    wait_for(has_swept, "the worker's sweeps")


def await_an_empty_queue(lab):
    wait_for(lambda: not lab.call("workers/")["queue"], "the jobs to end")


def test_a_short_job_starts_after_one_unit_of_a_long_one_and_sweeps_send_nothing_meanwhile(lab):
    with lab.gate.closed("Going on"):
        start(lab, "long")
        first, _ = lab.gate.held(2)
        await_sweeps(lab, 1)
        sent = lab.gate.messages_sent()
        await_sweeps(lab, 6)
        assert lab.gate.messages_sent() == sent > 0

        upload = f"uploads/{lab.call('uploads/', files=FILES)['id']}/"
        lab.call(f"{upload}confirm/", {"name": "Short"})
        lab.gate.let_through(first)
        wait_for(lambda: lab.call(upload)["corpus"], "the import, while the long job's next units would be held")
    await_an_empty_queue(lab)


def test_a_unit_that_keeps_its_process_from_all_else_keeps_its_lease(lab):
    earlier = len(lab.installed.log.read_text())
    start(lab, "unyielding")
    await_an_empty_queue(lab)
    assert "lost the workers" not in lab.installed.log.read_text()[earlier:]
    assert "unyielding" not in [job["kind"] for job in lab.call("workers/")["failed"]]


@pytest.mark.once
def test_a_worker_has_one_connection_for_each_busy_process_and_one_of_its_own(team):
    seen = []
    with team.gate.closed("Going on"), psycopg.connect(team.postgresql.url, autocommit=True) as database:
        start(team, "long")
        team.gate.held(2)

        def has_seen_enough():
            counted = database.execute("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'worker'")
            seen.append(counted.fetchone()[0])
            return len(seen) > 30

        wait_for(has_seen_enough, "some renewals of the leases")
    await_an_empty_queue(team)
    assert 2 <= min(seen) <= max(seen) <= 3


@pytest.mark.parametrize(("database", "expected"), [("postgres://127.0.0.1/unused", "12 12"), ("", "None 64")])
def test_a_large_machine_starts_few_enough_processes_for_postgresql(database, expected):
    script = (
        "import os; os.cpu_count = lambda: 64; os.sched_getaffinity = lambda _: range(64)\n"
        "from wsdweb.celery import app; import django; django.setup(); from jobs.commands import usual_processes\n"
        "print(app.conf.worker_concurrency, usual_processes())"
    )
    environment = os.environ | {"DATABASE_URL": database, "DJANGO_SETTINGS_MODULE": "wsdweb.settings"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == expected
