"""Paging, retries and waiting, against a stand-in on loopback that plays a script of replies."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from wsdweb_client import Client, JobFailed, Refused, ServerNote, Unreachable, jobs

DROPPED, CUT = "dropped", "cut"


@pytest.fixture
def stand_in(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.asked.append(f"{self.command} {self.path.removeprefix('/api/v1/')}")
            reply = server.script.pop(0)
            if reply == DROPPED:
                return
            status, body, headers = (200, {}, {"Content-Length": "99"}) if reply == CUT else reply
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        do_POST = do_DELETE = do_GET

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.slept = [], []
        server.api = Client(f"http://127.0.0.1:{server.server_port}/", "secret", progress=False).api
        monkeypatch.setattr("time.sleep", server.slept.append)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def ok(body):
    return 200, body, {}


def test_a_read_is_tried_again_and_waits_as_it_is_told(stand_in):
    stand_in.script = [DROPPED, (429, {}, {"Retry-After": "7"}), CUT, (503, b"<html>", {}), ok([1])]
    assert stand_in.api.get("runs/") == [1]
    assert stand_in.slept == [0.5, 7, 2, 4]


def test_a_read_is_given_up_after_five_tries(stand_in):
    stand_in.script = [(502, b"<html>", {})] * 6
    with pytest.raises(Refused, match="502 Bad Gateway"):
        stand_in.api.get("runs/")
    assert len(stand_in.asked) == 5


@pytest.mark.parametrize(("reply", "error"), [(DROPPED, Unreachable), ((503, {"detail": "Busy."}, {}), Refused)])
def test_a_write_is_sent_once(stand_in, reply, error):
    stand_in.script = [reply, ok({})]
    with pytest.raises(error, match=r"may have done it|^Busy\.$"):
        stand_in.api.post("decisions/", instance=1)
    assert stand_in.asked == ["POST decisions/"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((400, {"senses": {"0": ["Not text."]}, "run": ["Too big."]}, {}), "senses: 0: Not text. run: Too big."),
        ((301, b"", {"Location": "/elsewhere/"}), "redirects to /elsewhere/"),
        ((200, b"<html>", {"Content-Type": "text/html"}), "no message from wsdweb's API"),
    ],
)
def test_what_is_no_success_is_raised_at_once(stand_in, reply, message):
    stand_in.script = [reply]
    with pytest.raises(Refused, match=message):
        stand_in.api.get("runs/")


@pytest.mark.parametrize(("limit", "size", "requests"), [(None, 2500, 3), (1200, 1200, 2), (1000, 1000, 1)])
def test_pages_are_asked_for_by_number_until_there_are_enough(stand_in, limit, size, requests):
    pages = [range(1000), range(1000, 2000), range(2000, 2500)]
    stand_in.script = [ok({"results": [*page], "next": len(page) == 1000 and "/other/"}) for page in pages]
    assert list(stand_in.api.pages("runs/", limit)) == [*range(size)]
    assert stand_in.asked == [f"GET runs/?page={number + 1}&page_size=1000" for number in range(requests)]


def job(state, **more):
    usual = {"state": state, "error": "", "stage": "Training", "fraction": 0.5, "needs_worker": False, "failures": []}
    return ok({"job": usual | more})


def test_a_wait_ends_with_the_job_s_own_error_or_its_failed_parts(stand_in):
    stand_in.script = [job("queued"), job("running"), job("failed", error="Out of memory."), job("cancelled")]
    with pytest.raises(JobFailed, match="Out of memory"):
        jobs.wait(stand_in.api, "runs/1/", "Run 1")
    with pytest.raises(JobFailed, match="Run 1 was cancelled"):
        jobs.wait(stand_in.api, "runs/1/", "Run 1")
    stand_in.script = [job("finished", failures=[{"name": "bank.n", "error": "Broke."}]), job("running")]
    with pytest.warns(ServerNote, match=r"without bank\.n: Broke"):
        jobs.wait(stand_in.api, "runs/1/", "Run 1")
    with pytest.raises(TimeoutError, match="goes on"):
        jobs.wait(stand_in.api, "runs/1/", "Run 1", timeout=0)
