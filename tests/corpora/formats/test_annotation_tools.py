"""Tables as annotation tools write them: with verdicts, and with offsets in their own units."""

import json

import pytest

from corpora.formats.answers import read_answers, read_key
from corpora.formats.judgement_table import read_judgements
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose
from tests.corpora.formats.test_tables import read
from tests.support import record, source


def lines(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def judged(column, *pairs):
    rows = enumerate(pairs)
    return lines(*({"id": at, "word": "bank", "text": f"bank {at}", column: s, "answer": v} for at, (s, v) in rows))


def targets(*rows):
    table = lines(*({"lemma": lemma, "text": text, "spans": [{"start": a, "end": b}]} for lemma, text, a, b in rows))
    return [each.context.text[slice(*each.context.spans[0])] for each in read(table, "rows.jsonl").instances]


@pytest.mark.parametrize("column", ["accept", "label"])
def test_only_accepted_senses_are_labels(column):
    table = judged(column, (["money"], "accept"), (["river"], "reject"), (["river"], "ignore"))
    proposed = propose(source(table, "rows.jsonl")).columns
    assert proposed["senses"] == column
    for columns in ({}, proposed):
        assert [each.senses for each in read(table, "rows.jsonl", columns=columns).instances] == [("money",), (), ()]
    for reader in (read_key, read_answers):
        assert [line.senses for line in reader(source(table))] == [("money",), (), ()]


def test_a_row_for_each_candidate_gives_one_instance():
    table = "lemma,text,label,answer\nbank,a bank,river,reject\nbank,a bank,money,accept\n"
    assert [each.senses for each in record("en", train=table).lexelts[0].instances] == [("money",)]


def test_only_accepted_senses_are_judgements():
    table = "id,annotator,label,answer\n1,A,money,accept\n2,A,river,reject\n"
    assert [each.senses for each in read_judgements(source(table))] == [("money",)]


def test_verdicts_on_an_unknown_column_ask_for_it():
    table = judged("Lesart", ("money", "accept"), ("river", "reject"))
    with pytest.raises(InputError, match="“answer” holds verdicts and not senses"):
        read(table, "rows.jsonl")
    assert [each.senses for each in read(table, "rows.jsonl", columns={"senses": "Lesart"}).instances] == [
        ("money",),
        (),
    ]


def test_a_sense_may_be_called_accept():
    table = "lemma,text,sense\ntake,take it,accept\ntake,take one,seize\n"
    assert [each.senses for each in read(table).instances] == [("accept",), ("seize",)]
    assert read(table.replace("seize", "reject"), columns={"senses": "sense"}).instances[1].senses == ("reject",)


def test_offsets_in_utf_16_units():
    assert targets(("程序", "😀那个程序很快。", 4, 6), ("程序", "新程序来了。", 1, 3)) == ["程序"] * 2
    assert targets(("go", "🎉 we go on", 6, 8), ("go", "🎉🎉 we went on", 8, 12)) == ["go", "went"]


def test_offsets_in_bytes():
    assert targets(("banco", "él vio el banco", 11, 16)) == ["banco"]


def test_offsets_in_characters_stay_so_beside_an_emoji():
    assert targets(("程序", "😀那个程序很快。", 3, 5), ("go", "🎉🎉 we went on", 6, 10)) == ["程序", "went"]


@pytest.mark.parametrize("span", [(2, 4), (0, 2), (1, 2)])
def test_offsets_that_cut_a_word_in_a_script_without_spaces_are_refused(span):
    with pytest.raises(InputError, match="line 1: the offsets"):
        targets(("程序", "新程序来了。", *span))


def test_offsets_beside_the_lemma_in_such_a_script_are_noted():
    assert "line 2 (“来了”)" in read("lemma,text,start,end\n程序,新程序来了。,3,5\n").notes[0]
