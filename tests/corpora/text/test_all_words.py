import pytest

from corpora.text.finding import AllWordsFinder, Entry

WORDS = """
    a.n in.n in.a it.n he.n i.n at.n are.n not.r 3.n be.v have.v do.v do.n will.n will.v can.n can.v go.v go_to.v
    play.n play.v see.v saw.n saw.v read.v open.v open.a dog.n dog.v hat.n take.v take_off.v off.r off.a shelf.n
    attorney.n general.n general.a attorney_general.n new.a york.n new_york.n u.s..n e-mail.n cafe.n fungus.n
    overtake.v panic.v happy.a baker.n einstein.n meet.v well-known.a nonprofit.a stock.n fall.n fall.v bank.n bank.v
    dog_do.n
"""
ENTRIES = [Entry(word, *word.rsplit(".", 1)) for word in WORDS.split()]
FINDER = AllWordsFinder([*ENTRIES, Entry("forsake.v", "forsake", "v", ["forsook"])])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They will play in the play.", "play.v play.n"),
        ("I saw a saw.", "see.v saw.n"),
        ("I can't open the can, but he will have read the will.", "open.v can.n read.v will.n"),
        ("They have 3 dogs. Did you see it? It is not happy.", "have.v dog.n see.v be.v happy.a"),
        ("She is going to play.", "play.v"),
        ("DOGS DON'T PLAY WITH HATS. Dogs don't play.", "dog.n play.v hat.n dog.n play.v"),
        ("The attorneys general of New York", "attorney_general.n new_york.n"),
        ("The U.S. e‑mails, cafés and fungi", "u.s..n e-mail.n cafe.n fungus.n"),
        ("a well known non-profit bank", "well-known.a nonprofit.a bank.n"),
        ("He overtook her, panicked and forsook her.", "overtake.v panic.v forsake.v"),
        ("Mr. Baker met Einstein.", "meet.v einstein.n"),
        ("STOCKS FALL AT THE BANKS", "stock.n fall.v bank.n"),
        ("He took it off the shelf.", "take.v shelf.n"),
        ("", ""),
        ("- ... \x00 😀-", ""),
    ],
)
def test_each_content_word_gets_its_lemma_and_part_of_speech(text, expected):
    assert [found.word for found in FINDER.find(text)] == expected.split()


def test_a_parted_verb_has_its_particle_as_a_satellite():
    assert list(FINDER.find("😀 He took his hat off.")) == [("take_off.v", 5, 9, ((18, 21),)), ("hat.n", 14, 17, ())]


def test_a_form_that_was_left_out_is_not_the_word():
    finder = AllWordsFinder([Entry("find.v", "find", "v", left_out=["found"])])
    assert [hit.start for hit in finder.find("We found it. She finds it.")] == [17]
