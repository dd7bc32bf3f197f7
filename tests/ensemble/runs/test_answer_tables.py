"""Tables of answers that have confidences, distributions and rationales."""

import csv
import json
from io import StringIO

import pytest
from django.core.management import call_command

from corpora.formats.answers import read_answers
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose, read_file
from corpora.models import Instance, Sense
from ensemble.models import Rationale
from ensemble.predictions.given import GivenAnswer, store_answers
from tests.support import corpus_of, do_jobs, instance, lexelt, source, streamed, upload

TABLE = """id,sense,confidence,rationale,seconds
w.0,a,0.8,"It says ""a"", <b>plainly</b>.",3
w.1,b,35%,=1+1,4
w.2,,,Too short to tell,5
"""


@pytest.fixture
def keyed(user):
    return corpus_of(user, test=lexelt("w", *(instance(f"w.{n}", sense) for n, sense in enumerate("aabc"))))


def exported(api, corpus, format="jsonl", system="mine", split="test"):
    query = {"system": system, "format": format, "split": split}
    text = streamed(api.get(f"/api/v1/runs/{corpus.runs.first().pk}/export/", query))
    return [json.loads(line) for line in text.splitlines()] if format == "jsonl" else text


def test_a_table_keeps_its_confidences_and_rationales_and_names_the_other_columns(api, client, user, keyed):
    done = upload(api, {"mine.csv": TABLE}, keyed)
    assert "mine.csv: columns that were not read: “seconds”." in done["notes"]
    assert [(row["sense"], row["confidence"], row["rationale"]) for row in exported(api, keyed)] == [
        ("a", 0.8, 'It says "a", <b>plainly</b>.'),
        ("b", 0.35, "=1+1"),
        (None, None, "Too short to tell"),
        (None, None, ""),
    ]
    assert [*csv.DictReader(StringIO(exported(api, keyed, "csv")))][1]["rationale"] == "'=1+1"
    run, first = keyed.runs.get(), Instance.objects.get(name="w.0")
    assert api.get(f"/api/v1/runs/{run.pk}/predictions/?system=mine").json()["results"] == exported(api, keyed)
    said = api.get(f"/api/v1/runs/{run.pk}/instances/{first.pk}/").json()["systems"][-1]
    assert (said["confidence"], said["rationale"][:7]) == (0.8, "It says")
    client.force_login(user)
    assert "&lt;b&gt;plainly&lt;/b&gt;" in client.get(f"/instances/{first.pk}/").text


def test_a_distribution_is_kept_whole_and_its_likeliest_sense_earns_full_credit(api, keyed):
    upload(api, {"mine.jsonl": '{"id": "w.0", "distribution": {"b": 0.3, "a": 0.6, "c": 0.1, "d": null}}'}, keyed)
    row = exported(api, keyed)[0]
    assert (row["sense"], row["confidence"], row["distribution"]) == ("a", 0.6, {"a": 0.6, "b": 0.3, "c": 0.1})
    assert "rationale" not in row
    assert keyed.runs.get().scores["test"] == 0.25
    assert keyed.systems.get(name="mine").has_distribution


def test_an_export_comes_back_as_it_went(api, keyed):
    rows = [{"id": "w.0", "sense": "b", "confidence": 0.9, "distribution": {"a": 0.6, "b": 0.4}, "rationale": "é\nx"}]
    upload(api, {"mine.jsonl": "\n".join(map(json.dumps, rows))}, keyed)
    first = exported(api, keyed)
    assert rows[0].items() <= first[0].items()
    upload(api, {"again.jsonl": "\n".join(map(json.dumps, first))}, keyed)
    assert exported(api, keyed, system="again") == first


def test_other_confidences_or_rationales_are_not_taken_for_the_same_answers(api, keyed):
    upload(api, {"mine.csv": TABLE}, keyed)
    assert upload(api, {"mine.csv": TABLE}, keyed)["notes"] == ["mine.csv: these answers were already there."]
    for changed in (TABLE.replace("0.8", "0.7"), TABLE.replace("Too", "Far too")):
        assert "already has other" in upload(api, {"mine.csv": changed}, keyed)["job"]["error"]


@pytest.mark.django_db(transaction=True)
def test_the_command_keeps_them_too_and_they_go_with_their_corpus(api, keyed, tmp_path):
    (tmp_path / "mine.csv").write_text(TABLE)
    call_command("import_answers", "small", tmp_path / "mine.csv", stdout=StringIO(), stderr=(noted := StringIO()))
    assert "seconds" in noted.getvalue()
    assert Rationale.objects.count() == 3
    assert api.delete(f"/api/v1/corpora/{keyed.pk}/").status_code == 204
    do_jobs()
    assert not Rationale.objects.exists()


