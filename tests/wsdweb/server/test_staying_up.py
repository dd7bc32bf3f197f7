"""Real web processes, beside clients and services that stall. The time-outs here only tell an answer from a hang."""

import json
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import IncompleteRead
from types import SimpleNamespace

import psutil
import psycopg
import pytest
import requests

from benchmarks.deployment import deployment, wait_for
from benchmarks.slow_clients import EXPORT, add_large_export, connect, idle_connection, unread_download
from tests.faults.servers import Redis
from wsdweb.server.gateway import EXPORT_THREADS, REQUEST_THREADS

HANG = 60
PREDICTIONS = 40_000
THREADS = REQUEST_THREADS + EXPORT_THREADS


@pytest.fixture(scope="module")
def _with_a_large_export(tmp_path_factory):
    with deployment(tmp_path_factory.mktemp("large"), os.environ.get("DATABASE_URL", "")) as made:
        add_large_export(made, PREDICTIONS)
        yield SimpleNamespace(installed=made, token=made.administrator_token())


@pytest.fixture
def installed(_with_a_large_export, tmp_path):
    """In place of the usual one, which is empty."""
    original = _with_a_large_export
    with deployment(tmp_path, os.environ.get("DATABASE_URL", ""), copy_of=original.installed) as made:
        made.token, made.headers = original.token, {"Authorization": f"Bearer {original.token}"}
        yield made


def serve_with(installed, *assignments):
    """`serve`, with some of its constants changed."""
    script = [
        "import django; from wsdweb import cli, environment; environment.prepare(); django.setup()",
        "from wsdweb.server import gateway, supervisor, web",
        *assignments,
        "cli.main()",
    ]
    return installed.serve(sys.executable, "-c", "\n".join(script), "serve", "--workers", 0)


def half_sent_token(installed, cleanup):
    connection = connect(installed.url, cleanup)
    headers = installed.headers | {"Content-Type": "application/json", "Content-Length": "16"}
    connection.request("POST", "/api/v1/tokens/", b'{"name": ', headers)
    return connection


@contextmanager
def paused(process):
    process.suspend()
    try:
        wait_for(lambda: process.status() == psutil.STATUS_STOPPED, "the process to stop")
        yield
    finally:
        process.resume()


def test_paused_downloads_slow_uploads_and_idle_connections_hold_nothing(installed):
    server = serve_with(installed)
    whole = requests.get(installed.url + EXPORT, headers=installed.headers).content
    assert len(whole.splitlines()) == PREDICTIONS
    with ExitStack() as cleanup:
        idle = [idle_connection(installed.url, cleanup) for _ in range(120)]
        uploads = [half_sent_token(installed, cleanup) for _ in range(20)]
        downloads = [unread_download(installed.url, installed.token, cleanup).getresponse() for _ in range(20)]
        assert {download.read(100) for download in downloads} == {whole[:100]}

        for path in ("/health/", "/ready/", "/api/v1/corpora/"):
            assert requests.get(installed.url + path, headers=installed.headers, timeout=HANG).status_code == 200
        assert max(process.num_threads() for process in server.children()) < len(downloads)
        if url := installed.environment.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                others = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                [(connections,)] = database.execute(f"{others} AND pid <> pg_backend_pid()")
            assert 0 < connections <= 2 * THREADS

        assert downloads[0].read() == whole[100:]
        uploads[0].send(b'"late"}')
        assert json.load(uploads[0].getresponse())["name"] == "late"
        idle[0].request("GET", "/health/")
        assert idle[0].getresponse().status == 200

        # Nor do they keep the server from stopping.
        processes = server.children()
        server.terminate()
        assert server.wait(HANG) == 0
        assert not any(process.is_running() for process in processes)
    assert "Traceback" not in installed.log.read_text()


def test_a_download_whose_run_is_deleted_breaks_off_rather_than_seem_whole(installed):
    serve_with(installed)
    with ExitStack() as cleanup:
        download = unread_download(installed.url, installed.token, cleanup).getresponse()
        download.read(100)
        assert requests.delete(f"{installed.url}/api/v1/runs/1/", headers=installed.headers).ok
        with pytest.raises(IncompleteRead):
            download.read()
    assert "was deleted while it was being read" in installed.log.read_text()


