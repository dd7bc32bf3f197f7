"""Data sets that reuse each other's ids keep their own labels, documents and answers."""

import pytest

from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import read_file
from corpora.importing.matching.assemble import assemble
from corpora.models import Corpus, Instance
from corpora.records import stored_words
from tests.support import corpus_of, instance, lexelt, source, streamed, upload


def all_words(opening, *lemmas):
    targets = "".join(
        f'<instance id="d000.s000.t00{at}" lemma="{lemma}" pos="NOUN">{lemma}</instance>'
        for at, lemma in enumerate(lemmas)
    )
    return f'<corpus lang="en"><text id="d000"><sentence><wf>{opening}</wf>{targets}</sentence></text></corpus>'


def key(*senses):
    return "".join(f"d000.s000.t00{at} {sense}\n" for at, sense in enumerate(senses))


FIRST = {"first.data.xml": all_words("One", "bank", "art"), "first.gold.key.txt": key("bank%1", "art%1")}
SECOND = {"second.data.xml": all_words("Two", "bank", "bar"), "second.gold.key.txt": key("bank%2", "bar%2")}
GOLD = {("first.d000", "bank%1"), ("first.d000", "art%1"), ("second.d000", "bank%2"), ("second.d000", "bar%2")}


def imported(api, files, corpus=None, **choices):
    done = upload(api, files, corpus, name="Sets", **choices)
    assert done["job"]["state"] == "finished", done["job"]
    return Corpus.objects.get(pk=done["corpus"])


def gold(corpus):
    return {(each.document, *each.senses) for word in stored_words(corpus) for each in word.instances}


def test_two_sets_keep_every_label_and_export_one_key(api):
    corpus = imported(api, FIRST | SECOND)
    assert gold(corpus) == GOLD
    exported = streamed(api.get(f"/api/v1/corpora/{corpus.pk}/export/", {"format": "key"}))
    assert {"first.d000.s000.t000 bank%1", "second.d000.s000.t000 bank%2"} < set(exported.splitlines())


def test_sets_and_keys_may_come_one_by_one_and_again(api):
    corpus = None
    for name, text in [*FIRST.items(), *SECOND.items(), ("renamed.xml", SECOND["second.data.xml"])]:
        corpus = imported(api, {name: text}, corpus)
    assert (gold(corpus), Instance.objects.count()) == (GOLD, 4)
    assert Instance.objects.filter(name__startswith="d000").count() == 2


def test_sets_in_different_splits_keep_their_ids_and_share_no_document(api):
    corpus = imported(
        api,
        FIRST | {"a.key": SECOND["second.gold.key.txt"], "second.xml": SECOND["second.data.xml"]},
        roles={"first.data.xml": "train"},
    )
    assert gold(corpus) == GOLD
    assert Instance.objects.filter(name__startswith="d000").count() == 4
    Instance.objects.filter(lexelt__name="bank.n").delete()  # a key has no words, so any shared id is too many
    assert api.get(f"/api/v1/corpora/{corpus.pk}/export/", {"format": "key"}).status_code == 400


def test_a_key_mends_a_corpus_whose_sets_share_their_ids(api, user):
    words = [lexelt(f"{word}.n", instance("d000.s000.t000")) for word in ("art", "bar")]
    corpus = imported(api, {"a.key": key("art%1"), "b.key": key("bar%2")}, corpus_of(user, test="".join(words)))
    assert {word.name: word.instances[0].senses for word in stored_words(corpus)} == {
        "art.n": ("art%1",),
        "bar.n": ("bar%2",),
    }


def test_another_set_s_key_is_refused(api):
    files = {"first.xml": FIRST["first.data.xml"], "other.key": key("cat%1", "dog%1")}
    assert "no line matches" in upload(api, files, name="Sets")["job"]["error"]


def test_a_system_s_answers_go_to_their_set(api):
    corpus = imported(api, FIRST | SECOND)
    done = upload(api, {"system.txt": SECOND["second.gold.key.txt"]}, corpus)
    assert done["notes"] == ["system.txt: no answer for 2 test instances, such as first.d000.s000.t000"]


@pytest.mark.parametrize("name", ["plant_key.csv", "key.csv"])
def test_a_table_s_key_goes_with_the_file_that_it_is_named_after(name):
    files = [
        read_file(source(f"id,lemma,text\n1,{word},a {word}\n", f"{word}.csv"), "test") for word in ("bank", "plant")
    ]
    files.append(read_file(source("id,sense\n1,factory\n", name), "key"))
    if name == "key.csv":
        with pytest.raises(InputError, match="name the key after its own"):
            assemble(files, "en")
    else:
        assert [word.instances[0].senses for word in assemble(files, "en").lexelts] == [(), ("factory",)]