def test_a_row_s_split_tells_apart_ids_that_splits_share(api, user):
    words = lexelt("w", instance("1", "a"), instance("2", "b"))
    corpus = corpus_of(user, train=words, test=words)
    upload(api, {"mine.csv": "id,split,prediction\n1,train,a\n2,train,a\n1,test,b\n2,test,b\n"}, corpus)
    assert [exported(api, corpus, "key", split=split) for split in ("train", "test")] == [
        "w 1 a\nw 2 a\n",
        "w 1 b\nw 2 b\n",
    ]


def test_answers_may_be_stored_in_parts_and_may_all_be_abstentions(api, keyed):
    upload(api, {"mine.csv": "id,prediction\nw.1,a\n"}, keyed)
    system, sense = keyed.systems.get(name="mine"), Sense.objects.get(name="c")
    first, _, _, last = Instance.objects.order_by("id")
    assert exported(api, keyed)[3]["sense"] is None
    store_answers(system, [GivenAnswer(first.pk, first.lexelt_id, rationale="Timed out")])
    store_answers(system, [GivenAnswer(last.pk, last.lexelt_id, {sense.pk: 1.0}, confidence=0.5)])
    assert [row["confidence"] for row in exported(api, keyed)] == [None, 1, None, 0.5]
    assert api.get(f"/api/v1/runs/{keyed.runs.get().pk}/scores/?system=mine").json()[0]["correct"] == 2


@pytest.mark.parametrize(
    "cell",
    ['"{""a"": 0.75, ""1.10"": 0.25}"', "\"{'a': np.float64(0.75), '1.10': 0.25}\"", "a/0.75 1.10/25%"],
)
def test_a_distribution_is_read_as_programs_write_it(cell):
    [line] = read_answers(source(f"id,distribution\n1,{cell}\n"))
    assert (line.senses, line.distribution) == (("a",), {"a": 0.75, "1.10": 0.25})


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("confidence", "80", "from 0 to 1"),
        ("confidence", "high", "from 0 to 1"),
        ("distribution", "a/0.9 b/0.9", "add up to 1.8"),
        ("distribution", "a/-0.1", "the probability of “a”"),
        ("distribution", "[0.2 0.8]", "names its senses"),
        ("distribution", "{open(1)}", "names its senses"),
        ("rationale", "x" * 20_001, "at most 20,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_cell_is_refused_with_its_line(column, cell, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read_answers(source(f"id,sense,{column}\n1,a,{cell}\n"))


@pytest.mark.parametrize(
    ("name", "text", "role"),
    [
        ("svm.csv", "id,prediction\n1,a\n", "answers"),
        ("svm.csv", TABLE, "answers"),
        ("svm.jsonl", '{"id": "1", "distribution": {"a": 1}}', "answers"),
        ("gold.csv", TABLE, "key"),
        ("svm.csv", "id,sense,confidence,annotator\n1,a,0.5,ann\n", "judgements"),
        ("new.csv", "id,lexelt,context,sense,confidence\n1,w,a [[w]],a,0.5\n", "train"),
    ],
)
def test_a_table_of_answers_is_known_by_its_columns(name, text, role):
    assert propose(source(text, name)).role == role


def test_a_model_s_table_of_stored_instances_is_answers_though_it_has_their_contexts(api, keyed):
    table = ",lexelt,id,context,gold,sense,confidence\n0,w,w.0,the word here,['a'],b,0.6\n"
    done = upload(api, {"mine.csv": table, "more.csv": "lexelt,id,context,sense,confidence\nw,w.9,a [[w]],a,1"}, keyed)
    assert [file["role"] for file in done["files"]] == ["answers", "train"]
    assert (exported(api, keyed)[0]["sense"], keyed.runs.get().scores["test"]) == ("b", 0)


def test_a_key_says_which_columns_it_leaves():
    assert read_file(source(TABLE), "key").contents.notes == [
        "columns that were not read: “confidence, rationale, seconds”."
    ]


def test_a_table_s_ids_and_senses_may_be_near_misses(api, user):
    corpus = corpus_of(user, test=lexelt("w", instance("7", "1"), instance("w.8", "money")))
    upload(api, {"mine.csv": "id,prediction\n7.0,1.0\nW.8, Money \n"}, corpus)
    assert [(row["id"], row["sense"]) for row in exported(api, corpus)] == [("7", "1"), ("w.8", "money")]
