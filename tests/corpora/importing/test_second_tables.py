"""A table that is added to a corpus doubles no row, and is read as the last one was."""

import pytest

from corpora.models import Corpus, Instance
from corpora.records import stored_words
from tests.support import corpus_of, streamed, upload

WITH_IDS = "id,lemma,pos,sentence,sense\na,bank,n,We sat on the bank all day.,river\nb,bank,n,The bank lent us more.,\n"
WITHOUT = "lemma,pos,sentence,sense\nbank,n,We sat on the  bank all day.,river\nbank,n,The bank lent us more.,money\n"
NEW_ROW = "bank,n,A third bank has opened here.,money\n"


def add(api, corpus, files, **choices):
    done = upload(api, files, corpus, **choices)
    assert done["job"]["state"] == "finished", done["job"]
    return "\n".join(done["notes"])


def rows():
    return [(each.split, *each.senses) for word in stored_words(Corpus.objects.get()) for each in word.instances]


@pytest.mark.parametrize("later", [WITHOUT + NEW_ROW, (WITHOUT + NEW_ROW).replace("pos,", "").replace(",n,", ",")])
def test_rows_with_no_id_are_known_by_word_sentence_and_target(api, user, later):
    assert "2 instances came before" in add(api, corpus_of(user, train=WITH_IDS), {"later.csv": later})
    assert rows() == [("train", "river"), ("train", "money"), ("train", "money")]


def test_two_tables_of_one_import_are_joined_alike(user):
    corpus_of(user, train=[WITH_IDS, WITHOUT])
    assert rows() == [("train", "river"), ("train", "money")]


def test_rows_that_were_stored_with_no_id_are_known_when_they_come_with_one_and_a_key(api, user):
    corpus = corpus_of(user, test="lemma,pos,sentence\nbank,n,The bank lent us more.\n")
    add(api, corpus, {"test.csv": WITH_IDS, "key.csv": "id,sense\nb,money\n"})
    assert rows() == [("test", "money"), ("test", "river")]


def test_text_adds_no_sentence_that_a_table_gave(api, user):
    add(api, corpus_of(user, train=WITH_IDS), {"text.txt": "The bank lent us more."})
    assert len(rows()) == 2


def test_another_target_in_the_sentence_and_a_test_twin_are_other_instances(api, user):
    corpus = corpus_of(user, train="id,lemma,sentence,sense\na,bank,a [[bank]] by the bank,money\n")
    add(api, corpus, {"more.csv": "lemma,sentence,sense\nbank,a bank by the [[bank]],river\n"})
    add(api, corpus, {"test.csv": "lemma,sentence\nbank,a [[bank]] by the bank\n"})
    assert rows() == [("train", "money"), ("train", "river"), ("test",)]


GERMAN = {"lexelt": "Wort", "context": "Satz", "senses": "Lesart"}


def sheet(sentence):
    return f"Wort;Satz;Lesart\nBank;{sentence};Geld\n"


def test_the_columns_are_remembered_until_others_are_chosen(api):
    corpus = Corpus.objects.get(
        pk=upload(api, {"a.csv": sheet("Die Bank")}, name="de", columns={"a.csv": GERMAN})["corpus"]
    )
    add(api, corpus, {"usual.csv": "lemma,text,sense\nBank,Jene Bank,Sitz\n", "senses.csv": "lemma,sense\nBank,Sitz\n"})
    add(api, corpus, {"b.csv": sheet("Eine Bank")})
    other = "Wort;Satz;Lesart;Endgültig\nBank;Keine Bank;Geld;Sitz\n"
    add(api, corpus, {"c.csv": other}, columns={"c.csv": {"senses": "Endgültig"}})
    add(api, corpus, {"d.csv": other.replace("Keine", "Meine")})
    assert [sense for _, sense in rows()] == ["Geld", "Sitz", "Geld", "Sitz", "Sitz"]


@pytest.mark.parametrize("flag", ["--train", "--files"])
def test_the_command_line_remembers_them_too(installed, flag):
    for name in ("Die", "Eine"):
        (installed.folder / f"{name}.csv").write_text(sheet(f"{name} Bank"))
    columns = [f"{field}={name}" for field, name in GERMAN.items()]
    installed.run("import_corpus", "de", flag, installed.folder / "Die.csv", "--columns", *columns)
    installed.run("import_corpus", "de", "--add", flag, installed.folder / "Eine.csv")
    assert installed.run("export_corpus", "de", "--format", "key").stdout.count(" Geld\n") == 2


@pytest.fixture
def filled_in(api, user):
    corpus = corpus_of(user, unlabelled="id,lemma,sentence\na,bank,one bank\nb,bank,another bank\n")
    exported = streamed(api.get(f"/api/v1/corpora/{corpus.pk}/export/", {"format": "csv"}))
    return corpus, {"unlabelled.csv": exported.replace("a,unlabelled,,", "a,unlabelled,money,")}


def test_a_filled_in_export_is_proposed_as_training_data_and_gives_gold(api, filled_in):
    notes = add(api, *filled_in)
    assert "1 gold label" in notes
    assert "unused" not in notes
    assert rows() == [("unlabelled", "money"), ("unlabelled",)]


def test_read_as_unlabelled_it_gives_none(api, filled_in):
    assert "answers of 1 instance are unused" in add(api, *filled_in, roles={"unlabelled.csv": "unlabelled"})
    assert rows() == [("unlabelled",), ("unlabelled",)]


def test_labels_are_read_as_the_listed_senses_that_they_spell_another_way(api, user):
    corpus = corpus_of(user, train=WITH_IDS, inventory="lemma,sense\nbank,river\nbank,1\n")
    labels = ["River", "1.0", '"river,1"', "river_1"]
    table = "lemma,pos,sentence,sense\n" + "".join(f"bank,n,bank {at},{label}\n" for at, label in enumerate(labels))
    notes = add(api, corpus, {"more.csv": table})
    assert rows()[2:] == [("train", "river"), ("train", "1"), ("train", "river", "1"), ("train", "river_1")]
    assert "kept as senses of their own: 1 in all: river_1 (bank.n)" in notes
    assert Instance.objects.count() == 6
