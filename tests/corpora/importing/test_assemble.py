import pytest

from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose, read_file
from corpora.importing.matching.assemble import assemble
from tests.support import instance, lexelt, record, source


def gold(corpus, split):
    return {i.id: i.senses for word in corpus.lexelts for i in word.instances if i.split == split}


def test_a_key_joins_on_the_id_whatever_it_calls_the_word():
    corpus = record(
        test=lexelt("colourless.a", instance("c.1"), instance("c 2")), key="colorless c.1 x y\r\nc c_2 z\r\n"
    )
    assert gold(corpus, "test") == {"c.1": ("x", "y"), "c 2": ("z",)}


def test_a_key_may_drop_accents():
    assert gold(record(train=lexelt("órgano.n", instance("órgano.1")), key="organo.n organo.1 x"), "train") == {
        "órgano.1": ("x",)
    }


def test_the_word_tells_equal_ids_apart():
    corpus = record(
        test=lexelt("a.n", instance("1")) + lexelt("b.n", instance("1"), instance("2")), key="b 1 y\na 1 x\na 2 z"
    )
    assert [i.senses for word in corpus.lexelts for i in word.instances] == [("x",), ("y",), ()]


TRAIN = lexelt("w", instance("w.1", "a"), instance("w.2", "a"))
TEST = lexelt("w", instance("w.1", ""), instance("w.2", ""))


@pytest.mark.parametrize("keys", [["w w.1 a\nw w.2 b"], ["w w.1 a\nw w.2 a", "w w.1 a\nw w.2 b"]])
def test_with_shared_ids_the_key_goes_to_the_split_that_lacks_answers(keys):
    corpus = record("en", train=TRAIN, test=TEST, key=keys)
    assert gold(corpus, "train") == {"w.1": ("a",), "w.2": ("a",)}
    assert gold(corpus, "test") == {"w.1": ("a",), "w.2": ("b",)}
    assert corpus.notes == ["Test instances with a sense that the training data lacks: 1. The commonest: b"]


def test_a_key_that_fits_both_splits_alike_is_not_guessed_at():
    with pytest.raises(InputError, match="both the training and the test"):
        record(train=TEST, test=TEST, key="w w.1 a")


def test_unused_key_lines_are_counted_and_shown():
    assert record("en", train=TRAIN, key="w w.1 b\n!! a comment\nw w.8 a\nw w.9 a").notes == [
        "key: 2 lines matched no instance: line 3 (w.8), line 4 (w.9)",
        "key: 1 line disagreed with an earlier answer, which was kept: line 1 (w.1)",
    ]


def test_a_sense_is_one_sense_with_spaces_or_underscores():
    corpus = record(train=lexelt("w", instance("1", "go on")), test=lexelt("w", instance("2")), key="w 2 go_on")
    assert gold(corpus, "test") == {"2": ("go on",)}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"key": "\nother other.1 a"}, "key, line 2: no line matches"),
        ({"key": "w w.1 1/3"}, "key, line 1: a key has no weights"),
        ({"key": "w,w.1,a"}, "key, line 1: expected “lexelt instance sense"),
        ({"sensemap": "a 2 b\nb 2 c\nc 2 a"}, "sensemap, line 3: a cycle"),
        ({"sensemap": "a 2 b\na 2 c"}, "sensemap, line 2: “a” has two parents"),
        ({"sensemap": "a two b"}, "sensemap, line 1: expected"),
        (
            {"train": [TRAIN, lexelt("w", instance("w.2", "b"))]},
            "train1, line 2: the id “w.2” is already used by train",
        ),
        ({"inventory": "lemma,sense\nw,a,too,many"}, "inventory, line 2: more cells"),
        ({"inventory": "lemma,sense,pos\nw,a,article"}, "inventory, line 2: “article” is not a part of speech"),
    ],
)
def test_files_that_do_not_fit_are_refused(files, message):
    with pytest.raises(InputError, match=message):
        record(**{"train": TRAIN} | files)


