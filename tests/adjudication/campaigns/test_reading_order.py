import pytest

from adjudication.models import Item
from tests.campaign_support import Annotator, start
from tests.support import corpus_of, member, train

WORDS = ["zebra", "apple", "zebra", "pear", "apple", "zebra"]
IN_ORDER = [f"{document}-{place}" for document in ("d2", "d10") for place in range(len(WORDS))]


@pytest.fixture
def corpus(user):
    rows = []
    for document in ("d10", "d2"):
        for place, word in enumerate(WORDS):
            text = " ".join([f"In {document} :", *WORDS[:place], f"[[{word}]]", *WORDS[place + 1 :]])
            rows.append(f"{word},{document}-{place},{text},{word}{place % 2},{document}\n")
    return corpus_of(user, train="lexelt,id,context,sense,document\n" + "".join(reversed(rows)))


def names(items):
    return [Item.objects.get(pk=item).instance.name for item in items]


def test_a_campaign_goes_through_its_documents_and_keeps_to_that_after_retraining(api, user, corpus):
    campaign, annotator = start(api, corpus, reading_order=True, judges=1), Annotator(member(corpus, "annotator"))
    first = [annotator.answer_next(campaign, "U") for _ in range(3)]
    train(corpus, user)
    assert names([*first, *annotator.finish(campaign)]) == IN_ORDER


def test_people_who_judge_at_once_each_keep_to_a_document(api, corpus):
    campaign = start(api, corpus, reading_order=True, judges=1)
    one, other = (Annotator(member(corpus, "annotator")) for _ in range(2))
    assert names(one.take(campaign, 2)) == IN_ORDER[:2]
    assert names(other.take(campaign, 2)) == IN_ORDER[6:8]
    assert names(one.take(campaign, 4)) == IN_ORDER[:4]


def test_the_budget_is_spent_as_by_word_and_only_the_order_differs(api, corpus):
    by_word = start(api, corpus, order="random", budget=5)
    chosen = set(names(by_word.items.values_list("id", flat=True)))
    api.delete(f"/api/v1/campaigns/{by_word.pk}/")
    reading = start(api, corpus, order="random", budget=5, reading_order=True)
    assert names(Annotator(member(corpus, "annotator")).finish(reading)) == [n for n in IN_ORDER if n in chosen]
