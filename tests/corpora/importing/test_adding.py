"""Adding text and a sense list to a corpus that people have worked on."""

from collections import defaultdict

import pytest
from django.core.exceptions import ValidationError

from adjudication.editing import senses, splits
from corpora.browse import find_instances
from corpora.gold.history import merged_senses
from corpora.models import Corpus, Instance, Sense
from tests.corpora.formats.test_archives import tarred
from tests.raw_text import text_files
from tests.support import corpus_of, instance, lexelt, upload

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
    before = splits.set_aside(user, corpus, 30).instances["bank.n"]
    notes = upload(api, FILES, corpus)["notes"]
    by_document = defaultdict(set)
    for each in Instance.objects.all():
        by_document[each.document].add(each.split)
    assert {frozenset(own) for own in by_document.values()} == {frozenset(["test"]), frozenset(["unlabelled"])}
    added = Instance.objects.filter(split="test").count() - before
    assert added > 0
    assert notes[1].endswith(f"from that document are: {added}.")


def test_a_file_keeps_its_split_in_a_held_out_document_and_is_said_to_be_left_out(api, corpus, user):
    splits.set_aside(user, corpus, 30)
    document = Instance.objects.filter(split="test").first().document
    table = f"lexelt,id,sense,document,context\nbank.n,later,1,{document},a [[bank]]\n"
    assert "held out in it: 1. They are left out of training." in upload(api, {"train.csv": table}, corpus)["notes"][1]
    assert Instance.objects.get(name="later").split == "train"


@pytest.mark.parametrize(("first", "later"), [("", "news/"), ("news/", "")])
def test_a_held_out_document_is_known_with_more_or_fewer_folders(api, user, first, later):
    def files(folder):
        texts = [(folder + name, text.encode()) for name, text in text_files().items()]
        return {"all.tar": tarred(*texts, ("other.txt", b"Nothing here.")), "senses.csv": LIST}

    corpus = Corpus.objects.get(pk=upload(api, files(first), name="Raw", language="en", per_word=30)["corpus"])
    before = splits.set_aside(user, corpus, 30).instances["bank.n"]
    upload(api, files(later), corpus)
    assert {"/" in name for name in Instance.objects.values_list("document", flat=True)} == {True, False}
    assert Instance.objects.filter(split="test").count() > before


def test_a_merged_sense_cannot_be_moved_and_is_merged_no_more_once_brought_back(corpus, user):
    senses.merge(user, sense("1.1"), "2")
    senses.change(user, sense("1.1"), definition="reworded")
    assert merged_senses(Sense.objects.all()) == {sense("1.1").pk: sense("2").pk}
    with pytest.raises(ValidationError, match="Undo the merge first"):
        senses.change(user, sense("1.1"), parent="1")
    senses.change(user, sense("1.1"), retired=False)
    assert merged_senses(Sense.objects.all()) == {}


TABLE = "id,lemma,pos,sentence,sense,split\na,bank,n,a bank,1,train\nb,bank,n,the bank,2,train\n"


@pytest.fixture
def labelled(user):
    return corpus_of(user, train=TABLE, inventory=LIST)


def notes_on_adding(api, corpus, name, text):
    done = upload(api, {name: text}, corpus)
    assert done["job"]["state"] == "finished", done["job"]
    return "\n".join(done["notes"])


def having(corpus, name):
    return [each.name for each in find_instances(Corpus.objects.get(pk=corpus.pk), sense=name)]


@pytest.mark.parametrize(("row", "what"), [("1,train", "senses"), ("2,test", "split")])
def test_a_row_that_differs_from_its_instance_is_named(api, labelled, row, what):
    notes = notes_on_adding(api, labelled, "again.csv", TABLE.replace("2,train", row))
    assert f"1 instance differed from the corpus in the {what}, and the corpus kept its own: line 3 (b)" in notes
    assert "1 instance came before" in notes
    assert (having(labelled, "2"), Instance.objects.get(name="b").split) == (["b"], "train")


def test_a_label_for_an_instance_whose_gold_was_cleared_is_named(api, labelled, user):
    senses.change(user, sense("2"), retired=True)
    assert "gold was cleared here: 1 (b)." in notes_on_adding(api, labelled, "again.csv", TABLE)
    assert having(labelled, "2") == []


def test_gold_on_a_retired_sense_is_named_however_it_came(api, labelled, user):
    retiring = "lemma,pos,sense,retired\nbank,n,2,yes\n"
    assert "a retired sense: bank.n 2 (1)." in notes_on_adding(api, labelled, "senses.csv", retiring)
    more = "id,lemma,pos,sentence,sense\nc,bank,n,one bank,2\n"
    assert "a retired sense: bank.n 2 (2)." in notes_on_adding(api, labelled, "more.csv", more)
    assert "a retired sense: bank.n 2 (1)." in corpus_of(user, "new", train=TABLE, inventory=retiring).notes[-1]


def test_a_list_with_parents_replaces_the_old_ones_and_one_with_none_leaves_them(api, labelled):
    flat = LIST.replace("a branch,1", "a branch,")
    assert "gives its word no parents: bank.n 1.1 (parent)." in notes_on_adding(api, labelled, "senses.csv", flat)
    assert sense("1.1").parent == "1"
    notes = notes_on_adding(api, labelled, "senses.csv", flat.replace("money,", "money,1.1"))
    assert "Replaced from the sense list: bank.n 1.1 (parent)." in notes
    assert (sense("1").parent, sense("1.1").parent) == ("1.1", "")


def test_a_later_list_neither_makes_nor_moves_a_merge(api, user):
    header = "lemma,pos,sense,parent,retired\nbank,n,1,,\n"
    corpus = corpus_of(user, train=TABLE, inventory=f"{header}bank,n,2,,\nbank,n,3,1,merged\n")
    notes = notes_on_adding(api, corpus, "senses.csv", f"{header}bank,n,2,1,merged\nbank,n,3,2,\n")
    assert "not by a list: bank.n 2 (parent, retired, merged)." in notes
    assert "the one that it became: bank.n 3 (parent)." in notes
    assert (sense("2").retired, merged_senses(Sense.objects.all())) == (False, {sense("3").pk: sense("1").pk})


def test_rows_of_a_word_s_only_document_are_not_said_to_be_left_out(api, user):
    header = "lexelt,id,sense,document,context\n"
    corpus = corpus_of(user, test=f"{header}bank.n,first,1,BNC,a [[bank]]\n")
    done = upload(api, {"train.csv": f"{header}bank.n,later,1,BNC,another [[bank]]\n"}, corpus)
    assert done["notes"] == ["Added or updated: 1 instance, 1 gold label."]
