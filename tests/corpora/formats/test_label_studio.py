import json

import pytest

from corpora.formats.parts import label_studio_tasks
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import judgements_in, propose, read_file
from corpora.formats.records import InstanceRecord
from corpora.formats.source import Source
from corpora.text.context import Context
from tests.corpora.formats.tools import (
    BOTH,
    LOAN,
    REEDS,
    annotation,
    choice,
    found,
    imported,
    label_studio,
    region,
    task,
)
from tests.support import source

in_every_shape = pytest.mark.parametrize("shape", ["json", "json-min", "csv"])


def read(tasks, shape="json"):
    return imported({"export": label_studio(tasks, shape)})


@in_every_shape
def test_regions_give_targets_senses_and_each_annotator_s_judgements(shape):
    money, river = region(LOAN, "bank", "money"), region(REEDS, "banks", "river")
    tasks = [
        task(1, LOAN, annotation(1, money), annotation(2, money)),
        task(2, REEDS, annotation(1, river), annotation(2, region(REEDS, "banks", "money"))),
        task(3, BOTH, annotation(1, region(BOTH, "bat", "animal"), region(BOTH, "bank", "river"))),
        task(4, "Nobody has seen this bank."),
    ]
    record = read(tasks, shape)
    assert found(record) == [
        ("bank", "bank", ("money",)),
        ("bank", "banks", ()),
        ("bank", "bank", ("river",)),
        ("bat", "bat", ("animal",)),
    ]
    assert [each.label_source for each in record.lexelts[0].instances] == ["agreed", "", "judged"]
    assert "export: texts that mark no target, left out: 1." in record.notes
    judgements = list(judgements_in(source(label_studio(tasks, shape))))
    assert [(each.id, each.annotator, each.senses, each.seconds) for each in judgements[2:4]] == [
        ("2", "1", ("river",), 2.5),
        ("2", "2", ("money",), 2.5),
    ]
    assert len(judgements) == 6


@in_every_shape
def test_choices_are_for_the_target_that_the_data_gives(shape):
    tasks = [
        task(1, {"text": LOAN, "word": "bank", "genre": "news"}, annotation(1, choice("money"))),
        task(2, {"text": REEDS, "word": "bank", "start": 21, "end": 26}, annotation(1, choice("river", "edge"))),
        task(3, {"text": BOTH, "word": "bank"}),
    ]
    record = read(tasks, shape)
    assert found(record) == [("bank", "bank", ("money",)), ("bank", "banks", ("river", "edge")), ("bank", "bank", ())]
    assert record.lexelts[0].instances[0].fields == {"genre": "news"}


@in_every_shape
def test_a_choice_for_each_region(shape):
    results = [
        each
        for form, sense in (("bat", "animal"), ("bank", "river"))
        for each in (region(BOTH, form, "Target"), region(BOTH, form, sense, name="sense", kind="choices"))
    ]
    assert found(read([task(1, BOTH, annotation(1, *results))], shape)) == [
        ("bat", "bat", ("animal",)),
        ("bank", "bank", ("river",)),
    ]
    if shape != "json":
        with pytest.raises(InputError, match="which of its regions"):
            read([task(1, BOTH, annotation(1, *results[:3]))], shape)


@in_every_shape
def test_what_is_proposed_reads_the_same_when_it_comes_back_as_a_choice(shape):
    data = label_studio([task(7, LOAN, annotation(1, region(LOAN, "bank", "money")))], shape).encode()
    proposal = propose(Source("export", data))
    assert (proposal.role, proposal.columns) == ("train", {"context": "text", "senses": "label", "id": "id"})
    (instance,) = read_file(Source("export", data, columns=proposal.columns), "train").contents.instances
    assert (instance.id, instance.senses, instance.fields) == ("7", ("money",), {})


