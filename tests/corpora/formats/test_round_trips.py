"""Whatever is exported reads back as it was, and whatever is read gives a corpus or a located error."""

import io
import random
import re
from copy import deepcopy
from dataclasses import replace

import pytest

from corpora.formats.answers import write_answer
from corpora.formats.instance_table import csv_lines, json_lines
from corpora.formats.parts.archives import Unpacker
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import ROLES, propose, read_file
from corpora.formats.parts.xml_writer import xml_lines
from corpora.formats.records import SPLITS, InstanceRecord, SenseRecord
from corpora.formats.sense_list import sense_list_lines
from corpora.formats.source import Source
from corpora.importing.matching.assemble import assemble
from corpora.text.context import Context, ParsedWord
from tests.corpora.formats.samples import FILES, workbook
from tests.support import source

WORDS = [
    "plain",
    "órgano",
    "Straße",
    "слово",
    "כלב",
    "言葉",
    "😀",
    "a,b",
    '"quoted"',
    "it's",
    "<b>",
    "</context>",
    "&amp;",
    "&",
    "]]>",
    "[[x]]",
    "**y**",
    "=1+1",
    "@at",
    "-minus",
    "'=x",
    "\\n",
    ";",
    "|",
    "1.10",
    "!!",
    "[p]",
    "<head>h</head>",
]
SENSES = ["1", "1.10", "1.1", "U", "go on", "a%1:06:00::", "1/3", "=SUM", "x or y", "a;b", "é", "[1]", "007"]
WRITERS = {"xml": lambda instances: xml_lines("en", instances), "csv": csv_lines, "jsonl": json_lines}


def random_context(draw):
    text, spans = "", []
    for word in draw.choices(WORDS, k=draw.randint(3, 12)):
        text += draw.choice([" ", " ", " ", "\n"]) * bool(text)
        spans.append((len(text), len(text := text + word)))
    targets = sorted(draw.sample(spans, draw.choice([1, 1, 2])))
    others = [span for span in spans if span not in targets]
    tags = tuple((*span, draw.choice(["NN", "''", "<"])) for span in spans if draw.random() < 0.3)
    parse = [ParsedWord(*span, 0, text[slice(*span)], "lemma", "NOUN", "NN", "Case=Nom", "obj") for span in spans]
    satellites, topics = draw.sample(others, draw.randint(0, 1)), draw.sample(["arts", "a b"], draw.randint(0, 2))
    return Context(text, tuple(targets), tuple(satellites), tags, tuple(topics), tuple(parse * draw.randint(0, 1)))


def random_corpus(seed):
    """Every word numbers its instances alike, and has all three splits."""
    draw = random.Random(seed)
    return [
        InstanceRecord(
            lexelt,
            name,
            random_context(draw),
            tuple(draw.sample(SENSES, draw.randint(1, 2) * (split != "unlabelled"))),
            draw.choice(["", "doc 1", '=d,"q"']),
            split,
            label_source=draw.choice(["", "agreed"]),
        )
        for lexelt in draw.sample(["art.n", "año", "-x.v", "a&b.a"], 3)
        for split, name in zip(SPLITS * 2, ["1", "1", "007", "id 4", "=é", "1.10"], strict=True)
    ]


def read_back(*files):
    corpus = assemble([read_file(source(text, name), role) for name, role, text in files], "en")
    return [replace(instance, line=0) for word in corpus.lexelts for instance in word.instances]


@pytest.mark.parametrize("format", WRITERS)
def test_an_export_reads_back_whole(format):
    for seed in range(40):
        instances = random_corpus(seed)
        assert read_back((f"all.{format}", "train", "".join(WRITERS[format](instances)))) == instances, seed


def test_a_key_gives_its_senses_back():
    for seed in range(40):
        tested = [instance for instance in random_corpus(seed) if instance.split == "test"]
        key = "".join(write_answer(i.lexelt, i.id, i.senses) for i in tested)
        bare = "".join(xml_lines("en", [replace(instance, senses=()) for instance in tested]))
        found = read_back(("test.xml", "test", bare), ("key", "key", key))
        assert [i.senses for i in found] == [tuple(s.replace(" ", "_") for s in i.senses) for i in tested], seed


def test_a_sense_list_reads_back_whole():
    draw = random.Random(0)
    senses = [
        SenseRecord(
            "give up", "v", name, " ".join(draw.sample(WORDS, 4)), ("one, two", "=3"), parent, ("gave up",), True
        )
        for name, parent in zip(SENSES, ["", *SENSES], strict=False)
    ]
    assert read_file(source("".join(sense_list_lines(senses))), "inventory").contents.senses == senses


def test_nltk_reads_our_xml(tmp_path, monkeypatch):
    import nltk
    from nltk.corpus.reader import SensevalCorpusReader

    text = "Ben & Jo's <new> café pays interest monthly"
    tagged = Context("high interest rates", ((5, 13),), tags=((0, 4, "JJ"), (5, 13, "NN"), (14, 19, "NNS")))
    instances = [
        InstanceRecord("interest.n", "a 1", Context(text, ((27, 35),)), ("money", "U"), "doc", "train"),
        InstanceRecord("interest.n", "2", tagged, ("money",), "", "train"),
    ]
    (tmp_path / "ours.xml").write_text("".join(xml_lines("en", instances)), "utf-8")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    plain, with_tags = SensevalCorpusReader(str(tmp_path), ["ours.xml"]).instances()
    assert (plain.word, plain.senses, plain.context[plain.position]) == ("interest.n", ("money", "U"), "interest")
    assert with_tags.context[0] == ("high", "JJ")
    assert with_tags.context[with_tags.position] in ("interest", ("interest", "NN"))


def damaged(data, draw):
    pieces = re.findall(rb"\w+|\W", data)
    for _ in range(draw.randint(1, 3)):
        at = draw.randrange(len(pieces) or 1)
        junk = [b"", b"\0", b"\xff", b'"', b"\n", b"\t", b",", b"<", b"-1", b"9" * 30, b"[", b"null", "²".encode()]
        match draw.randrange(5):
            case 0:
                del pieces[at : at + draw.choice([1, 5, 10_000])]
            case 1:
                pieces[at:at] = pieces[max(0, at - draw.randint(1, 30)) : at]
            case _:
                pieces[at : at + draw.randint(0, 1)] = [draw.choice(junk)]
    return b"".join(pieces)


@pytest.mark.parametrize("name", [*FILES, "book.xlsx"])
def test_a_damaged_file_gives_a_corpus_or_a_located_error(name):
    role, text = FILES.get(name) or ("train", workbook(["lemma", "context"], ["bank", "the [[bank]]"]))
    draw, outcomes = random.Random(name), set()
    beside = [read_file(source(FILES[other][1], other), FILES[other][0]) for other in ("test.xml", "senses.csv")]
    for _ in range(250):
        data, files = damaged(source(text).data, draw), []
        try:
            for each in Unpacker().unpack(name, io.BytesIO(data)):
                assert propose(Source(*each)).role in ROLES
                files.append(read_file(Source(*each), role))
        except InputError as error:
            assert error.file.startswith(name), data  # noqa: PT017
            assert error.line or name == "book.xlsx", (error, data)  # noqa: PT017
            outcomes.add("error")
            continue
        try:
            words = assemble([*files, *deepcopy(beside)], "en").lexelts
        except InputError:
            continue
        assert all(0 <= a < b <= len(i.context.text) for w in words for i in w.instances for a, b in i.context.spans)
        outcomes.add("corpus")
    assert "error" in outcomes
    assert "corpus" in outcomes or name == "book.xlsx"
