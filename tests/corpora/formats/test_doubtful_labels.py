"""Labels and columns that could become false gold."""

import json
import lzma

import pytest

from corpora.formats.answers import read_answers, read_key
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose, read_file
from corpora.formats.records import SenseRecord
from corpora.formats.sense_list import sense_list_lines
from corpora.formats.source import Source
from corpora.importing.matching.assemble import assemble
from corpora.importing.matching.occurrences import Sampling
from tests.corpora.formats.test_tables import read
from tests.support import instance, lexelt, record, source

TRAIN = lexelt("w", instance("w.1", "money"), instance("w.2", "1"))
TEST = lexelt("w", instance("w.3"), instance("w.4"))


def notes(**texts):
    return "\n".join(record("en", **texts).notes)


@pytest.mark.parametrize("label", ["money,1", "money;1", "money|1", "money,", '"money"', "MONEY", "1.0"])
def test_a_key_s_sense_that_is_a_known_one_written_another_way_is_noted(label):
    found = notes(train=TRAIN, test=TEST, key=f"w w.3 {label}\nw w.4 1")
    assert f"“{label}”" in found.partition("may be meant alike")[2]


def test_senses_that_only_share_a_part_are_not_called_alike():
    senses = ["1", "1.1", "1.10", "1,2", "money", "money%1:21:00::"]
    assert notes(train=lexelt("w", *(instance(f"w.{n}", sense) for n, sense in enumerate(senses)))) == ""


def test_a_stray_field_in_a_key_is_the_commonest_unknown_sense():
    found = notes(train=TRAIN, test=TEST, key="w w.3 rare or money\nw w.4 1 or money")
    assert found == "Test instances with a sense that the training data lacks: 2. The commonest: or, rare"


def test_a_few_senses_unseen_in_training_are_usual():
    test = lexelt("w", instance("t", "rare"), *(instance(f"t{n}", "money") for n in range(30)))
    assert notes(train=TRAIN, test=test) == ""


def test_a_key_that_comes_later_is_held_against_the_stored_senses():
    stored = record("en", train=TRAIN, test=TEST, inventory="lemma,sense\nw,money\nw,1\n").lexelts
    for each in stored[0].instances:
        each.line = 0
    added = assemble([read_file(source("w w.3 mony"), "key")], "en", stored=stored)
    assert added.notes == ["Labels that the definitions lack, kept as senses of their own: 1 in all: mony (w)"]


@pytest.mark.parametrize(
    "key",
    [
        "Lexelt\tID\tSense\nw\tw.3\t1\tmoney\nw\tw.4\t1",
        "Headword Citation Meaning\nw w.3 1 money\nw w.4 1",
        "lemma\tid\tgold\tnote\nw\tw.3\t1; money\tsure\nw\tw.4\t1\t",
        "My key\nid,sense\nw.3,1 or money\nw.4,1\n",
        '{"id": "w.3", "senses": [1, "money"]}\n{"id": "w.4", "Senses": 1}\n',
    ],
)
def test_a_key_with_a_header_or_as_a_table(key):
    found = record("en", train=TRAIN, test=TEST, key=key)
    assert [each.senses for each in found.lexelts[0].instances[2:]] == [("1", "money"), ("1",)]
    assert found.notes == (["key: columns that were not read: “note”."] if "note" in key else [])


def test_a_table_of_ids_and_senses_is_a_key_unless_it_defines_them():
    assert propose(source("lexelt,id,sense\nw,w.3,a\n", "a.csv")).role == "key"
    assert propose(source("lexelt,id,sense,gloss\nw,7,a,the first\n", "a.csv")).role == "inventory"


def test_a_key_with_no_words_is_not_taken_for_abstentions():
    (word,) = record("en", train=TRAIN, test=TEST, key="w.3 money\nw.4 1").lexelts
    assert [each.senses for each in word.instances[2:]] == [("money",), ("1",)]


def test_a_key_gives_an_instance_one_set_of_senses():
    assert notes(train=TRAIN, test=TEST, key="w w.3 1 money\nw w.4 1\nw w.3 money 1") == ""
    with pytest.raises(InputError, match="line 3: line 1 has other senses"):
        notes(train=TRAIN, test=TEST, key="w w.3 1\nw w.4 1\nw w.3 money")


@pytest.mark.parametrize("line", ["money,2,top", "money;2;top", '"money","2","top"'])
def test_a_sense_map_with_another_separator_is_refused(line):
    with pytest.raises(InputError, match="separated by spaces"):
        notes(train=TRAIN, sensemap=line)


def test_a_sense_map_that_changes_no_score_is_noted():
    assert notes(train=TRAIN, sensemap="money 2 top") == ""
    assert "links none of the senses" in notes(train=TRAIN, sensemap="other 2 top")


