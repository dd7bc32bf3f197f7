"""Many annotators judging at once, with or without a training run on the same machine.

python -m benchmarks.annotators [--postgresql URL] [--people 200] [--seconds 120 | --training PRESET] [--pause 5]

Each does what the browser does: one request saves a judgement and brings the next instance. One in twenty is sent
twice, as after a lost reply. Afterwards the export must hold exactly what was acknowledged.
"""

import argparse
import html
import json
import random
import re
import tempfile
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from benchmarks.deployment import Client, Deployment, cpu_seconds, deployment
from benchmarks.measure import import_flags, percentile, print_machine, print_table

JUDGES = 2
_AGREEING = 0.85
"""The chance that a person gives a word's first sense, so that most instances become gold."""
_REPEATED = 0.05
_WEB = "The web server's"
_SIGN_IN = """
from django.test import Client
from accounts.models import User
from corpora.models import Corpus
for number in range({people}):
    client, user = Client(), User.objects.create_user(f"annotator{{number}}")
    Corpus.objects.get().memberships.create(user=user, role="annotator")
    client.force_login(user)
    print(user.pk, user.username, client.cookies["sessionid"].value)
"""


class Annotator:
    """One person's screen, as screen.js keeps it."""

    def __init__(self, url: str, key: str, name: str, session: str) -> None:
        self.name = name
        self.seconds: list[float] = []
        """For each acknowledged judgement."""
        self._address, self._chance, csrf = urlsplit(url), random.Random(name), uuid.uuid4().hex
        self._connection = HTTPConnection(self._address.netloc, timeout=120)
        self._headers = {
            "Content-Type": "application/json",
            "Cookie": f"sessionid={session}; csrftoken={csrf}",
            "X-CSRFToken": csrf,
            "X-Screen-User": key,
        }
        self._hand: list[dict[str, Any]] = []
        self._senses: dict[int, list[str]] = {}
        self._amended = 0

    def send(self, **act: Any) -> None:
        state = {"held": [card["key"] for card in self._hand], "words": list(self._senses), "amended": self._amended}
        self._connection.request("POST", self._address.path, json.dumps(act | state).encode(), self._headers)
        response = self._connection.getresponse()
        if response.status != 200:
            raise RuntimeError(f"The server answered {response.status}.")
        reply = json.load(response)
        if reply.get("error") or reply.get("notice"):
            raise RuntimeError(reply)
        self._hand += reply["cards"]
        self._amended = reply["amended"]
        for word, listed in reply["words"].items():
            self._senses[int(word)] = [html.unescape(name) for name in re.findall(r'data-sense="([^"]*)"', listed)]

    def work(self, pause: float, done: threading.Event) -> None:
        while not done.wait(thought := min(pause * self._chance.expovariate(1), 10 * pause)):
            if not self._hand:
                raise RuntimeError("The campaign ran out of work. Give it a larger budget or less time.")
            card = self._hand.pop(0)
            senses = self._senses[card["word"]]
            sense = senses[0] if self._chance.random() < _AGREEING else self._chance.choice(senses)
            act = {"action": "answer", "card": card["key"], "senses": [sense], "token": uuid.uuid4().hex}
            started = time.perf_counter()
            self.send(**act, seconds=thought)
            self.seconds.append(time.perf_counter() - started)
            if self._chance.random() < _REPEATED:
                self.send(**act, seconds=thought)


