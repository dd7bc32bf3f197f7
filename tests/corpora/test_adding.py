"""Adding text and a sense list to a corpus that people have worked on."""

from collections import defaultdict

import pytest

from adjudication.lexicon import held_out, senses
from corpora.browse import find_instances
from corpora.history import merged_senses
from corpora.models import Corpus, Instance, Sense
from tests.corpora.formats.test_archives import tarred
from tests.raw_text import text_files
from tests.support import instance, lexelt, upload

LIST = "lemma,pos,sense,definition,parent\nbank,n,1,money,\nbank,n,1.1,a branch,1\nbank,n,2,a slope,\n"
FILES = text_files() | {"senses.csv": LIST}


@pytest.fixture
def corpus(api):
    return Corpus.objects.get(pk=upload(api, FILES, name="Raw", language="en", per_word=30)["corpus"])


def sense(name):
    return Sense.objects.get(name=name)


def test_what_was_edited_in_the_app_stands_and_the_rest_follows_the_list(api, corpus, user):
    senses.change(user, sense("1.1"), definition="an office", parent="2")
    notes = upload(api, FILES | {"senses.csv": LIST.replace("a slope", "a shore")}, corpus, per_word=30)["notes"]
    assert (sense("1.1").definition, sense("1.1").parent, sense("2").definition) == ("an office", "2", "a shore")
    assert notes[:3] == [
        "Added or updated: 1 sense.",
        "Kept as edited in the app, though the sense list differs: bank.n 1.1 (definition, parent).",
        "Replaced from the sense list: bank.n 2 (definition).",
    ]


def test_a_merge_into_a_child_outlasts_the_old_list_and_takes_later_labels(api, corpus, user):
    senses.merge(user, sense("1"), "1.1")
    done = upload(api, FILES | {"train.xml": lexelt("bank.n", instance("later", "1"))}, corpus)
    assert done["job"]["state"] == "finished", done["job"]
    assert (sense("1").retired, sense("1").parent, sense("1.1").parent) == (True, "1.1", "")
    assert [each.name for each in find_instances(Corpus.objects.get(), sense="1.1")] == ["later"]


def test_a_larger_sample_keeps_held_out_documents_whole(api, corpus, user):
    before = held_out.set_aside(user, corpus, 30).instances["bank.n"]
    notes = upload(api, FILES, corpus)["notes"]
    splits = defaultdict(set)
    for each in Instance.objects.all():
        splits[each.document].add(each.split)
    assert {frozenset(own) for own in splits.values()} == {frozenset(["test"]), frozenset(["unlabelled"])}
    added = Instance.objects.filter(split="test").count() - before
    assert added > 0
    assert notes[1].endswith(f"from that document are: {added}.")


def test_a_file_keeps_its_split_in_a_held_out_document_with_a_warning(api, corpus, user):
    held_out.set_aside(user, corpus, 30)
    document = Instance.objects.filter(split="test").first().document
    table = f"lexelt,id,sense,document,context\nbank.n,later,1,{document},a [[bank]]\n"
    assert "held out in it: 1." in upload(api, {"train.csv": table}, corpus)["notes"][1]
    assert Instance.objects.get(name="later").split == "train"


@pytest.mark.parametrize(("first", "later"), [("", "news/"), ("news/", "")])
def test_a_held_out_document_is_known_with_more_or_fewer_folders(api, user, first, later):
    def files(folder):
        texts = [(folder + name, text.encode()) for name, text in text_files().items()]
        return {"all.tar": tarred(*texts, ("other.txt", b"Nothing here.")), "senses.csv": LIST}

    corpus = Corpus.objects.get(pk=upload(api, files(first), name="Raw", language="en", per_word=30)["corpus"])
    before = held_out.set_aside(user, corpus, 30).instances["bank.n"]
    upload(api, files(later), corpus)
    assert {"/" in name for name in Instance.objects.values_list("document", flat=True)} == {True, False}
    assert Instance.objects.filter(split="test").count() > before


@pytest.mark.parametrize("change", [{"retired": False}, {"parent": "1"}])
def test_a_sense_that_is_brought_back_or_moved_is_merged_no_more(corpus, user, change):
    senses.merge(user, sense("1.1"), "2")
    senses.change(user, sense("1.1"), definition="reworded")
    assert merged_senses(Sense.objects.all()) == {sense("1.1").pk: sense("2").pk}
    senses.change(user, sense("1.1"), **change)
    assert merged_senses(Sense.objects.all()) == {}