def test_only_a_person_s_submitted_answer_is_a_label():
    guess = region(LOAN, "bank", "river")
    given = {"text": LOAN, "word": "bank", "sense": "river"}
    tasks = [
        task(1, LOAN, predictions=[{"result": [guess]}], drafts=[{"result": [guess]}]),
        task(2, given, annotation(1, choice("river"), was_cancelled=True), predictions=[5]),
        task(3, given, annotation(1, choice("river"), parent_prediction=5, lead_time=None)),
        task(4, given, annotation(1)),
        task(5, given, annotation(1, choice("money"), parent_prediction=5)),
    ]
    assert [senses for _, _, senses in found(read(tasks))] == [(), (), (), (), ("money",)]
    assert [(each.id, each.suggested) for each in judgements_in(source(json.dumps(tasks)))] == [("5", True)]


def test_a_later_answer_replaces_an_annotator_s_own_and_ground_truth_overrules_the_others():
    money, river = (region(LOAN, "bank", sense) for sense in ("money", "river"))
    tasks = [
        task(1, LOAN, annotation(1, money, id=9), annotation(1, river, id=8)),
        task(2, LOAN, annotation(1, river), annotation(2, money, ground_truth=True)),
    ]
    instances = read(tasks).lexelts[0].instances
    assert [(i.senses, i.label_source) for i in instances] == [(("money",), "judged"), (("money",), "adjudicated")]


def test_two_controls_that_could_hold_the_senses_are_asked_about():
    tasks = [
        task(number, LOAN, annotation(1, region(LOAN, "bank", sense), choice("high", name="certainty")))
        for number, sense in enumerate(["money", "river"])
    ]
    with pytest.raises(InputError, match="could be in “label” or “certainty”"):
        read(tasks)
    assert {"label", "certainty"} <= set(propose(source(json.dumps(tasks))).header)
    chosen = Source("export", json.dumps(tasks).encode(), columns={"senses": "label"})
    assert [each.senses for each in read_file(chosen, "train").contents.instances] == [("money",), ("river",)]


@pytest.mark.parametrize(
    ("text", "start", "form"),
    [("😀😀 the bank shut", 9, "bank"), ("😀😀 the bank shut", 7, "bank "), ("Well\r\nthe bank shut", 9, "bank")],
)
def test_a_region_s_text_settles_how_its_offsets_count(text, start, form):
    marked = region(text, form, "money", start=start, end=start + len(form))
    assert found(read([task(1, text, annotation(1, marked))])) == [("bank", "bank", ("money",))]


def test_a_fault_in_an_export_of_one_line_names_its_task():
    with pytest.raises(InputError, match="line 1: in the record with the id “12”, the offsets 5 to 9 give “ank ”"):
        read([task(12, LOAN, annotation(1, region(LOAN, "bank", "money", start=5, end=9)))])


def test_a_damaged_cell_is_not_taken_for_a_sense():
    table = label_studio([task(1, {"text": LOAN, "word": "bank"}, annotation(1, region(LOAN, "bank", "money")))], "csv")
    assert found(imported({"a.csv": table.replace('"[{', '" [{')})) == [("bank", "bank", ("money",))]
    with pytest.raises(InputError, match=r"line 2: the cell .* is not valid JSON"):
        imported({"a.csv": table.replace("]}]", "]")})


def test_an_answer_in_a_control_that_is_not_read_is_noted():
    tasks = [
        task(1, BOTH, annotation(1, region(BOTH, "bat", "animal"), region(BOTH, "bank", "river"))),
        task(2, LOAN, annotation(1, region(LOAN, "bank", "money", name="renamed"))),
    ]
    assert any("gave no sense: 1" in note for note in imported({"a.json": label_studio(tasks, "json")}).notes)


def test_a_task_shows_text_as_text_and_hides_corpus_markup():
    instance = InstanceRecord("bank.n", "1", Context("[p] <b> bank", ((8, 12),)))
    data = label_studio_tasks.task(instance, {"a<": "b&"})["data"]
    assert data["html"] == '<div dir="auto">    &lt;b&gt; <mark>bank</mark></div>'
    assert (data["text"], data["options"][0]) == ("[p] <b> bank", {"value": "a<", "html": "a&lt;: b&amp;"})