def test_the_same_file_twice_adds_nothing():
    assert gold(record(train=[TRAIN, TRAIN]), "train") == gold(record(train=TRAIN), "train")


@pytest.mark.parametrize(
    ("written", "code"), [("english", "en"), ("sp", "es"), ("swe", "sv"), ("Basque", "eu"), ("", "und")]
)
def test_the_language(written, code):
    text = f'<corpus lang="{written}">\n{TRAIN}</corpus>'
    assert (record(train=text).language, record("fi", train=text).language) == (code, "fi")


@pytest.mark.parametrize(
    "text",
    [
        'lemma,pos,sense,definition\nw,n,a,"one; or, two"\n',
        'Our senses\n\nDefinition;Sense;LEMMA;POS\n\n"one; or, two";a;w;Noun\n;;;\n',
        "lemma\tpos\tsense\tdefinition\r\nw\tn\ta\tone; or, two",
        "# words\n\nw#NCMS#a#one; or, two: an example#SIN:?#0#\n",
        '<lexelt item="w.n">\n<sense id="a" source="x" gloss="one; or, two; "an example""/>\n</lexelt>',
        '<lemma-entry form="w" pos="n"><lexeme id="a"><definition>one; or, two</definition></lexeme></lemma-entry>',
    ],
)
def test_every_inventory_gives_the_definition_and_the_part_of_speech(text):
    (word,) = record(train=TRAIN, inventory=text).lexelts
    assert (word.pos, word.senses["a"].definition) == ("n", "one; or, two")


@pytest.mark.parametrize(
    ("name", "text", "role"),
    [
        ("one.xml", TRAIN, "train"),
        ("two.xml", TEST, "test"),
        ("labelled.test.xml", TRAIN, "test"),
        ("a", "w w.1 a\nw w.2 b", "key"),
        ("numbered", "w 1 a\nw 2 b\nw 3 a", "key"),
        ("b", "!! a map\na\nb 2 a\nc 2 a", "sensemap"),
        ("c", "w w.1 a/0.7 b/0.3", "answers"),
        ("submissions/d", "w w.1 a", "answers"),
        ("README", "These files hold 2 words.\nUse them well.", "skip"),
    ],
)
def test_the_role_proposed(name, text, role):
    assert propose(source(text, name)).role == role


SENSEVAL_1 = {
    (
        "train",
        "drift.cor",
    ): '800001\nSnow &dash. a <tag "500001">drift</>.\n\n800002\nWe <tag "500002-x or 999997?">drift</> '
    'by the cafe&acute.\n\n800003\nMr <tag "999999">Drift</> &and. son\n\n800004\nA <tag "500001">drift</>\n',
    ("test", "drift-n.eval"): "n\n700001\nA <guess>deep</guess> <tag>drift</>\n",
    ("test", "drift-v.eval"): "700001\nThey <tag>drift</>\n",
    ("key", "drift-n"): "700001:heap\n",
    ("key", "drift-v"): "700001:move or P\n",
    (
        "inventory",
        "mapping.txt",
    ): "**ANY** 999999 P *ANY* PROPER\ndrift 500001 heap n drift//1\ndrift 500002 move v drift//2\n",
}


def test_senseval_1_training_is_shared_among_the_test_tasks():
    corpus = assemble([read_file(source(text, name), role) for (role, name), text in SENSEVAL_1.items()])
    assert {word.name: [(i.id, i.senses, i.context.text) for i in word.instances] for word in corpus.lexelts} == {
        "drift-n": [
            ("800001", ("500001",), "Snow — a drift."),
            ("800003", ("P",), "Mr Drift & son"),
            ("800004", ("500001",), "A drift"),
            ("700001", ("500001",), "A deep drift"),
        ],
        "drift-v": [("800002", ("500002", "U"), "We drift by the café"), ("700001", ("500002", "P"), "They drift")],
    }


def test_senseval_1_gold_asks_for_its_mapping():
    with pytest.raises(InputError, match=r"add mapping\.txt"):
        assemble(
            [read_file(source(text, name), role) for (role, name), text in SENSEVAL_1.items() if role != "inventory"]
        )
