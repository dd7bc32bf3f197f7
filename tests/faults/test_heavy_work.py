"""Deletions and imports, with real processes: others go on working, and a killed worker leaves nothing half done."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.deployment import Client, kill_with_children, wait_for
from tests.faults.test_faults import FILES
from tests.faults.test_sharing import await_an_empty_queue

HIDDEN = "print(Corpus.everything.exclude(state='live').count())"
ANNOTATORS = """
import json
from accounts.tokens import create_token
people = [User.objects.create_superuser(f"judge{number}") for number in range(6)]
print(json.dumps([create_token(person, "test")[1] for person in people]))
"""


def count_hidden(lab):
    return int(lab.installed.run("shell", "-v0", "-c", HIDDEN).stdout)


def test_a_deletion_lets_others_judge_and_outlives_its_worker(lab):
    corpus = lab.call("corpora/sample/", {})
    lab.predictions(lab.launch(corpus["id"]))
    folder = lab.data / "files" / "corpora" / str(corpus["id"])
    with lab.gate.closed("Removing rows"):
        assert lab.call.request("DELETE", f"corpora/{corpus['id']}/").status_code == 204
        lab.gate.held()
        lab.annotator.await_another()
        assert corpus["name"] not in [each["name"] for each in lab.call("corpora/")["results"]]
        kill_with_children(lab.worker)
    assert (count_hidden(lab), folder.exists()) == (1, True)
    lab.start_worker()
    await_an_empty_queue(lab)
    assert (count_hidden(lab), folder.exists()) == (0, False)


def test_an_import_lets_others_judge_and_its_killed_worker_leaves_nothing(lab):
    before = lab.call("corpora/")["count"]
    upload = f"uploads/{lab.call('uploads/', files=FILES)['id']}/"
    with lab.gate.closed("Storing rows"):  # its instances and labels are written by then
        lab.call(f"{upload}confirm/", {"name": "Killed"})
        lab.gate.held()
        lab.annotator.await_another()
        assert lab.call("corpora/")["count"] == before
        kill_with_children(lab.worker)
    assert count_hidden(lab) == 1
    lab.start_worker()
    assert lab.ended(upload)["state"] == "finished"
    wait_for(lambda: count_hidden(lab) == 0, "the first attempt to be cleared away")
    assert lab.predictions(lab.launch(lab.call(upload)["corpus"])) == lab.undisturbed


def judge_until_refused(call, campaign, has_judged):
    try:
        while True:
            for held in call(f"assignments/{campaign}/next/", {"count": 2})["items"]:
                call("judgements/", {"item": held["item"], "senses": ["U"]})
                has_judged.set()
    except OSError as refusal:
        return str(refusal)


@pytest.mark.once
def test_a_corpus_is_deleted_on_postgresql_while_people_judge_in_it(team):
    tokens = json.loads(team.installed.run("shell", "-v0", "-c", ANNOTATORS).stdout)
    for _ in range(5):
        corpus = team.call("corpora/sample/", {})["id"]
        campaign = team.call("campaigns/", {"corpus": corpus, "order": "random", "judges": 2})["id"]
        people = {Client(team.installed, token): threading.Event() for token in tokens}
        with ThreadPoolExecutor(len(people)) as pool:
            refusals = [pool.submit(judge_until_refused, call, campaign, begun) for call, begun in people.items()]
            try:
                assert all(begun.wait(60) for begun in people.values())
            finally:
                team.call(f"corpora/{corpus}/", method="DELETE")
        for refusal in refusals:
            assert "404" in refusal.result()
            assert "been deleted" in refusal.result()
    await_an_empty_queue(team)
    assert count_hidden(team) == 0
    assert "deadlock" not in team.installed.log.read_text()
