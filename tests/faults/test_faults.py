"""Each fault strikes real processes while someone is judging. The fixtures check the judgements afterwards."""

import json
import os
import shutil
import signal
import socket
import threading
from contextlib import suppress
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest

from benchmarks.deployment import Client, kill_with_children, wait_for
from tests.support import SAMPLE

FILES = {name: (SAMPLE / name).read_bytes() for name in ("train.xml", "test.xml", "test.key", "sensemap", "senses.csv")}


def readiness(lab):
    try:
        return json.load(urlopen(f"{lab.installed.url}/ready/"))
    except HTTPError as refusal:
        assert refusal.status == 503  # noqa: PT017
        return json.load(refusal)


def test_a_worker_is_killed_in_the_middle_of_a_unit(lab):
    with lab.gate.closed("Training"):
        run = lab.launch()
        lab.gate.held(2)
        kill_with_children(lab.worker)
    assert lab.call(f"runs/{run}/")["state"] == "running"
    lab.start_worker()
    assert lab.predictions(run) == lab.undisturbed


def test_one_process_of_a_worker_is_killed_as_it_would_be_for_memory(lab):
    with lab.gate.closed("Combining and storing"):
        run = lab.launch()
        os.kill(lab.gate.held()[0], signal.SIGKILL)
    assert lab.predictions(run) == lab.undisturbed


def test_the_web_server_is_killed_during_an_upload(lab):
    before = lab.call("corpora/")["count"], lab.call("uploads/")["count"]

    def send():
        with suppress(OSError):
            lab.call("uploads/", files=FILES)

    sender, address = threading.Thread(target=send), ("127.0.0.1", urlsplit(lab.installed.url).port)
    with lab.gate.closed("Receiving"), socket.create_connection(address) as half_sent:
        sender.start()
        half_sent.sendall(b"POST /api/v1/uploads/ HTTP/1.1\r\nContent-Length: 2000000\r\n\r\n" + bytes(1_000_000))
        lab.gate.held()
        kill_with_children(lab.web)
    sender.join()
    lab.start_web()
    assert (lab.call("corpora/")["count"], lab.call("uploads/")["count"]) == before

    upload = f"uploads/{lab.call('uploads/', files=FILES)['id']}/"
    with lab.gate.closed("Importing"):
        lab.call(f"{upload}confirm/", {"name": "Sent again"})
        lab.gate.held()
        kill_with_children(lab.web)
    lab.start_web()
    assert lab.ended(upload)["state"] == "finished"
    assert lab.predictions(lab.launch(lab.call(upload)["corpus"])) == lab.undisturbed


@pytest.mark.once
def test_redis_is_restarted_empty(team):
    with team.gate.closed("Training"):
        under_way = team.launch()
        team.gate.held(2)
        queued = team.launch()
        team.redis.kill()
        never_sent = team.launch()
        assert readiness(team)["broker"] == "down"
        team.annotator.await_another()
    team.redis.start()
    assert [team.predictions(run) for run in (under_way, queued, never_sent)] == [team.undisturbed] * 3
    assert readiness(team)["broker"] == "up"


@pytest.mark.once
def test_postgresql_crashes_and_is_restarted(team):
    with team.gate.closed("Training"):
        run = team.launch()
        team.gate.held(2)
        team.postgresql.kill()
    assert readiness(team)["database"] == "down"
    with pytest.raises(OSError, match=r"503.*database is unreachable"):
        team.call(f"runs/{run}/")
    wait_for(lambda: "could not use the database" in team.installed.log.read_text(), "a commit to fail")
    team.postgresql.start()
    assert team.predictions(run) == team.undisturbed


def test_a_task_is_delivered_twice(lab):
    send = (
        "from celery import current_app; from jobs.lifecycle import TASK_NAME\n"
        "for _ in range(4): current_app.send_task(TASK_NAME)"
    )
    with lab.gate.closed("Combining and storing"):  # one unit, so the other process is free to take the repeats
        run = lab.launch()
        lab.gate.held()
        lab.installed.run("shell", "-c", send)
    assert lab.predictions(run) == lab.undisturbed


def test_a_unit_is_done_twice_as_its_first_worker_stalls_and_comes_back(lab):
    with lab.gate.closed("Combining and storing"):
        run = lab.launch()
        (stalled,) = lab.gate.held()
        lab.stall(stalled)
        try:
            lab.gate.held(2)
        finally:
            os.kill(stalled, signal.SIGCONT)
    assert lab.predictions(run) == lab.undisturbed


def test_a_run_is_cancelled_during_its_last_unit(lab):
    with lab.gate.closed("Scoring"):
        run = lab.launch()
        lab.gate.held()
        lab.call(f"runs/{run}/cancel/", {})
    assert lab.predictions(lab.launch()) == lab.undisturbed  # by now the worker has tried to commit
    assert (lab.ended(f"runs/{run}/")["state"], lab.call(f"runs/{run}/")["scores"]) == ("cancelled", {})
    lab.call(f"runs/{run}/retry/", {})
    assert lab.predictions(run) == lab.undisturbed


def test_the_storage_fills_up(lab):
    """The reserve is set so high that a gigabyte fills the disk, as far as the product may use it."""
    spare, ballast = 512 << 20, lab.data / "ballast"
    lab.installed.environment["WSDWEB_RESERVED_MB"] = str(max(shutil.disk_usage(lab.data).free - spare >> 20, 1))
    lab.restart()
    try:
        with lab.gate.closed("Training"), ballast.open("wb") as filler:
            run = lab.launch()
            lab.gate.held(2)
            os.posix_fallocate(filler.fileno(), 0, 2 * spare)
        job = lab.ended(f"runs/{run}/")
        assert (job["state"], job["error"][:25]) == ("failed", "The file storage is full.")
        assert readiness(lab)["storage"] == "down"
        with pytest.raises(OSError, match=r"503.*storage is full"):
            lab.call("uploads/", files=FILES)
        lab.annotator.await_another()
    finally:
        ballast.unlink()
        del lab.installed.environment["WSDWEB_RESERVED_MB"]
    lab.call(f"runs/{run}/retry/", {})
    assert lab.predictions(run) == lab.undisturbed
    lab.restart()


@pytest.mark.unmigrated
def test_a_backup_taken_in_the_middle_of_a_run_finishes_it_elsewhere(lab, installed, tmp_path):
    with lab.gate.closed("Combining and storing"):
        run = lab.launch()
        lab.gate.held()
        judged = dict(lab.annotator.acknowledged)
        lab.installed.run("backup", tmp_path / "backup.zip")
    assert lab.predictions(run) == lab.undisturbed

    installed.run("restore", tmp_path / "backup.zip")
    installed.serve()
    call = Client(installed, lab.call.token)
    wait_for(lambda: call(f"runs/{run}/")["state"] == "finished", "the run")
    assert call(f"runs/{run}/export/?split=test&format=csv") == lab.undisturbed[1]
    assert all(call(f"judgements/{key}/")["item"] == item for key, (item, _, _) in judged.items())
