"""doccano, Prodigy and INCEpTION, and how a target gets its word."""

import pytest

from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import judgements_in, propose, propose_all, read_file
from corpora.formats.source import Source
from tests.corpora.formats.tools import BOTH, LOAN, REEDS, found, imported, lines, webanno
from tests.support import record, source

TWO_WORDS = [("bat", "bat", ("animal",)), ("bank", "bank", ("river",))]
SPANS = [[2, 5, "animal"], [20, 24, "river"]]


@pytest.mark.parametrize(
    "labels",
    [
        {"label": SPANS, "Comments": []},
        {"labels": SPANS},
        {"entities": [{"id": 1, "label": n, "start_offset": a, "end_offset": b} for a, b, n in SPANS], "relations": []},
        {"spans": [{"start": a, "end": b, "label": n} for a, b, n in SPANS], "answer": "accept", "_task_hash": 1},
    ],
)
def test_a_text_may_have_several_targets(labels):
    made = imported({"all.jsonl": lines({"id": 7, "text": BOTH, "meta": {"genre": "tale"}} | labels)})
    assert found(made) == TWO_WORDS
    assert [(i.document, i.fields) for word in made.lexelts for i in word.instances] == [("7", {"genre": "tale"})] * 2


def test_doccano_counts_as_a_browser_unless_the_text_shows_otherwise():
    def target(text, start, end):
        return found(imported({"a.jsonl": lines({"text": text, "label": [[start, end, "x"]]})}, language="zh"))[0][1]

    assert target("😀这个程序运行得很慢。", 4, 6) == "程序"
    assert target("😀 the bank shut", 7, 11) == target("😀 the bank shut", 6, 10) == "bank"
    with pytest.raises(InputError, match="line 1: the offsets 5 to 8 give “ank”, not a whole word"):
        target(LOAN, 5, 8)


def test_doccano_s_file_for_each_annotator():
    def file(first, second):
        return lines({"id": 1, "text": LOAN, "label": first}, {"id": 2, "text": REEDS, "label": second})

    files = {
        "admin.jsonl": file([], []),
        "ann.jsonl": file([[4, 8, "money"]], [[21, 26, "river"]]),
        "bob.jsonl": file([[4, 8, "money"]], [[21, 26, "slope"]]),
    }
    made = imported(files)
    assert found(made) == [("bank", "bank", ("money",)), ("bank", "banks", ())]
    assert [each.id for each in made.lexelts[0].instances] == ["1", "2"]
    assert set(made.lexelts[0].senses) == {"river", "slope"}
    assert "ann.jsonl: instances that get no gold from it, as their annotators disagree: 1." in made.notes
    assert [each.annotator for each in judgements_in(source(files["bob.jsonl"], "bob.jsonl"))] == ["bob", "bob"]


def test_labels_that_are_stacked_on_a_span_are_all_its_senses():
    stacked = {"text": LOAN, "label": [[4, 8, "money"], [4, 8, "firm"]]}
    assert found(imported({"a.jsonl": lines(stacked)})) == [("bank", "bank", ("money", "firm"))]
    with pytest.raises(InputError, match="line 2: this sentence and target have other senses in line 1"):
        imported({"a.jsonl": lines(stacked, {"text": LOAN, "label": [[4, 8, "river"]]})})


def asked(text, start, end, who, answer, *senses):
    shown = {"text": text, "spans": [{"start": start, "end": end, "label": "TARGET"}], "options": [{"id": "money"}]}
    return shown | {"accept": senses, "answer": answer, "_task_hash": 1, "_annotator_id": who, "_timestamp": 1700000000}


def test_prodigy_s_accepted_options_are_each_annotator_s_judgements():
    export = lines(
        asked(LOAN, 4, 8, "ann", "accept", "river"),
        asked(LOAN, 4, 8, "bob", "accept", "money"),
        asked(LOAN, 4, 8, "ann", "accept", "money"),
        asked(LOAN, 4, 8, "cat", "reject", "river"),
        asked(REEDS, 21, 26, "ann", "ignore", "river"),
    )
    assert found(imported({"db.jsonl": export})) == [("bank", "bank", ("money",)), ("bank", "banks", ())]
    judgements = [(each.annotator, each.senses, each.made.year) for each in judgements_in(source(export))]
    assert judgements == [("ann", ("money",), 2023), ("bob", ("money",), 2023)]


def test_a_prodigy_task_that_nobody_answered_has_no_label():
    unanswered = {"text": LOAN, "spans": [{"start": 4, "end": 8, "label": "river"}], "_task_hash": 1}
    assert found(imported({"tasks.jsonl": lines(unanswered)})) == [("bank", "bank", ())]


