import json
import os
import re
import shlex
import signal
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path
from urllib.request import urlopen

import psutil
import pytest
import yaml

from benchmarks.deployment import deployment, wait_for
from tests.faults.servers import PostgreSQL
from tests.support import SAMPLE_FLAGS

ROOT = Path(__file__).parents[2]


def train_the_sample(installed):
    call = installed.client()
    run = call("runs/", {"corpus": call("corpora/sample/", {})["id"], "preset": "paper"})["id"]
    wait_for(lambda: call(f"runs/{run}/")["state"] not in ("queued", "running"), "the run")
    return call(f"runs/{run}/export/").splitlines()


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.once
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_serve_listens_on_loopback_and_leaves_no_process(installed, stop):
    in_its_own_group = "import os; os.setpgrp(); from wsdweb import cli; cli.main()"
    server = installed.serve(sys.executable, "-c", in_its_own_group, "serve", "--workers", 2)
    wait_for(lambda: json.load(urlopen(f"{installed.url}/ready/"))["worker_slots"] == 2, "the workers")
    assert {each.laddr.ip for each in server.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
    workers = server.children(recursive=True)
    assert len(workers) >= 5
    if stop == signal.SIGINT:
        os.killpg(server.pid, stop)  # as Ctrl-C does, so that the web processes get it too
    else:
        server.send_signal(stop)
    assert server.wait() == (-signal.SIGKILL if stop == signal.SIGKILL else 0)
    wait_for(lambda: not any(map(alive, workers)), "the workers to end", 30)
    assert "Traceback" not in installed.log.read_text()


@pytest.mark.once
@pytest.mark.unmigrated
def test_the_wheel_serves_and_trains_outside_the_checkout(installed, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    installed.environment["PYTHONPATH"] = str(tmp_path / "site")
    assert str(tmp_path / "site") in installed.run("shell", "-v0", "-c", "import frontend; print(frontend)").stdout
    installed.serve()
    assert b"wsdweb is running" in urlopen(installed.url).read()
    assert b"htmx" in urlopen(f"{installed.url}/static/frontend/vendor/htmx.min.js").read()
    assert len(train_the_sample(installed)) == 80


@pytest.mark.once
def test_the_compose_file_s_commands_work_on_postgresql_and_redis(tmp_path, postgresql, redis):
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    with deployment(tmp_path, postgresql, redis) as team:

        def healthy(service):
            command = [
                part.replace("http://127.0.0.1:8000", team.url) for part in services[service]["healthcheck"]["test"]
            ]
            return subprocess.run(command[1:], env=team.environment, capture_output=True).returncode == 0

        team.serve(*shlex.split(services["web"]["command"]))
        assert (healthy("web"), healthy("worker")) == (True, False)
        team.start(*shlex.split(services["worker"]["command"]), "--concurrency", 2)
        assert len(train_the_sample(team)) == 80
        assert healthy("worker")
        assert not {"wsdweb.sqlite3", "broker"} & {path.name for path in (tmp_path / "state").iterdir()}


@pytest.mark.once
def test_any_password_reaches_the_database_as_compose_passes_it(tmp_path):
    password = "$a/b#c@d:e?f%41 'g\" \\é"
    given = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["web"]["environment"]
    with ExitStack() as cleanup, deployment(tmp_path) as team:
        server = PostgreSQL(cleanup, password).url.partition("@")[2]
        for tried, status in [(password, 0), ("another", 1)]:
            for name in ("DATABASE_URL", "PGPASSWORD"):
                team.environment[name] = tried.join(re.split(r"\$\{POSTGRES_PASSWORD.*?\}", given[name]))
            team.environment["DATABASE_URL"] = team.environment["DATABASE_URL"].replace("postgres/wsdweb", server)
            assert team.run("showmigrations", "--skip-checks", "accounts", check=False).returncode == status


@pytest.mark.once
def test_django_s_deployment_checks_pass_with_the_team_s_settings(installed):
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    installed.environment |= {"WSDWEB_URL": "https://wsd.example.org", "REDIS_URL": "redis://127.0.0.1/0"}
    installed.environment |= {"DATABASE_URL": "postgres://127.0.0.1/unused", "PGPASSWORD": "unused"}
    installed.environment["WSDWEB_PUBLISHED_ON"] = "127.0.0.1"
    assert installed.environment.keys() >= services["web"]["environment"].keys()
    assert "no issues (0 silenced)" in installed.run("check", "--deploy", "--fail-level", "WARNING").stdout


@pytest.mark.unmigrated
def test_a_deleted_run_gives_its_space_back(installed):
    def stored():
        """Text analysis stays, for the next run. PostgreSQL reuses a table's space but keeps the file."""
        state = installed.folder / "state"
        return [sum(path.stat().st_size for path in state.glob(pattern)) for pattern in ("*.sqlite3*", "**/runs/*/*")]

    installed.run("import_corpus", "mine", *SAMPLE_FLAGS)
    empty = stored()
    installed.run("train", "mine", "--preset", "paper")
    full = stored()
    delete = (
        "from ensemble.runs.deleting import delete_run; from jobs.runner import drain;"
        "delete_run(Run.objects.get()); drain(Job.objects.get(kind='deletion').pk)"
    )
    left = installed.run("shell", "-v0", "-c", f"{delete}; print(PredictionBlock.objects.count())").stdout
    assert (left, stored()[1], full[1] > 0) == ("0\n", 0, True)
    assert stored()[0] - empty[0] <= 0.1 * (full[0] - empty[0])