def measure(installed: Deployment, given: argparse.Namespace) -> dict[str, str]:
    installed.run("import_corpus", "se2", *import_flags("senseval2-english"))
    signed_in = installed.run("shell", "-v0", "-c", _SIGN_IN.format(people=given.people)).stdout.splitlines()
    server, call = installed.serve(), installed.client()
    corpus = call("corpora/")["results"][0]["id"]
    settings = {"corpus": corpus, "order": "random", "judges": JUDGES, "budget": given.budget}
    campaign = call("campaigns/", settings)["id"]
    people = [Annotator(f"{installed.url}/assignments/{campaign}/", *line.split()) for line in signed_in]
    for person in people:
        person.send()

    done, before = threading.Event(), _cpu_used(installed, server)
    with ThreadPoolExecutor(len(people)) as pool:
        screens, started = [pool.submit(each.work, given.pause, done) for each in people], time.perf_counter()
        try:
            if given.training:
                _train(call, corpus, given.training)
            else:
                time.sleep(given.seconds)
        finally:
            done.set()
    seconds, after = time.perf_counter() - started, _cpu_used(installed, server)
    for screen in screens:
        screen.result()

    times = [each for person in people for each in person.seconds]
    figures = {
        "Seconds": f"{seconds:.0f}",
        "Judgements acknowledged": f"{len(times):,}",
        **{f"{share}th percentile, ms": percentile(times, share) for share in (50, 95, 99)},
        "Slowest, ms": percentile(times, 100),
    }
    for who in [_WEB] if given.training else after:  # in the others, the run's share cannot be told from the people's
        figures[f"{who} CPU a judgement, ms"] = f"{1000 * (after[who] - before[who]) / len(times):.1f}"
    return figures | _faults(call, campaign, people)


def _train(call: Client, corpus: int, preset: str) -> None:
    run = call("runs/", {"corpus": corpus, "preset": preset})
    while run["state"] in ("queued", "running"):
        time.sleep(2)
        run = call(f"runs/{run['id']}/")
    if run["state"] != "finished":
        raise RuntimeError(f"The run is {run['state']}.")


def _cpu_used(installed: Deployment, server: psutil.Process) -> dict[str, float]:
    """In seconds. The web server's is of all its processes, with SQLite. PostgreSQL's is known if it runs here."""
    workers = sum(cpu_seconds(child) for child in server.children() if "celery" in child.cmdline())
    used = {_WEB: cpu_seconds(server) - workers, "The idle workers'": workers, "This benchmark's": time.process_time()}
    if database := urlsplit(installed.environment.get("DATABASE_URL", "")).path[1:]:
        used["PostgreSQL's"] = 0
        for process in psutil.process_iter(["name", "cmdline"]):
            if process.info["name"] == "postgres" and database in " ".join(process.info["cmdline"] or ()):
                with suppress(psutil.Error):
                    used["PostgreSQL's"] += sum(process.cpu_times()[:2])
    return {who: seconds for who, seconds in used.items() if seconds}


def _faults(call: Client, campaign: int, people: list[Annotator]) -> dict[str, str]:
    stored = [json.loads(line) for line in call(f"campaigns/{campaign}/export/?format=jsonl").splitlines()]
    by_person = Counter(row["annotator"] for row in stored if row["status"] == "current")
    by_instance = Counter((row["lexelt"], row["id"]) for row in stored)
    states = call(f"campaigns/{campaign}/")["progress"]["states"]
    complete = sum(count == JUDGES for count in by_instance.values())
    return {
        "Instances that became gold": f"{states['agreed']:,}",
        "Lost": str(sum(max(len(each.seconds) - by_person[each.name], 0) for each in people)),
        "Doubled": str(len(stored) - len({(row["lexelt"], row["id"], row["annotator"]) for row in stored})),
        "Instances over-assigned": str(sum(count > JUDGES for count in by_instance.values())),
        "Instances left unsettled": str(complete - states["agreed"] - states["conflict"]),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Many annotators judging at once.")
    parser.add_argument("--postgresql", default="", metavar="URL", help="a server to make a database on")
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--pause", type=float, default=5, help="the mean seconds that each takes to answer")
    parser.add_argument("--budget", type=int, help="the campaign's instances (default: all 8,611)")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--seconds", type=float, default=120)
    length.add_argument("--training", metavar="PRESET", help="judge for as long as a run takes")
    arguments = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder), arguments.postgresql) as made:
        measured = measure(made, arguments)
    title = f"{arguments.people} annotators, {arguments.pause:g} s an answer"
    if arguments.training:
        title += f", during a `{arguments.training}` run"
    print_table(title, ["PostgreSQL" if arguments.postgresql else "SQLite"], [(k, [v]) for k, v in measured.items()])