def test_webanno_s_spans_stacks_and_escapes():
    first = ["😀", "A", "bat\tanimal[1]|fruit\\|bat[2]", "flew"]
    second = ["The", "river\tshore\\_1[3]", "bank\tshore\\_1[3]", "and", "the", "pike\t*"]
    made = imported({"tale.tsv": webanno(first, second)})
    assert found(made) == [
        ("bat", "bat", ("animal", "fruit|bat")),
        ("river_bank", "river bank", ("shore_1",)),
        ("pike", "pike", ()),
    ]
    instance = made.lexelts[1].instances[0]
    assert (instance.context.text, instance.document) == ("😀 A bat flew The river bank and the pike", "tale")


def test_webanno_s_part_of_a_token():
    text = webanno(["The", "riverbank"]) + "1-2.1\t9-13\tbank\tshore\t\n"
    assert found(imported({"a.tsv": text})) == [("bank", "bank", ("shore",))]


def test_webanno_s_layers_give_the_word_and_the_senses_are_chosen_among_the_rest():
    layers = ("a.pos.POS|PosValue|coarseValue", "a.type.Lemma|value", "webanno.custom.Reading|value|note")
    text = webanno(["He", "drew\tVBD\tVERB\tdraw\tpull\tunsure", "it\tPRP\tPRON\tit\t_\t_"], layers=layers)
    with pytest.raises(InputError, match=r"could be in “Reading\.value” or “Reading\.note”"):
        imported({"a.tsv": text})
    assert "Reading.note" in propose(source(text)).header
    (instance,) = read_file(Source("a", text.encode(), columns={"senses": "Reading.value"}), "train").contents.instances
    assert (instance.lexelt, instance.senses) == ("draw.v", ("pull",))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("4-8", "5-9", "do not give “bank”"), ("\tmoney", "\tx\tmoney", "it has 2"), ("1-2\t", "", "expected a token")],
)
def test_a_damaged_webanno_line_is_refused(old, new, cause):
    with pytest.raises(InputError, match=f"line 7: .*{cause}"):
        imported({"a.tsv": webanno(["The", "bank\tmoney", "shut"]).replace(old, new)})


def test_an_inception_project_s_curator_settles_its_annotators_disputes():
    def file(sense):
        return webanno(["The", f"bank\t{sense}", "shut"])

    named = {"INITIAL_CAS": "guess", "ann": "money", "bob": "river"}
    files = {f"p.zip/annotation/news.txt/{who}.tsv": file(sense) for who, sense in named.items()}
    assert found(imported(files)) == [("bank", "bank", ())]
    files["p.zip/curation/news.txt/CURATION_USER.tsv"] = file("money")
    (instance,) = imported(files).lexelts[0].instances
    assert (instance.senses, instance.label_source, instance.document) == (("money",), "adjudicated", "news.txt")
    sources = [source(text, name) for name, text in files.items()]
    assert [each.annotator for file in sources for each in judgements_in(file)] == ["ann", "bob"]
    rest = [source("{}", "p.zip/exportedproject.json"), source("The bank shut", "p.zip/source/news.txt")]
    assert [each.role for each in propose_all([*rest, sources[1]], "train")] == ["skip", "skip", "train"]


def words(*forms, language="en", sense="x", **others):
    table = "context,sense\n" + "".join(f"{n} [[{form}]],{sense}\n" for n, form in enumerate(forms))
    return [word.name for word in record(language, train=table, **others).lexelts]


def test_forms_of_a_word_are_one_word():
    assert words("Banks", "bank", "mice", "mouse", "rates") == ["bank", "mouse", "rate"]
    assert words("Bänke", "Bank", language="de") == ["Bank"]


def test_a_form_is_not_taken_for_another_word_without_support():
    assert words("ground", "building", "buildings") == ["ground", "building"]


def test_a_sense_list_or_a_sense_key_names_the_word():
    listed = "lemma,pos,sense\nsaw,n,tool\nsee,v,perceive\n"
    assert words("saw", sense="perceive", inventory=listed) == ["see.v"]
    assert words("saw", sense="tool", inventory=listed) == ["saw.n"]
    assert words("drew", sense="draw%2:35:03::") == ["draw.v"]


def test_two_words_in_a_row_with_one_sense_are_refused():
    with pytest.raises(InputError, match="line 2: it marks both “bat” and “bank”"):
        words("bat]] and [[bank")
