"""A release, whole or in parts, comes back as the corpus that it was made of."""

import csv
import io

import pytest

from adjudication.editing import instances
from adjudication.judging.decisions import decide
from corpora.gold import revisions
from corpora.models import Corpus, Instance, Sense
from corpora.records import stored_words
from tests.adjudication.releases.test_releases import files_of, release
from tests.support import corpus_of, instance, lexelt, train, upload


def imported(api, files, corpus=None):
    done = upload(api, files, corpus, name="Copy")
    assert done["job"]["state"] == "finished", done["job"]
    return Corpus.objects.get(pk=done["corpus"])


def labels(corpus):
    own = (each for word in stored_words(corpus) for each in word.instances if each.split == "test")
    return {each.id: "another word" if each.is_another_word else each.senses for each in own}


def inventory(corpus):
    own = Sense.objects.filter(lexelt__corpus=corpus).exclude(name="U")
    return sorted(own.values_list("lexelt__name", "name", "definition"))


@pytest.fixture
def judged(api, user):
    """The files of a release whose test split was labelled in the app."""
    test = lexelt("w.n", *(instance(name, context=f"<head>w</head> {name}") for name in "abc"))
    corpus = corpus_of(user, test=test, inventory="lemma,sense\nw,x\nw,y\n")
    for name, answer in {"a": "x", "b": "y", "c": "NOT_THIS_WORD"}.items():
        decide(user, Instance.objects.get(name=name), [answer])
    return files_of(release(api, corpus))


def test_a_test_split_without_its_key_is_unlabelled_until_the_key_comes(api, judged):
    copy = imported(api, {"test.xml": judged["test.xml"]})
    assert labels(copy) == {"a": (), "b": (), "c": ()}
    assert labels(imported(api, {"test.key": judged["test.key"]}, copy)) == {"a": ("x",), "b": ("y",), "c": ()}
    assert labels(imported(api, judged, copy))["c"] == "another word"


def test_with_its_key_an_instance_that_has_no_answer_is_another_word(api, judged):
    copy = imported(api, {name: judged[name] for name in ("test.xml", "test.key")})
    assert labels(copy) == {"a": ("x",), "b": ("y",), "c": "another word"}


def test_an_export_whose_senses_were_emptied_is_unlabelled(api):
    table = "lexelt,id,split,senses,label_source,context\nw,a,test,,agreed,a [[w]]\n"
    assert labels(imported(api, {"test.csv": table})) == {"a": ()}


def test_a_key_mends_what_an_import_took_for_another_word_but_not_what_someone_decided(api, judged, user):
    copy = imported(api, {"test.xml": judged["test.xml"]})
    own = Instance.objects.filter(lexelt__corpus=copy)
    keys = list(own.values_list("id", flat=True))
    revisions.add_revision(
        copy.pk, dict.fromkeys(keys, ()), "import", user, label_sources=dict.fromkeys(keys, "agreed")
    )
    decide(user, own.get(name="b"), ["NOT_THIS_WORD"])
    mended = imported(api, {"test.key": judged["test.key"]}, copy)
    assert labels(mended) == {"a": ("x",), "b": "another word", "c": "another word"}


ALIKE = """lexelt,sense,context
Polish.n,language,in [[Polish]]
polish.n,wax,shoe [[polish]]
POLISH.n,,[[POLISH]] sold here
bank,any,a [[bank]]
bank.n,money,the [[bank]]
"""


@pytest.mark.parametrize("names_its_words", [True, False])
def test_words_that_are_spelt_alike_keep_their_own_senses(api, user, names_its_words):
    corpus = corpus_of(user, train=ALIKE)
    files = files_of(release(api, corpus))
    if not names_its_words:
        older = io.StringIO()
        csv.writer(older).writerows(row[:9] for row in csv.reader(files["senses.csv"].splitlines()))
        files["senses.csv"] = older.getvalue()
    assert inventory(imported(api, files)) == inventory(corpus)


def test_a_sense_list_tells_words_apart_by_case_where_it_lists_both(user):
    listed = "lemma,pos,sense,definition\nPolish,n,1,a language\npolish,n,1,a wax\nBANK,n,1,a firm\n"
    table = "lexelt,context\nPolish.n,in Polish\npolish.n,shoe polish\nbank.n,a bank\n"
    assert inventory(corpus_of(user, unlabelled=table, inventory=listed)) == [
        ("Polish.n", "1", "a language"),
        ("bank.n", "1", "a firm"),
        ("polish.n", "1", "a wax"),
    ]


def test_a_word_whose_instances_are_all_excluded_keeps_its_senses(api, client, sample, user):
    instances.set_excluded(
        user, sample, Instance.objects.filter(lexelt__name="bank.n").values_list("id", flat=True), True
    )
    copy = imported(api, {"v1.zip": release(api, sample)})
    assert inventory(copy) == inventory(sample)
    assert files_of(release(api, copy))["senses.csv"].count("bank.n") == copy.lexelts.get(name="bank.n").senses.count()

    run = train(copy, user, members=["cosine"])
    assert run.job.finished
    client.force_login(user)
    for page in (f"/corpora/{copy.pk}/", f"/api/v1/runs/{run.pk}/reports/leaderboard/"):
        assert (api if "api" in page else client).get(page).status_code == 200

    imported(api, {"more.txt": "The bank shut."}, copy)
    assert copy.lexelts.get(name="bank.n").instances.count() == 1
