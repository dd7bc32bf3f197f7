"""Twenty annotators judging while a run is trained and stored on the same machine.

python -m benchmarks.annotators [--postgresql URL] [--preset NAME] [--pause SECONDS]

Each does what the browser does: one request saves a judgement and brings the next instance. One in twenty is sent
twice, as after a lost reply. Afterwards the export must hold exactly what was acknowledged.
"""

import argparse
import json
import random
import tempfile
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from benchmarks.deployment import Deployment, deployment
from benchmarks.measure import import_flags, print_machine, print_table

PEOPLE = 20
JUDGES = 2
_SIGN_IN = f"""
from django.test import Client
from accounts.models import User
from corpora.models import Corpus
for number in range({PEOPLE}):
    client, user = Client(), User.objects.create_user(f"annotator{{number}}")
    Corpus.objects.get().memberships.create(user=user, role="annotator")
    client.force_login(user)
    print(user.username, client.cookies["sessionid"].value)
"""


@dataclass
class Annotator:
    name: str
    session: str
    seconds: list[float] = field(default_factory=list, kw_only=True)
    """For each acknowledged judgement."""

    def work(self, url: str, pause: float, done: threading.Event) -> None:
        address, chance, csrf = urlsplit(url), random.Random(self.name), uuid.uuid4().hex
        connection = HTTPConnection(address.netloc, timeout=120)
        headers = {"Cookie": f"sessionid={self.session}; csrftoken={csrf}", "X-CSRFToken": csrf}
        hand: list[int] = []
        words: list[str] = []

        def send(**act: Any) -> None:
            connection.request("POST", address.path, json.dumps(act | {"held": hand, "words": words}), headers)
            reply = json.load(connection.getresponse())
            if reply.get("error") or reply.get("notice"):
                raise RuntimeError(reply)
            hand.extend(card["key"] for card in reply["cards"])
            words.extend(reply["words"])

        send()
        while hand and not done.wait(pause * chance.expovariate(1)):
            senses = ["U" if chance.random() < 0.9 else "P"]
            act = {"action": "answer", "card": hand.pop(0), "senses": senses, "token": uuid.uuid4().hex}
            started = time.perf_counter()
            send(**act)
            self.seconds.append(time.perf_counter() - started)
            if chance.random() < 0.05:
                send(**act)


def measure(installed: Deployment, preset: str, pause: float) -> dict[str, str]:
    installed.run("import_corpus", "se2", *import_flags("senseval2-english"))
    people = [Annotator(*line.split()) for line in installed.run("shell", "-v0", "-c", _SIGN_IN).stdout.splitlines()]
    installed.serve()
    call, done = installed.client(), threading.Event()
    corpus = call("corpora/")["results"][0]["id"]
    campaign = call("campaigns/", {"corpus": corpus, "judges": JUDGES})["id"]
    with ThreadPoolExecutor(PEOPLE) as pool:
        screens = [pool.submit(each.work, f"{installed.url}/assignments/{campaign}/", pause, done) for each in people]
        try:
            started, run = time.perf_counter(), call("runs/", {"corpus": corpus, "preset": preset})
            while run["state"] in ("queued", "running"):
                time.sleep(2)
                run = call(f"runs/{run['id']}/")
            seconds = time.perf_counter() - started
        finally:
            done.set()
    for screen in screens:
        screen.result()
    if run["state"] != "finished":
        raise RuntimeError(f"The run is {run['state']}.")
    times = 1000 * np.concatenate([each.seconds for each in people])
    stored = [json.loads(line) for line in call(f"campaigns/{campaign}/export/?format=jsonl").splitlines()]
    by_person = Counter(row["annotator"] for row in stored if row["status"] == "current")
    by_instance = Counter((row["lexelt"], row["id"]) for row in stored)
    return {
        "Seconds that the run took": f"{seconds:.0f}",
        "Judgements acknowledged": f"{len(times):,}",
        **{f"{share}th percentile, ms": f"{np.percentile(times, share):.0f}" for share in (50, 95, 99)},
        "Slowest, ms": f"{times.max():,.0f}",
        "Lost": str(sum(max(len(each.seconds) - by_person[each.name], 0) for each in people)),
        "Doubled": str(len(stored) - len({(row["lexelt"], row["id"], row["annotator"]) for row in stored})),
        "Instances over-assigned": str(sum(count > JUDGES for count in by_instance.values())),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Twenty annotators judging during a training run.")
    parser.add_argument("--postgresql", default="", metavar="URL", help="a server to make a database on")
    parser.add_argument("--preset", default="standard")
    parser.add_argument("--pause", type=float, default=3, help="the mean seconds that each takes to answer")
    given = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder), given.postgresql) as made:
        figures = measure(made, given.preset, given.pause)
    title = f"{PEOPLE} annotators, {given.pause:g} s an answer, during a `{given.preset}` run"
    print_table(title, ["PostgreSQL" if given.postgresql else "SQLite"], [(k, [v]) for k, v in figures.items()])
