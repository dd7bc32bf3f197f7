from itertools import pairwise

from corpora.documents import GAP, PAGE_LENGTH, pieces_by_document, reading_places, text_around
from corpora.models import Instance
from tests.support import all_words, corpus_of


def read(corpus):
    document = text_around(corpus, Instance.objects.filter(lexelt__corpus=corpus).first())
    return document, [document.text[target.start : target.end] for target in document.targets]


def test_a_long_document_is_put_together_once_and_cut_into_pages(user):
    sentences = [
        f"Sentence {n} has a [{'zebra' if n % 2 else 'apple'}] and a [pear] among its words ." for n in range(900)
    ]
    corpus = corpus_of(user, **all_words(sentences))
    [pieces] = pieces_by_document(corpus).values()
    assert len(pieces) > 1
    document, words = read(corpus)
    assert document.text == " ".join(sentences).replace("[", "").replace("]", "")
    assert words == ["apple", "pear", "zebra", "pear"] * 450
    assert all(document.text[edge:].startswith("Sentence") for edge in document.edges[:-1])
    assert max(right - left for left, right in pairwise(document.edges)) < 1.5 * PAGE_LENGTH
    pages = [document.targets_on(page) for page in range(1, len(document.edges))]
    assert [target for page in pages for target in page] == document.targets
    assert document.page_of(pages[4][0].instance) == 5
    places = reading_places(corpus)
    assert sorted(places, key=places.get) == [target.instance for target in document.targets]


def test_text_that_the_corpus_lacks_is_marked_and_the_rest_stays_in_order(user):
    filler = [f"Nothing at all is marked in sentence {n} ." for n in range(8)]
    corpus = corpus_of(
        user, **all_words(["First a [zebra] .", *filler[:4], "Then an [apple] .", *filler[4:], "A [zebra] ."])
    )
    document, words = read(corpus)
    assert (words, document.text.count(GAP)) == (["zebra", "apple", "zebra"], 2)


def test_a_table_s_rows_and_running_text_keep_their_order(user):
    rows = [("zebra", "One [[zebra]] ran"), ("apple", "An [[apple]] fell"), ("zebra", "The [[zebra]] ate")]
    table = "lexelt,context,sense,document\n" + "".join(f"{word},{text},x,tale\n" for word, text in rows)
    assert read(corpus_of(user, train=table))[1] == ["zebra", "apple", "zebra"]

    filler = " ".join(f"Nothing is marked in sentence {n}." for n in range(12)).split(". ")
    text = ". ".join(["One zebra ran", *filler[:6], "An apple fell", *filler[6:]]) + " The zebra ate."
    senses = "lemma,pos,sense,definition\nzebra,n,z1,an animal\napple,n,a1,a fruit\n"
    assert read(corpus_of(user, "text", text=text, inventory=senses))[1] == ["zebra", "apple", "zebra"]
