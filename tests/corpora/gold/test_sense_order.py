"""The inventory's order is stored, whatever the labels are."""

import csv
import io
from importlib import import_module

import pytest
from django.apps import apps

from adjudication.editing import senses
from corpora.gold.history import as_of
from corpora.models import Corpus, Sense
from tests.adjudication.releases.test_releases import files_of, release
from tests.support import corpus_of, instance, lexelt, upload


def sense_list(*names):
    return "lemma,pos,sense,definition\n" + "".join(f"bank,n,{name},meaning {name}\n" for name in names)


def ranks(corpus):
    return dict(Sense.objects.filter(lexelt__corpus=corpus).values_list("name", "rank"))


def labelled(*labels):
    return lexelt("bank.n", *(instance(f"i{at}", s, context=f"<head>bank</head> {at}") for at, s in enumerate(labels)))


@pytest.fixture
def corpus(user):
    return corpus_of(user, train=labelled("2", "2", "1", "stray"), inventory=sense_list("10", "1", "2"))


AS_LISTED = {"10": 1, "1": 2, "2": 3, "stray": None}
BY_ID = {"1": 1, "2": 2, "10": 3, "stray": None}


def test_ranks_follow_the_list_and_not_the_counts(corpus):
    assert ranks(corpus) == AS_LISTED


def test_a_short_list_extends_the_order_and_senses_made_in_the_app_stay_last(api, corpus, user):
    senses.add(user, corpus.lexelts.get(), "made")
    assert ranks(corpus)["made"] == 4
    upload(api, {"senses.csv": sense_list("stray", "2")}, corpus)
    assert ranks(corpus) == {"10": 1, "1": 2, "2": 3, "stray": 4, "made": 5}
    assert {s.name: s.rank for s in as_of(Sense.objects.all(), corpus.pk, 1)} == AS_LISTED | {"made": None}


def test_a_release_keeps_the_ranks_and_lists_no_sense_that_only_labels_gave(api, corpus):
    copy = upload(api, {"v1.zip": release(api, corpus)}, name="Copy")["corpus"]
    assert ranks(copy) == AS_LISTED
    assert Sense.objects.get(lexelt__corpus=copy, name="stray").origin == Sense.Origin.GOLD


def test_a_release_with_no_ranks_is_ranked_by_id_and_changes_no_known_order(api, corpus):
    files, older = files_of(release(api, corpus)), io.StringIO()
    csv.writer(older).writerows(row[:-1] for row in csv.reader(files["senses.csv"].splitlines()))
    files["senses.csv"] = older.getvalue()
    assert ranks(upload(api, files, name="Copy")["corpus"]) == BY_ID
    upload(api, files, corpus)
    assert ranks(corpus) == AS_LISTED


def test_stored_senses_are_ranked_without_labels_until_their_list_is_added_again(api, corpus, user):
    unlabelled = corpus_of(user, "other", test=labelled("2", "2", "stray"), inventory=sense_list("10", "1", "2"))
    Sense.objects.update(rank=None)
    import_module("corpora.migrations.0002_sense_rank").rank_senses(apps, None)
    assert (ranks(corpus), ranks(unlabelled)) == (BY_ID, AS_LISTED)
    upload(api, {"senses.csv": sense_list("10", "1", "2")}, Corpus.objects.get(pk=corpus.pk))
    assert ranks(corpus) == AS_LISTED
