import re

import pytest

from tests.support import corpus_of, train, upload


def test_menus_list_words_alphabetically(client, user):
    rows = [f"{word}.n,s{n % 2},cue{n} [[{word}]]\n" for word in ("Zoo", "fig", "école", "art") for n in range(4)]
    corpus = corpus_of(user, train="lexelt,sense,context\n" + "".join(rows))
    run = train(corpus, user, members=["cosine"])
    client.force_login(user)
    own = [f"/corpora/{corpus.pk}/{page}/" for page in ("instances", "senses", "campaigns/new")]
    for path in (*own, f"/runs/{run.pk}/", f"/runs/{run.pk}/predict/"):
        assert re.findall(r'value="(\w+)\.n"', client.get(path).text) == ["art", "école", "fig", "Zoo"], path


@pytest.fixture
def many(client, user):
    """A corpus with too many words for a menu. Each word has two instances, but `école.n` has six."""
    words = ["préécole", "écolier", *(f"w{n:03}" for n in range(120)), *["école"] * 3]
    rows = [f"{word}.n,s{n},cue{n} [[{word}]] {line}\n" for line, word in enumerate(words) for n in range(2)]
    client.force_login(user)
    return corpus_of(user, train="lexelt,sense,context\n" + "".join(rows))


def test_many_words_are_searched_and_paged(client, api, many):
    base = f"/corpora/{many.pk}"
    for page in ("instances/", "senses/", "campaigns/new/?word=w007.n"):
        shown = client.get(f"{base}/{page}").text
        assert f'data-words="{base}/words/"' in shown
        assert "w050.n" not in re.findall(r'value="([^"]*)"', shown)
    assert 'value="w007.n" id="id_words_0" checked' in shown
    assert client.get(f"{base}/words/?search=ECOL").json() == {"words": ["école.n", "écolier.n", "préécole.n"]}

    def on_dashboard(query):
        return re.findall(r'<th scope="row"><a href="[^"]*\?word=[^"]*">(.*?)<', client.get(f"{base}/?{query}").text)

    assert on_dashboard("")[:2] == ["école.n", "écolier.n"]
    assert on_dashboard("page=2") == [f"w{n:03}.n" for n in range(97, 120)]
    assert on_dashboard("search=w11&sort=name") == [f"w{n}.n" for n in range(110, 120)]
    listed = api.get(f"/api/v1{base}/words/?search=ecole").json()["results"]
    assert [word["name"] for word in listed] == ["école.n", "préécole.n"]


def test_a_report_by_word_is_paged_and_its_download_is_whole(client, api, many, user):
    for _ in range(2):
        run = train(many, user, members=["cosine"])
    for report in ("words", "compare"):
        path = f"/runs/{run.pk}/reports/{report}/"
        whole, second = (
            next(table for table in api.get(f"/api/v1{path}?{query}").json()["tables"] if table["key"] == "words")
            for query in ("", "page=2")
        )
        assert len(whole["rows"]) == 123
        assert second["rows"] == whole["rows"][100:]
        shown = client.get(f"{path}?page=2").text
        assert "Page 2 of 2" in shown
        assert [row[0] for row in whole["rows"] if f">{row[0]}<" in shown] == [row[0] for row in second["rows"]]
    largest = api.get(f"/api/v1/runs/{run.pk}/reports/words/?sort=size").json()["tables"][1]["rows"][0]
    assert largest[:2] == ["école.n", 6]
    assert "It has école.n, préécole.n." in client.get(f"/runs/{run.pk}/?word=ecole").text


def test_a_word_that_is_added_later_is_found(client, api, many):
    path = f"/corpora/{many.pk}/words/?search=zeb"
    assert client.get(path).json() == {"words": []}
    upload(api, {"train.csv": "lexelt,sense,context\nzebra.n,s0,a [[zebra]]\n"}, many)
    assert client.get(path).json() == {"words": ["zebra.n"]}