def test_a_dash_is_not_a_sense():
    with pytest.raises(InputError, match="may mean no sense"):
        read("lemma,context,sense\nbank,a bank,-\n")


def test_of_two_columns_of_senses_the_user_chooses():
    table = "lemma,context,label,gold\nbank,a bank,guess,truth\n"
    with pytest.raises(InputError, match="could be in “label” or “gold”"):
        read(table)
    assert "senses" not in propose(source(table, "rows.csv")).columns
    chosen = read(table, columns={"senses": "gold"})
    assert (chosen.instances[0].senses, chosen.notes) == (("truth",), ["columns that were not read: “label”."])


def test_a_key_that_only_late_records_have_is_read():
    rows = [{"lemma": "bank", "context": f"bank {n}"} for n in range(30)]
    rows[-1]["sense"] = "money"
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    assert read(lines, "rows.jsonl").instances[-1].senses == ("money",)
    assert propose(source(lines, "rows.jsonl")).columns["senses"] == "sense"


def test_a_split_column_by_its_other_names():
    table = "lemma,context,Partition\nbank,a bank,validation\nbank,the bank,TEST\n"
    assert [each.split for each in read(table).instances] == ["train", "test"]


def test_a_split_column_may_mark_only_the_test_rows():
    table = "lemma,context,sense,split\nbank,a bank,x,\nbank,the bank,x,test\n"
    assert propose(source(table, "with test.csv")).role == "train"
    assert [each.split for each in read(table).instances] == ["train", "test"]


def test_a_sense_s_number_is_its_id_before_its_wording():
    (sense,) = read("headword,Sense no.,sense\nbank,1,a firm\n", role="inventory").senses
    assert sense.id == "1"


def test_a_sense_list_keeps_any_example_and_the_forms_left_out():
    senses = [
        SenseRecord("draw", "v", "a", examples=("A | B", "C"), left_out=("drew",)),
        SenseRecord("draw", "v", "b", examples=('["quoted"]',)),
    ]
    listed = "".join(sense_list_lines(senses))
    assert read(listed, role="inventory").senses == senses
    (word,) = record("en", text="We drew it. They draw it.", inventory=listed).lexelts
    assert [each.context.text[slice(*each.context.spans[0])] for each in word.instances] == ["draw"]


def test_a_role_against_the_file_s_own_split_is_noted():
    assert "says that it is train data, but was read as test" in notes(test="lemma,context,split\nbank,a bank,train\n")


@pytest.mark.parametrize(
    ("name", "role"), [("bank_TestSet.csv", "test"), ("dev/test.csv", "test"), ("val.csv", "train")]
)
def test_the_split_that_a_name_proposes(name, role):
    assert propose(source("lemma,context,sense\nbank,a bank,x\n", name)).role == role


def test_a_sense_list_with_a_dictionary_s_headers():
    table = "Headword,Part of speech,Sense ID,Meaning,parent_id,Notes\nbank,noun,1,a firm,,\nbank,noun,2,its house,1,\n"
    found = read(table, role="inventory")
    assert (found.senses[1].definition, found.senses[1].parent) == ("its house", "1")
    assert found.notes == ["columns that were not read: “Notes”."]
    with pytest.raises(InputError, match="columns lemma and sense; say which they are among “Wort, Lesart”"):
        read("Wort,Lesart\nBank,1\n", role="inventory")


def test_markup_between_sentences_parts_words():
    context = "<s>It shut.</s><s>The<br/><head>bank</head> <lb/>fa<hi>il</hi>ed</s>"
    (word,) = record(train=lexelt("w", instance("1", context=context))).lexelts
    found = word.instances[0].context
    assert (found.text, found.text[slice(*found.spans[0])]) == ("It shut. The bank failed", "bank")


def test_a_form_to_leave_out_that_was_never_met_is_noted():
    files = [
        read_file(source("We found it. They find it."), "text"),
        read_file(source("lemma,sense\nfind,1"), "inventory"),
    ]
    found = assemble(files, "en", Sampling(left_out={"find": ["Found", "fuonded"]}))
    assert "Forms to leave out that are not in the text: fuonded (find)." in found.notes


def test_an_archive_of_another_kind_is_named(tmp_path):
    (packed := tmp_path / "all.tar.xz").write_bytes(lzma.compress(b"anything"))
    with pytest.raises(InputError, match="packed with xz"):
        Source.from_path(packed)


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_table_with_contexts_is_a_key_or_answers_when_given_as_such(separator):
    table = "lexelt,id,sense,sentence\nw,w.3,money,the word here\nw,w.4,1,the word here\n".replace(",", separator)
    keyed = record("en", train=TRAIN, test=TEST, key=table).lexelts[0].instances[2:]
    for read_back in (keyed, read_answers(source(table))):
        assert [each.senses for each in read_back] == [("money",), ("1",)]
    assert propose(source(table, "a.csv")).role == "train"


