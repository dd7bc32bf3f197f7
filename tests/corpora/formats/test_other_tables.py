"""Tables as other programs and other projects write them."""

import io
import json
import unicodedata
import zipfile

import pyarrow
import pyarrow.parquet
import pytest

from corpora.formats.parts import limits
from corpora.formats.parts.archives import Unpacker
from corpora.formats.parts.companions import companions
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose
from tests.corpora.formats.samples import workbook
from tests.corpora.formats.test_tables import EXPECTED, HEADER, ROWS, described, read
from tests.support import record, source

RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def parquet(records, metadata=None):
    data = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records, metadata=metadata), data)
    return data.getvalue()


@pytest.mark.parametrize("data", [json.dumps(RECORDS), json.dumps(RECORDS, indent=2), parquet(RECORDS)], ids=type)
def test_an_array_and_parquet_read_like_any_table(data):
    assert described(read(data, "rows")) == EXPECTED


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Dos [[órganos]]", "Dos", "line 8: no target is marked"),
        ('"8",', '"8"', "line 11: not valid JSON"),
        ("}\n]", "}", "line 13: not valid JSON"),
        ("}\n]", "}, 3]", "line 13: expected a JSON object"),
    ],
)
def test_a_fault_in_an_array_has_its_line(old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(json.dumps(RECORDS, indent=2, ensure_ascii=False).replace(old, new), "rows.json")


def test_parquet_s_numbers_and_class_names():
    rows = [{"id": 1.0, "word": "w", "text": "a w", "label": 1}, {"id": 2.0, "word": "w", "text": "w b", "label": -1}]
    features = {"info": {"features": {"label": {"names": ["river", "money"], "_type": "ClassLabel"}}}}
    instances = read(parquet(rows, {"huggingface": json.dumps(features)}), encoding="utf-16").instances
    assert [(each.id, each.senses) for each in instances] == [("1", ("money",)), ("2", ())]


def test_parquet_that_is_cut_short_or_too_large_is_refused(monkeypatch):
    with pytest.raises(InputError, match="damaged or cut short"):
        read(parquet(RECORDS)[:-20])
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 20_000)
    with pytest.raises(InputError, match="one file is at most"):
        read(parquet(RECORDS * 1000))


@pytest.mark.parametrize("cell", ["4:8", "4-8", "4 – 8", "(4, 8)", "[4, 8]", "[[4, 8]]", "16-21,4-8"])
def test_a_range_in_one_cell(cell):
    (instance,) = read(f"lemma\tcontext\tspans\nbank\tThe bank of all banks\t{cell}\n").instances
    assert instance.context.spans[0] == (4, 8)


def test_a_cell_that_is_more_than_ranges_is_refused():
    with pytest.raises(InputError, match=r"line 2: .* a range such as 4:8"):
        read("lemma\tcontext\tspans\nbank\tThe bank\t4:8:9\n")


def test_dwug_s_uses():
    header = "lemma\tpos\tgrouping\tidentifier\tcontext\tindexes_target_token\tcontext_pos\n"
    for context in ('"Board" the planes', '"""Board"" the planes"'):
        (instance,) = read(f"{header}plane_nn\tnn2@\t1\tu1\t{context}\t12:18\tvv at nn2\n", "uses.csv").instances
        assert (instance.lexelt, instance.id, instance.fields) == ("plane.n", "u1", {"grouping": "1"})
        assert instance.context.text == '"Board" the planes'


def test_russe_s_positions_that_give_other_words_are_passed_over():
    header = "context_id\tword\tgold_sense_id\tpredict_sense_id\tpositions\tcontext\n"
    contents = read(f"{header}5\tлук\t2\t1\t9-13,1-4,4-4\t вот тут луки\n")
    assert described(contents) == [("5", ("2",), "вот тут луки", "луки")]
    assert "passed over: 1. See line 2" in contents.notes[-1]


@pytest.mark.parametrize(("name", "size"), [("dwug-plane-uses.csv", 200), ("russe-wiki-train.csv", 439)])
def test_the_published_tables_need_no_flags(public_data, name, size):
    contents = read((public_data / "other-tables" / name).read_bytes(), name)
    assert len(contents.instances) == size
    assert {target[:2].lower() for *_, target in described(contents)} == {i.lexelt[:2] for i in contents.instances}


