"""The protocol and each failure, against a stand-in on loopback."""

import threading
import time
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler
from itertools import count

import pytest

from benchmarks.stand_in import Response, StandIn, completion, error
from ensemble.language_models.asking import Asker, Cap, Usage
from ensemble.language_models.connection import Address, Connection, EndpointError, Setback
from ensemble.language_models.prompts import Prompt

KEY = "sk-stand-in-0123456789abcdef"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("ensemble.language_models.asking.FIRST_PAUSE", 0.001)
    with StandIn() as made:
        yield made


def ask(server, size=1, slots=4, cap=None, key=KEY, timeout=30):
    """The readings by prompt, the cost, and whether all were asked."""
    readings, costs = {}, [Usage()]

    def keep(replies, cost):
        readings.update({name: reply.reading for name, reply in replies.items()})
        costs[0] = costs[0].plus(cost)

    prompts = {str(number): Prompt(str(number), ("a", "b")) for number in range(size)}
    with Connection(Address(server.url, "tiny", key, timeout), 10) as connection:
        is_complete = Asker(connection, keep, lambda: slots, cap or Cap(), Usage()).ask(prompts)
    return readings, costs[0], is_complete


def test_a_request_is_a_chat_completion_with_log_probabilities(server):
    server.reply = lambda _: completion("2", {"2": 0.75, "1": 0.25})
    readings, cost, _ = ask(server)
    [request] = server.received
    assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert request.body == {
        "model": "tiny",
        "messages": [{"role": "user", "content": "0"}],
        **{"temperature": 0, "max_tokens": 10, "logprobs": True, "top_logprobs": 20},
    }
    assert (readings["0"].distribution, cost) == (pytest.approx({"a": 0.25, "b": 0.75}), Usage(1, 100, 2))


def test_nothing_is_taken_from_the_environment(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Team: ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/ambient")
    ask(server, key="")
    [request] = server.received
    assert "ambient" not in f"{request.path} {request.headers}"
    assert "authorization" not in request.headers


def test_requests_run_side_by_side_up_to_the_limit(server):
    together = threading.Barrier(4, timeout=20)

    def reply(request):
        if request.prompt != "0":  # the first goes alone
            together.wait()
        return completion("1")

    server.reply = reply
    assert len(ask(server, 13)[0]) == 13
    assert server.most_in_flight == 4


def test_nothing_is_sent_until_retry_after_has_passed(server):
    numbers = count()
    server.reply = lambda _: error(429, "Slow down.", Retry_After="0.6") if next(numbers) == 1 else completion("1")
    readings, cost, _ = ask(server, 3, slots=1)
    assert [request.prompt for request in server.received] == ["0", "1", "1", "2"]
    assert server.received[2].at - server.received[1].at >= 0.6
    assert (len(readings), cost.requests) == (3, 4)


def test_retry_after_may_be_a_date_and_a_very_long_wait_stops_the_work(server):
    server.reply = lambda _: error(503, "Down.", Retry_After=formatdate(time.time() + 7200, usegmt=True))
    with pytest.raises(EndpointError, match=r"a wait of 1(19|20) minutes"):
        ask(server)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, f"Incorrect key: {KEY[:12]}***"), "refused the key (401)"),
        (error(403, "Forbidden"), "refused the key (403)"),
        (error(404, f"No such model for {KEY}"), "no model “tiny” at this address (404): No such model for [key]"),
        (error(400, "tiny is not a valid model ID"), "no model “tiny”"),
        (Response({"error": {"code": "insufficient_quota", "message": "Pay."}}, 429), "no credit left (429): Pay."),
        (Response(b"", 307, {"Location": "/elsewhere"}), "redirects (307)"),
    ],
)
def test_a_wrong_key_model_or_address_stops_at_the_first_request(server, response, cause):
    server.reply = lambda _: response
    with pytest.raises(EndpointError) as stop:
        ask(server, 50)
    assert cause in str(stop.value)
    assert KEY[:12] not in str(stop.value)
    assert len(server.received) == 1


def test_one_prompt_s_trouble_is_its_own_abstention(server):
    released = threading.Event()
    replies = {
        "1": lambda: released.wait(20) and completion("1"),
        "2": lambda: error(500, "Broken."),
        "3": lambda: error(400, "Too long: “unknown model, no logprobs”"),
        "4": lambda: error(400, "content_filter"),
        "5": lambda: Response(b"<html>"),
        "6": lambda: completion(f"3 {KEY}"),
    }
    server.reply = lambda request: replies.get(request.prompt, lambda: completion("1"))()
    readings, _, _ = ask(server, 8, timeout=2)
    released.set()
    outcomes = ["answered", "timed_out", "failed", "failed", "refused", "failed", "not_offered", "answered"]
    assert [readings[name].outcome for name in sorted(readings)] == outcomes
    assert readings["6"].text == "3 [key]"
    assert [request.prompt for request in server.received].count("1") == 1  # it may have been paid for
    assert all(request.body["logprobs"] for request in server.received)


@pytest.mark.parametrize(("status", "cause"), [(500, "10 prompts in a row failed"), (429, "Gave up after 7 attempts")])
def test_a_server_that_keeps_failing_stops_the_work(server, status, cause):
    server.reply = lambda _: error(status, "Broken.")
    with pytest.raises(EndpointError, match=cause):
        ask(server, 50)


@pytest.mark.parametrize("length", [b"Content-Length: 1000\r\n", b""])
def test_the_time_out_is_for_the_whole_reply(server, length):
    finished = threading.Event()

    class Dripping(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            with suppress(ConnectionError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\n" + length + b"\r\n")
                for _ in range(200):
                    self.wfile.write(b" ")
                    time.sleep(0.05)
                finished.set()

    server.RequestHandlerClass = Dripping
    readings, cost, _ = ask(server, timeout=0.5)
    assert (readings["0"].outcome, cost.requests) == ("timed_out", 1)
    assert not finished.is_set()


def test_a_dropped_connection_is_tried_again(server):
    server.RequestHandlerClass = lambda *_: None  # it closes the socket unread
    with Connection(Address(server.url, "tiny"), 10) as connection:
        result = connection.send(Prompt("0", ("a", "b")))
    assert isinstance(result, Setback)
    assert "cannot be reached" in result.cause


def test_options_that_a_server_lacks_are_given_up(server):
    complaints = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "logprobs": "logprobs is not supported with this model.",
        "temperature": "Unsupported value: 'temperature'.",
    }

    def reply(request):
        return next((error(400, text) for name, text in complaints.items() if name in request.body), completion("2"))

    server.reply = reply
    readings, cost, _ = ask(server, 3)
    assert [reading.distribution for reading in readings.values()] == [{"b": 1}] * 3
    assert (set(server.received[-1].body), cost.requests) == ({"model", "messages", "max_completion_tokens"}, 7)


@pytest.mark.parametrize(("cap", "asked"), [(Cap(requests=7), 7), (Cap(tokens=1000), 9), (Cap(tokens=5), 0)])
def test_a_cap_is_not_passed_by_requests_in_flight(server, cap, asked):
    readings, cost, is_complete = ask(server, 50, slots=16, cap=cap)
    assert (len(readings), len(server.received), cost.tokens, is_complete) == (asked, asked, 102 * asked, False)