@pytest.mark.once
def test_clients_that_stall_for_good_are_let_go(installed):
    serve_with(installed, "web.SILENCE_SECONDS = gateway.UPLOAD_PAUSE_SECONDS = gateway.DOWNLOAD_PAUSE_SECONDS = 1")
    with ExitStack() as cleanup:
        download = unread_download(installed.url, installed.token, cleanup).getresponse()
        silent, halting = connect(installed.url, cleanup), connect(installed.url, cleanup)
        halting.send(b"GET /health/ HT")
        assert half_sent_token(installed, cleanup).getresponse().status == 408
        assert [silent.sock.recv(1), halting.sock.recv(1)] == [b"", b""]
        wait_for(lambda: "A download was broken off" in installed.log.read_text(), "the download to be dropped", HANG)
        with pytest.raises(IncompleteRead):
            download.read()


@pytest.mark.once
def test_a_request_is_read_whole_or_refused_whatever_length_it_states(installed):
    serve_with(installed)
    tokens, headers = f"{installed.url}/api/v1/tokens/", installed.headers | {"Content-Type": "application/json"}
    assert requests.post(tokens, iter([b'{"name": ', b'"chunked"}']), headers=headers).json()["name"] == "chunked"
    too_long = requests.post(tokens, iter([b" " * 2**20] * 9), headers=headers)
    assert (too_long.status_code, too_long.json()["detail"]) == (413, "A request without files is at most 8 MiB.")
    assert requests.head(installed.url + EXPORT, headers=installed.headers, timeout=HANG).status_code == 200
    with ExitStack() as cleanup:
        announced = connect(installed.url, cleanup)
        stated = {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": str(2**31)}
        announced.request("POST", "/api/v1/uploads/", headers=installed.headers | stated)
        assert json.load(announced.getresponse())["detail"].startswith("An upload is at most 1,024 MiB")

        endless = connect(installed.url, cleanup)
        endless.send(b"GET /health/ HTTP/1.1\r\nCookie: ".ljust(2**18 + 1, b"x"))
        assert endless.sock.recv(12) == b"HTTP/1.1 400"
    assert "Traceback" not in installed.log.read_text()


@pytest.mark.once
def test_the_processes_share_a_rate_and_one_that_dies_is_replaced(installed):
    installed.environment["WSDWEB_SIGN_IN_RATE"] = "1/day"
    server = serve_with(installed)
    first, second = server.children()

    def sign_in():
        form = {"username": "someone", "password": "wrong", "csrfmiddlewaretoken": "x" * 32}
        return requests.post(f"{installed.url}/sign-in/", form, cookies={"csrftoken": "x" * 32}, timeout=HANG)

    with paused(first):
        assert sign_in().status_code == 200
    with paused(second):
        assert sign_in().status_code == 429
        first.kill()
        assert sign_in().status_code == 429


@pytest.mark.once
def test_processes_that_are_spawned_as_on_macos_answer_and_end_with_their_parent(installed):
    installed.environment["WSDWEB_WEB_PROCESSES"] = "1"
    server = serve_with(installed, "supervisor.START_METHOD = 'spawn'")
    assert requests.get(f"{installed.url}/ready/", timeout=3 * HANG).status_code == 200
    processes = server.children()
    assert sum("spawn_main" in " ".join(process.cmdline()) for process in processes) == 1
    server.send_signal(signal.SIGKILL)

    def all_ended():
        living = {each.pid for each in psutil.process_iter(["status"]) if each.info["status"] != psutil.STATUS_ZOMBIE}
        return living.isdisjoint(process.pid for process in processes)

    wait_for(all_ended, "the processes to end", HANG)


@pytest.mark.once
def test_a_paused_redis_is_reported_and_stops_nothing_else(installed):
    with ExitStack() as cleanup:
        redis = Redis(cleanup)
        installed.environment |= {"REDIS_URL": redis.url, "WSDWEB_WEB_PROCESSES": "1"}
        serve_with(installed)

        def ready(_=None):
            return requests.get(f"{installed.url}/ready/", timeout=HANG)

        def launch():
            body = {"corpus": 1, "preset": "paper"}
            return requests.post(f"{installed.url}/api/v1/runs/", json=body, headers=installed.headers, timeout=HANG)

        assert ready().json()["broker"] == "up"
        with paused(psutil.Process(redis.pid)):
            assert (ready().status_code, ready().json()["broker"]) == (503, "down")
            with ThreadPoolExecutor(3 * THREADS) as watchers:
                assert {reply.status_code for reply in watchers.map(ready, range(3 * THREADS))} == {503}
            # Most of those were answered without waiting for Redis themselves.
            assert installed.log.read_text().count("The broker is not ready") < THREADS
            assert launch().json()["state"] == "queued"
        assert ready().json()["broker"] == "up"
