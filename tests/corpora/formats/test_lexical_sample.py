import random

import pytest

from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import read_file
from corpora.formats.parts.xml_writer import xml_lines
from corpora.formats.records import InstanceRecord
from corpora.text.context import Context
from tests.support import SAMPLE, instance, lexelt, source


def read(text):
    return read_file(source(text, "words.xml"), "train").contents.instances


def context_of(text, prologue=""):
    return read(prologue + lexelt("w.n", instance("w.1", context=text)))[0].context


def marked(context, spans):
    return [context.text[span[0] : span[1]] for span in spans]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("&bquo;a <head>w</head>&equo; &mdash; &agr;", "“a w” — α"),
        ("AT&T & co; 3 < 4 &unheard; <head>w</head>", "AT&T & co; 3 < 4 &unheard; w"),
        ("&frac12 ; <head>w</head> &#233;&#xE9;", "½ w éé"),
        ("&amp;lt; &lt;head&gt; <head>w</head>", "&lt; <head> w"),
        ("a <head>w</head>runs on", "a w runs on"),
        ("a <head>w</head>'s", "a w's"),
        ("日本<head>語</head>です", "日本語です"),
        ("a\x10b <head>w</head>", "a b w"),
        ("<previous>One.</previous>\n<target>A <head>w</head>.</target>", "One.\nA w."),
        ("<!-- gone --><![CDATA[<head> &amp;]]> <head>w</head>", "<head> &amp; w"),
        ("cafe\u0301 <head>w</head>", "café w"),
    ],
)
def test_the_text_of_a_context(written, text):
    context = context_of(written)
    assert context.text == text
    assert marked(context, context.spans) in (["w"], ["語"])


def test_every_head_is_kept_and_only_its_own_satellites():
    context = context_of('<sat id="other">up</sat> <head sats="s">call</head> <sat id="s">for</sat> <head>calls</head>')
    assert marked(context, context.spans) == ["call", "calls"]
    assert marked(context, context.satellites) == ["for"]


def test_tags_in_the_file_are_kept_also_inside_the_head():
    context = context_of(' <wf pos="DT">the</wf> <head> <wf pos="NN">line</wf></head>')
    assert marked(context, context.spans) == ["line"]
    assert context.tags == ((0, 3, "DT"), (5, 9, "NN"))


@pytest.mark.parametrize(
    ("written", "senses"),
    [
        (["a", "P", "a"], ("a", "P")),
        (["1/3"], ("1", "3")),
        (["x(k) y or z"], ("x(k) y", "z")),
        (["either/or"], ("either/or",)),
        (["1.10"], ("1.10",)),
        ([""], ()),
        ([" "], ()),
        (["??????"], ()),
    ],
)
def test_answers(written, senses):
    assert read(lexelt("w", instance("w.1", *written)))[0].senses == senses


def test_windows_bytes_in_a_file_declared_latin_1():
    text = '<?xml version="1.0" encoding="iso-8859-1"?>\n' + lexelt("w", instance("1", context="é – <head>w</head>…"))
    assert read(text.encode("cp1252"))[0].context.text == "é – w…"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_marks_and_windows_line_ends(encoding):
    text = lexelt("w", instance("1", "é", context="one\n<head>w</head>"))
    assert read(text.replace("\n", "\r\n").encode(encoding)) == read(text)


def test_an_internal_dtd_defines_entities_and_an_external_one_is_never_opened(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    prologue = f'<!DOCTYPE corpus [<!-- a > b --><!ENTITY mine "&#955;"><!ENTITY far SYSTEM "{tmp_path}/secret">]>\n'
    assert context_of("&mine; &far; <head>w</head>", prologue).text == "λ &far; w"


WHOLE = lexelt("w", instance("w.1", "a"), instance("w.2", "b"))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "empty"),
        (b"\x89PNG\0\0\0", 1, "not a text file"),
        (
            "\nDear reader,\nthis is a letter.",
            2,
            "found “Dear reader,”, but training data comes as one of: .*SENSEVAL lexical",
        ),
        ("w w.1 a\nw w.2 b\n", 1, "looks like a SENSEVAL key"),
        (WHOLE[: WHOLE.rindex("here")], 11, "cut short"),
        (WHOLE[: WHOLE.rindex("<context") + 5], 10, "cut short"),
        ("<corpus>\n" + WHOLE, 15, "cut short"),
        (WHOLE.replace("</instance>", "", 1), 8, "<instance> of line 2 is still open"),
        (WHOLE.replace("</head>", "", 1), 6, "<head> of line 5 is still open"),
        (WHOLE.replace('senseid="b"', 'senseid="b'), 9, "malformed tag"),
        (WHOLE.replace('senseid="b"', 'sense="b"'), 9, "no senseid"),
        (WHOLE.replace(' id="w.2"', ""), 8, "has no id"),
        (lexelt("w", instance("w.1", context="no target")), 2, "no target word"),
        (lexelt("w", instance("w.1", context="<head>w</head>" + "x" * 100_000)), 2, "at most 100,000"),
        ('<!DOCTYPE c [\n<!ENTITY a "ha">\n<!ENTITY b "&a;&a;">]>\n' + WHOLE, 3, "made of other entities"),
        ("<!-- never closed\n" + WHOLE, 1, "never closed"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_bad_file_gets_its_name_line_and_cause(text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(text)
    assert (caught.value.file, caught.value.line) == ("words.xml", line)


def test_what_is_written_reads_back():
    context = Context('"A" & <b> call it off', ((10, 14),), ((18, 21),), ((10, 14, "VB"), (15, 17, '"')), ("sport",))
    written = InstanceRecord("call.v", "id <1>", context, ("a b", 'c"'), "doc & co", "train", line=4)
    assert read("".join(xml_lines("en", [written]))) == [written]


def test_a_damaged_file_gives_instances_or_a_located_error():
    text, shuffle, refused = (SAMPLE / "test.xml").read_text(), random.Random(0), 0
    for _ in range(200):
        start = shuffle.randrange(len(text))
        damaged = (
            text[:start] + shuffle.choice(["", "<", '"', "</context>", "&"]) + text[start + shuffle.randrange(30) :]
        )
        try:
            outcome = len(read(damaged))
        except InputError as error:
            outcome, refused = error.line and 80, refused + 1
        assert outcome == 80, damaged[start - 60 : start + 60]
    assert 0 < refused < 200
