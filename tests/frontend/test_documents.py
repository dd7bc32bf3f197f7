import re

import pytest

from adjudication.campaigns import managing
from adjudication.models import Decision
from corpora.gold.revisions import gold_of
from corpora.models import Corpus, Instance
from tests.support import corpus_of, member, upload

TEXT = "The river bank <b>held</b> a seal . Nobody saw the otter ."
# The key, and then what three systems answer.
TARGETS = {"river bank": "aaaa", "bank": "abcd", "seal": "abba", "otter": "aaaa"}


@pytest.fixture
def corpus(api, user):
    rows = (
        f"{word.replace(' ', '_')},{word.replace(' ', '_')},{TEXT.replace(word, f'[[{word}]]')},{senses[0]},tale,news\n"
        for word, senses in TARGETS.items()
    )
    made = corpus_of(user, test="lexelt,id,context,sense,document,genre\n" + "".join(rows))
    names = {word.replace(" ", "_"): senses for word, senses in TARGETS.items()}
    upload(api, {f"system{n}": "".join(f"{w} {w} {s[n]}\n" for w, s in names.items()) for n in (1, 2, 3)}, made)
    return made


def key(name):
    return Instance.objects.get(name=name).pk


def marks(client):
    page = client.get(f"/instances/{key('seal')}/document/").text
    return {word: classes for classes, word in re.findall(r'class="target ([^"]*)"[^>]*>([^<]*)<', page)}


def act(client, name, **sent):
    return client.post(f"/instances/{key('seal')}/document/", {"card": key(name), **sent}, "application/json")


def test_targets_are_shaded_by_consensus_and_open_to_their_votes(client, user, corpus):
    client.force_login(user)
    assert marks(client) == {"river bank": "sure", "bank": "torn disputed", "seal": "unsure disputed", "otter": "sure"}
    assert "&lt;b&gt;held" in client.get(f"/instances/{key('seal')}/document/").text
    panel = client.get(f"/instances/{key('seal')}/votes/").text
    assert "67% sure, with 2 of 3 votes" in panel
    assert "system1, system2" in panel

    listed = client.get(f"/corpora/{corpus.pk}/documents/?field=genre=news&sort=doubt").text
    assert re.findall(r'<td class="number">(\d+)', listed) == ["4", "2"]
    assert "Nothing matches" in client.get(f"/corpora/{corpus.pk}/documents/?split=train").text

    Corpus.objects.update(hide_test_scores=True)
    assert marks(client)["seal"] == "unsure"


def test_a_decision_there_follows_the_rules_of_any_other(client, user, corpus):
    client.force_login(member(corpus, "viewer"))
    assert act(client, "seal", action="answer", senses=["b"], seen=1).status_code == 403
    assert "disabled" in client.get(f"/instances/{key('seal')}/votes/").text

    client.force_login(member(corpus, "adjudicator"))
    reply = act(client, "seal", action="answer", senses=["b"], seen=1).json()
    assert (reply["classes"], marks(client)["seal"]) == ("target settled", "settled")
    assert act(client, "seal", action="answer", senses=["b"], seen=1).json() == reply
    assert Decision.objects.get().run == corpus.runs.get()
    assert "is not a sense" in act(client, "otter", action="answer", senses=["b"], seen=1).json()["error"]
    author = Decision.objects.get().revision.author

    client.force_login(user)
    assert "has just made" in act(client, "seal", action="answer", senses=["a"], seen=1).json()["error"]
    assert act(client, "seal", action="undo", receipt=reply["receipt"]).json()["classes"] == "target settled"
    client.force_login(author)
    assert act(client, "seal", action="undo", receipt=reply["receipt"]).json()["classes"] == "target unsure disputed"
    assert [sense.name for sense in gold_of(Instance.objects.filter(name="seal"), 3)[key("seal")]] == ["a"]
    assert client.post(f"/instances/{key('seal')}/document/", "{", "application/json").status_code == 400


def test_a_target_that_is_judged_blind_shows_no_system_s_answer(api, client, user, corpus):
    upload(api, {"senses.csv": "lexelt,sense,definition\nseal,a,an animal\n"}, corpus)
    managing.start(corpus, user, name="Blind", split="test", order="random", words=["seal"])
    client.force_login(user)
    assert marks(client)["seal"] == "blind"
    panel = client.get(f"/instances/{key('seal')}/votes/").text
    assert "judged blind" in panel
    assert not re.search(r'system\d|data-sense="b"|\d%', panel)
    assert re.findall(r'<td class="number">(\d+)', client.get(f"/corpora/{corpus.pk}/documents/").text) == ["4", "1"]
    act(client, "seal", action="answer", senses=["a"], seen=Corpus.objects.get().revision)
    assert Decision.objects.get().run is None
