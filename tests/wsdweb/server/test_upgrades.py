"""A program and a database of different versions, in whichever order an operator starts things."""

import pytest

from benchmarks.deployment import wait_for

WORKER = ("celery", "-A", "wsdweb", "worker", "--concurrency", 1)


@pytest.mark.unmigrated
def test_a_worker_waits_until_the_database_is_migrated(installed):
    installed.start(*WORKER)
    wait_for(lambda: "not migrated yet" in installed.log.read_text(), "the worker to wait")
    installed.run("setup_link")
    wait_for(lambda: installed.run("check_worker", check=False).returncode == 0, "the worker to start")
    assert "Traceback" not in installed.log.read_text()


def test_a_database_of_a_later_version_is_left_alone(installed, tmp_path):
    record = (
        "from django.db import connection; from django.db.migrations.recorder import MigrationRecorder;"
        "MigrationRecorder(connection).record_applied('corpora', '9999_later')"
    )
    installed.run("shell", "-v0", "-c", record)
    refusal = "A newer wsdweb has changed this database (corpora.9999_later). Use that one.\n"
    for command in (["setup_link"], ["backup", tmp_path / "wsd.zip"]):
        done = installed.run(*command, check=False)
        assert (done.returncode, done.stdout, done.stderr) == (1, "", refusal)
    assert installed.start(*WORKER).wait(120) == 1
    assert refusal in installed.log.read_text()
