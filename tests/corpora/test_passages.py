import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test.utils import CaptureQueriesContext

from benchmarks.stored_text import CORPUS, times_stored
from corpora.browse import find_instances
from corpora.deletion import delete_corpus
from corpora.exports import export_corpus
from corpora.importing.store import store_corpus
from corpora.models import Instance, Passage
from ensemble.runs.words import load_words
from tests.support import all_words, corpus_of, do_jobs, record, train, upload

SENTENCES = [f"On day{number} the [bank] by the [river] did [flood] again ." for number in range(12)]


def contexts(corpus):
    found = Instance.objects.filter(lexelt__corpus=corpus).prefetch_related("passage")
    return {each.name: each.context for each in found}


def as_read(read):
    return {each.id: each.context for word in read.lexelts for each in word.instances}


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the public SENSEVAL data")
def test_senseval2_all_words_is_stored_about_once(user):
    read = record(test=CORPUS.read_bytes())
    assert contexts(store_corpus("all-words", read, user)) == as_read(read)
    passages, sort_keys = times_stored(CORPUS).values()
    assert 0.95 < passages < 1.1
    assert sort_keys < 4


def test_a_search_reads_each_instance_s_own_context(user):
    corpus = corpus_of(user, **all_words(SENTENCES))
    assert corpus.passages.count() == 1
    found = [each.name for each in find_instances(corpus, word="bank.n", search="DAY5 the")]
    assert found == [f"d000.s{number:03}.t003" for number in (4, 5, 6)]
    assert find_instances(corpus, search="day5 the").count() == 9
    delete_corpus(corpus)
    do_jobs()
    assert not Passage.objects.exists()


def test_more_targets_in_stored_text_add_no_text(api, user):
    corpus = corpus_of(user, **all_words(SENTENCES))
    more = all_words([sentence.replace("again", "[again]") for sentence in SENTENCES])["train"]
    upload(api, {"train.xml": more}, corpus)
    assert contexts(corpus) == as_read(record(train=more))
    assert corpus.passages.count() == 1


def test_no_reader_fetches_a_passage_for_each_target(api, client, user):
    corpus = corpus_of(user, **all_words(SENTENCES))
    run = train(corpus, user, members=["cosine", "decision_list", "naive_bayes"])
    client.force_login(user)
    readers = [
        lambda: list(export_corpus(corpus, "jsonl", None, corpus.revision)),
        lambda: load_words(run, list(corpus.lexelts.values_list("id", flat=True))),
        lambda: api.get(f"/api/v1/corpora/{corpus.pk}/instances/"),
        lambda: api.get(f"/api/v1/runs/{run.pk}/disagreements/?split=train&min_dissenters=0"),
        lambda: client.get(f"/corpora/{corpus.pk}/instances/"),
    ]
    for number, read in enumerate(readers):
        with CaptureQueriesContext(connection) as queries:
            read()
        assert sum("corpora_passage" in query["sql"] for query in queries) == 1, number


@pytest.mark.django_db(transaction=True)
def test_a_database_from_before_passages_comes_to_share_them():
    read, before = record(train=all_words(SENTENCES)["train"]), ("corpora", "0003_table_columns")
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    MigrationExecutor(connection).migrate([before])
    try:
        old = MigrationExecutor(connection).loader.project_state(before).apps.get_model
        corpus = old("corpora", "Corpus").objects.create(name="old")
        for word in read.lexelts:
            lexelt = corpus.lexelts.create(name=word.name)
            for each in word.instances:
                lexelt.instances.create(name=each.id, document="d", text=each.context.text, spans=each.context.spans)
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert contexts(corpus.pk) == as_read(read)
    assert list(Passage.objects.values_list("shared", flat=True)) == [True]
