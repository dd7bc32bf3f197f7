import random

import pytest

from corpora.text.context import ParsedWord
from corpora.text.passages import LONGEST_PASSAGE, AnnotatedText, share


def document(sentences):
    """Tagged and parsed, and with the edges of its sentences."""
    words = [word for number in range(sentences) for word in ("Thé", "😀", "sentence", f"number{number}", "ends", ".")]
    text, tags, parse = " ".join(words), [], []
    for index, word in enumerate(words):
        start = tags[-1][1] + 1 if tags else 0
        tags.append((start, start + len(word), word[:1]))
        parse.append(ParsedWord(*tags[-1][:2], index // 6 * 6 + 4, word, word.lower(), "X", "", "", "dep"))
    edges = [(first[0], last[1]) for first, last in zip(tags[::6], tags[5::6], strict=True)]
    return AnnotatedText(text, tuple(tags), tuple(parse)), edges


def contexts_of(whole, edges, around=1):
    return [whole.cut(edges[max(0, at - around)][0], edges[: at + around + 1][-1][1]) for at in range(len(edges))]


def shared(contexts, name="d"):
    passages, places = share((name, context) for context in contexts)
    assert [passages[at].cut(start, end) for at, start, end in map(places.get, contexts)] == contexts
    return passages


@pytest.mark.parametrize("around", [1, 2])
def test_overlapping_contexts_in_any_order_become_their_document(around):
    whole, edges = document(40)
    contexts = contexts_of(whole, edges, around) * 2
    random.Random(0).shuffle(contexts)
    assert shared(contexts) == [whole]


def test_a_long_document_is_cut_into_passages_that_hardly_overlap():
    whole, edges = document(2000)
    sizes = [len(passage.text) for passage in shared(contexts_of(AnnotatedText(whole.text), edges))]
    assert max(sizes) <= LONGEST_PASSAGE < sum(sizes) < 1.01 * len(whole.text)


def test_a_context_that_is_annotated_otherwise_keeps_its_own_annotation():
    contexts = contexts_of(*document(8))
    contexts[4] = contexts[4]._replace(tags=contexts[4].tags[::-1], parse=())
    assert contexts[4] in shared(contexts)


def test_text_that_repeats_itself_is_cut_out_exactly():
    chance = random.Random(0)
    for _ in range(200):
        texts = [" ".join(chance.choices(["aaaaaa", "b"], [9, 1], k=chance.randint(1, 12))) for _ in range(12)]
        assert sum(len(each.text) for each in shared(list(map(AnnotatedText, texts)))) <= sum(map(len, set(texts)))


def test_documents_share_only_equal_contexts():
    first, second, third = contexts_of(*document(5))[1:4]
    assert share([("a", first), ("b", first), ("c", second), ("d", third)])[0] == [first, second, third]