def test_one_table_has_the_key_and_a_system_s_predictions():
    table = "id,gold,Prediction,sentence\n1,a,b,some words\n"
    assert [read(source(table))[0].senses for read in (read_key, read_answers)] == [("a",), ("b",)]
    with pytest.raises(InputError, match="line 1: the answers could be in “gold” or “svm”"):
        read_answers(source(table.replace("Prediction", "svm")))


def test_a_key_s_part_of_speech_tells_equal_ids_apart():
    test = "id,lemma,pos,sentence\n4,bank,n,the bank\n4,bank,v,they bank\n"
    found = record("en", test=test, key="id,lemma,pos,sense\n4,bank,verb,tilt\n4,bank,n,money\n")
    assert {word.name: word.instances[0].senses for word in found.lexelts} == {
        "bank.n": ("money",),
        "bank.v": ("tilt",),
    }


ASKED = "id,lemma,sentence\n1,bank,we sat on the bank all day\n2,bank,the bank has lent us more\n"
ANSWERED = "id,lemma,sentence,sense\n1,bank,we sat on the bank all day,river\n2,bank,the bank has lent us more,money\n"


@pytest.mark.parametrize("answered", [ANSWERED, ANSWERED.replace("id,", "number,")])
def test_the_test_set_with_its_answers_is_refused_as_training_data(answered):
    with pytest.raises(InputError, match="train, line 2: these are the test instances of test with answers"):
        record("en", train=answered, test=ASKED)


def test_a_test_instance_that_is_also_trained_on_is_noted():
    train = "id,lemma,sentence,sense\n7,bank,we sat on the bank all day,river\n8,bank,another bank altogether,money\n"
    assert "also in the training data: 1 (1). Their twins there are left out of training." in notes(
        train=train, test=ASKED
    )


def test_offsets_that_land_on_another_word_are_noted():
    rows = [
        "bank,0,3,The bank is open",
        "bank,4,9,the banks of a bank",
        "go,2,6,I went for good",
        "bank,6,9,banks are shut",
    ]
    found = notes(unlabelled="\n".join(["lemma,start,end,sentence", *rows]))
    assert found.endswith("though the lemma is in the context: 2. See line 2 (“The”), line 5 (“are”)")


def test_offsets_that_mostly_land_on_other_words_are_refused_but_not_irregular_forms():
    astray = ["bank,4,7,The old bank fell", "bank,0,2,We saw a bank", "bank,0,5,Money in a bank", "bank,2,6,A bank"]
    with pytest.raises(InputError, match=r"line 2: .* 3 of 4, in line 2 \(“old”\)"):
        notes(unlabelled="\n".join(["lemma,start,end,sentence", *astray]))
    irregular = [f"be,{n},{n + len(form)},{'I' * (n - 1)} {form} to be" for n in (2, 3) for form in ("is", "was", "am")]
    assert "in the context: 6." in notes(unlabelled="\n".join(["lemma,start,end,sentence", *irregular]))


def test_a_word_with_and_without_its_part_of_speech_is_noted():
    table = "lexelt,sense,context\nbank.n,a,a bank\nbank.v,b,to bank\n"
    assert notes(train=table) == ""
    assert notes(train=f"{table}bank,a,the bank\n").endswith("spelt almost alike: bank and bank.n and bank.v")


def test_a_merged_sense_needs_its_parent():
    with pytest.raises(InputError, match="line 2: a merged sense needs"):
        record("en", train=TRAIN, inventory="lemma,sense,retired\nw,1,merged\n")


def test_answers_are_not_read_from_one_of_two_columns_of_senses():
    table = "id,label,system,confidence\n1,a,b,0.5\n2,b,a,0.7\n"
    with pytest.raises(InputError, match="could be in “label” or “system”"):
        read_answers(source(table))
    assert [line.senses for line in read_answers(source(table.replace("system", "y_pred")))] == [("b",), ("a",)]
    assert len(read_answers(source("id,label,confidence\n1,a,0.5\n2,b,0.7\n"))) == 2


def test_a_key_with_no_words_matches_the_ids_that_only_one_word_has():
    test = lexelt("v", instance("1")) + lexelt("w", instance("1"), instance("2"))
    found = record("en", test=test, key="id,sense\n1,a\n2,b\n")
    assert [each.senses for word in found.lexelts for each in word.instances] == [(), (), ("b",)]
    assert "1 line matched no instance: line 2" in found.notes[0]
