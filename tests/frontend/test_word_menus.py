import re

from tests.support import corpus_of, train


def test_menus_list_words_alphabetically(client, user):
    rows = [f"{word}.n,s{n % 2},cue{n} [[{word}]]\n" for word in ("Zoo", "fig", "école", "art") for n in range(4)]
    corpus = corpus_of(user, train="lexelt,sense,context\n" + "".join(rows))
    run = train(corpus, user, members=["cosine"])
    client.force_login(user)
    own = [f"/corpora/{corpus.pk}/{page}/" for page in ("instances", "senses", "campaigns/new")]
    for path in (*own, f"/runs/{run.pk}/", f"/runs/{run.pk}/predict/"):
        assert re.findall(r'value="(\w+)\.n"', client.get(path).text) == ["art", "école", "fig", "Zoo"], path
