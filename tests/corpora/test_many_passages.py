from corpora.exports import export_corpus
from tests.support import corpus_of, load_word, train


def test_a_word_with_more_passages_than_sqlite_takes_in_one_condition_exports_and_trains(user):
    rows = "".join(f"bank.n,Sentence {n} has a [[bank]] {n % 7}.,{'ab'[n % 2]}\n" for n in range(1100))
    corpus = corpus_of(user, train=f"lexelt,context,sense\n{rows}")
    assert corpus.passages.count() == 1100
    assert "Sentence 1099 has" in list(export_corpus(corpus, "jsonl", None, corpus.revision))[-1]
    run = train(corpus, user, members=["cosine"], combiners=["vote"])
    assert run.job.finished
    assert load_word(run, corpus.lexelts.get().pk)[0].contexts[-1].text.startswith("Sentence 1099 has")