@pytest.mark.parametrize(
    "table",
    [
        "Lemma,Left context,Node,Right context,Sense\nbank,Yes. To the,banks,on Monday,money\n",
        "corpus,news\nReference,Left,Kwic,Right,Sense\nd1,Yes.</s><s>To the,banks,on Monday</s>,money\n",
        "File\tLeft Context\tHit\tRight Context\tsense\na.txt\tYes. To the\tbanks\ton Monday\tmoney\n",
    ],
)
def test_a_concordance_with_or_without_a_lemma(table):
    proposal = propose(source(table, "lines.csv"))
    assert (proposal.role, {"left", "target", "right"} <= proposal.columns.keys()) == ("train", True)
    (word,) = record("en", train=table).lexelts
    assert (word.name, word.instances[0].context.text) == ("bank", "Yes. To the banks on Monday")


def test_a_sense_list_takes_its_own_of_an_import_s_columns():
    columns = {"lemma": "Wort", "sense": "Nr", "definition": "Sinn", "lexelt": "Stichwort", "senses": "parent"}
    senses = read("Wort;Nr;Sinn;parent\nBank;1;Geld;\nBank;2;Haus;1.0\n", role="inventory", columns=columns).senses
    assert [(each.lemma, each.id, each.definition, each.parent) for each in senses] == [
        ("Bank", "1", "Geld", ""),
        ("Bank", "2", "Haus", "1"),
    ]


def test_a_key_s_ids_and_labels_may_be_near_misses():
    test = "id,lemma,text\n7,bank,a bank\nB8,bank,the bank\n"
    made = record("en", test=test, key="id,sense\n7.0,Money\nb8,2.0\n", inventory="lemma,sense\nbank,money\nbank,2\n")
    assert [each.senses for each in made.lexelts[0].instances] == [("money",), ("2",)]


def test_what_counts_as_a_readme():
    readmes = ["README", "d/sv_README.txt", "book.xlsx/Read me", "readme.en.md", "LICENSE"]
    assert list(companions([*readmes, "bread meal.txt", "license.txt", "readme_examples.csv"])) == readmes


def test_excel_s_escaped_carriage_return_is_no_text():
    row = ["w", "1", "a_x000D_", "One_x000D_\ntwo [[w]]"]
    expected = [("1", ("a",), "One\ntwo w", "w")]
    assert described(read(workbook(HEADER, row), "book.xlsx")) == expected
    assert described(read(json.dumps(dict(zip(HEADER, row, strict=True))))) == expected


@pytest.mark.parametrize(("cell", "cause"), [("=A1", "D2 has a formula with no stored value"), ("#REF!", "#REF!")])
def test_a_cell_without_a_value_is_named_if_it_is_needed(cell, cause):
    with pytest.raises(InputError, match=f"line 2: the senses cannot be read: cell .*{cause}"):
        read(workbook(["lemma", "id", "text", "sense"], ["w", "1", "a w", cell]), "book.xlsx")
    assert (
        read(workbook(["lemma", "id", "text", "sum"], ["w", "1", "a w", cell]), "book.xlsx").instances[0].fields == {}
    )


def test_a_zip_member_s_name_in_utf_8_survives_without_its_flag():
    name = unicodedata.normalize("NFD", "café.txt").encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("x" * len(name), "text")
    for written, meant in ((name, "café.txt"), ("caféx.text".encode("cp437"), "caféx.text")):
        data = packed.getvalue().replace(b"x" * len(name), written)
        assert [name for name, _ in Unpacker().unpack("a.zip", io.BytesIO(data))] == [f"a.zip/{meant}"]


@pytest.mark.parametrize("row", ["def\t0\tchecked\tuna banca", "def\t0\tuna banca\tchecked", "lemma\tchecked\tbanca"])
def test_a_column_inserted_into_a_wordnet_table_is_refused(row):
    with pytest.raises(InputError, match=r"line 2: .* more cells"):
        read(f"00000001-n\tita:lemma\tbanco\t3\n00000001-n\tita:{row}\n", role="inventory")
