"""A run tags any word of its corpus's wordnet."""

import io
import json

import pytest
from django.core.management import call_command

from corpora.models import Corpus
from tests.small_wordnet import BANKS, write_wordnet
from tests.support import api_as, member, train

pytestmark = pytest.mark.django_db(transaction=True)

TEXT = "The mice were in a damp bank."
MICE = {"mouse%1:05:00::", "mouse%1:06:00::"}
SAMPLE = f"""lexelt,context,sense
bank.n,We sat on the [[bank]] below the slope.,{BANKS[0]}
bank.n,The [[bank]] lent money for the slope.,{BANKS[1]}
"""
ALL_WORDS = f"""{SAMPLE}slope.n,We sat on the bank below the [[slope]].,slope%1:17:00::
slope.n,The bank lent money for the [[slope]].,slope%1:17:00::
"""


@pytest.fixture
def trained(tmp_path):
    def trained(table):
        (tmp_path / "train.csv").write_text(table)
        files = ("--train", tmp_path / "train.csv", "--inventory", write_wordnet(tmp_path / "dict"))
        call_command("import_corpus", "mine", "--language", "en", *files)
        corpus = Corpus.objects.get()
        viewer = member(corpus, "viewer")
        return train(corpus, viewer, members=["naive_bayes"], combiners=["vote"]), viewer

    return trained


def tags(run, user, text, **more):
    response = api_as(user).post(f"/api/v1/runs/{run.pk}/predict/", {"text": text, **more}, format="json")
    assert response.status_code == 200, response.text
    return {tag["lexelt"]: tag for tag in response.json()["tags"]}


def test_an_all_words_run_gives_every_content_word_a_sense(trained, client, tmp_path):
    run, viewer = trained(ALL_WORDS)
    found = tags(run, viewer, TEXT)
    assert [(name, tag["form"]) for name, tag in found.items()] == [
        ("mouse.n", "mice"),
        ("damp.a", "damp"),
        ("bank.n", "bank"),
    ]
    assert found["mouse.n"]["sense"] in MICE
    assert found["mouse.n"]["confidence"] == max(found["mouse.n"]["distribution"].values())
    assert found["damp.a"]["definition"] == "a little wet"
    assert list(tags(run, viewer, TEXT, all_words=False)) == ["bank.n"]
    assert run.corpus.lexelts.count() == 2

    client.force_login(viewer)
    assert 'name="all_words" checked' in client.get(f"/runs/{run.pk}/predict/").text
    assert "a little wet" in client.post(f"/runs/{run.pk}/predict/", {"text": TEXT, "all_words": "on"}).text
    assert "a little wet" not in client.post(f"/runs/{run.pk}/predict/", {"text": TEXT}).text

    (tmp_path / "text.txt").write_text(TEXT)
    call_command("predict", "mine", "--run", run.pk, tmp_path / "text.txt", stdout=(printed := io.StringIO()))
    assert [json.loads(line)["lexelt"] for line in printed.getvalue().splitlines()] == list(found)


def test_a_lexical_sample_keeps_to_its_own_words_unless_asked(trained):
    run, viewer = trained(SAMPLE)
    assert list(tags(run, viewer, TEXT)) == ["bank.n"]
    assert list(tags(run, viewer, TEXT, all_words=True)) == ["mouse.n", "damp.a", "bank.n"]
    assert list(tags(run, viewer, TEXT, word="mouse.n")) == ["mouse.n"]
    assert tags(run, viewer, "Two [[mice]] ran.")["mouse.n"]["sense"] in MICE


def test_all_words_need_a_wordnet(api, run):
    response = api.post(f"/api/v1/runs/{run.pk}/predict/", {"text": TEXT, "all_words": True}, format="json")
    assert response.status_code == 400
    assert "came with no wordnet" in response.text
