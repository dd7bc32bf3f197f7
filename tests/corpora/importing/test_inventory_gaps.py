"""What an import says of the labels and words that its inventory lacks."""

from tests.support import instance, lexelt, record


def keys(numbers):
    return [f"bank%1:14:{number:02}::" for number in numbers]


def labelled(labels, word="bank.n"):
    return lexelt(word, *(instance(f"{word}.{number}", label) for number, label in enumerate(labels)))


INVENTORY = "lemma,pos,sense\nshore,n,shore%1:17:00::\n" + "".join(f"bank,n,{key}\n" for key in keys(range(3)))


def notes(**texts):
    return record("en", inventory=INVENTORY, **texts).notes


def test_unused_words_are_no_cause_for_a_note():
    assert notes(train=labelled(keys([0, 1]))) == []


def test_a_few_missing_labels_are_counted_and_named():
    assert notes(train=labelled(keys([0, 8, 9, 9]))) == [
        "Labels that the definitions lack, kept as senses of their own: 3 in all: "
        "bank%1:14:09:: (bank.n) ×2, bank%1:14:08:: (bank.n)"
    ]


def test_so_are_the_labels_of_a_missing_word():
    assert notes(train=labelled(keys([0])) + labelled(["blog%1:10:00::"] * 2, "blog.n")) == [
        "The definitions lack 1 word: blog.n. Their labels are kept as senses of their own: 2 in all: blog%1:10:00:: ×2"
    ]


def test_many_missing_keys_in_one_split_tell_of_another_wordnet():
    found = notes(train=labelled(keys([0] * 3000)), test=labelled(keys(range(8))))
    (note,) = (note for note in found if "version" in note)
    assert "another version of WordNet than the test labels: they lack 5 of those 8 sense keys (62.5%)" in note


def test_a_small_share_of_missing_keys_does_not():
    assert not any("version" in note for note in notes(train=labelled(keys([0] * 3000 + [*range(8)]))))


def test_nor_do_the_keys_of_phrases_that_hold_the_word():
    phrases = [f"bank_{noun}%1:21:00::" for noun in ("note", "loan", "rate", "card", "run")]
    assert not any("version" in note for note in notes(train=labelled(keys([0]) + phrases)))
