import io
import json
import unicodedata
from datetime import date

import pytest

from corpora.formats.parts import limits
from corpora.formats.parts.archives import Unpacker
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose, read_file
from corpora.formats.source import Source
from tests.corpora.formats.samples import workbook
from tests.support import source

HEADER = ["lexelt", "id", "sense", "context"]
ROWS = [["órgano.n", "007", "1.10", "El [[órgano]] sonó; bien"], ["órgano.n", "8", "1.1", "Dos [[órganos]]"]]
EXPECTED = [("007", ("1.10",), "El órgano sonó; bien", "órgano"), ("8", ("1.1",), "Dos órganos", "órganos")]
CLEAN = "".join(",".join(row) + "\n" for row in [HEADER, *ROWS])


def read(data, name="rows.csv", role="train", **options):
    (unpacked,) = Unpacker().unpack(name, io.BytesIO(source(data).data))
    return read_file(Source(*unpacked, **options), role).contents


def described(contents):
    return [(i.id, i.senses, i.context.text, i.context.text[slice(*i.context.spans[0])]) for i in contents.instances]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "".join(";".join(f'"{cell}"' for cell in row) + "\n" for row in [HEADER, *ROWS]),
        "Pilot study, March\n\n" + CLEAN.replace("lexelt,id,sense,context", "Lexelt, ID, SENSE, Context") + ",,,\n\n",
        unicodedata.normalize("NFD", CLEAN),
        "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in ROWS).replace('"1.10"', "1.10"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved):
    assert described(read(saved)) == EXPECTED


def test_a_workbook_reads_like_its_csv():
    assert described(read(workbook(["Pilot"], [], HEADER, *ROWS), "book.xlsx")) == EXPECTED


def test_a_workbook_s_columns_are_read_however_far_to_the_right():
    rows = [[*row[:2], *[None] * 300, *row[2:]] for row in (HEADER, *ROWS)]
    assert described(read(workbook(*rows), "book.xlsx")) == EXPECTED


def test_a_sheet_with_too_many_cells_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 11)
    with pytest.raises(InputError, match="a sheet has at most 11 cells"):
        read(workbook(HEADER, *ROWS), "book.xlsx")


@pytest.mark.parametrize("cell", [1.1, date(2020, 1, 10)])
def test_a_sense_that_the_spreadsheet_converted_is_refused(cell):
    with pytest.raises(InputError, match=r"line 2: the senses .* is stored as a number or a date"):
        read(workbook(HEADER, ["w", "1", cell, "a [[w]]"]), "book.xlsx")


@pytest.mark.parametrize(
    "table",
    [
        "lemma,context\nbank,😀 the <head>banks</head> shut",
        "lemma,context,start,end\nbank,😀 the banks shut,6,11",
        "lemma,context,target\nbank,😀 the banks shut,banks",
        "lemma,left,kwic,right\nbank,😀 the,banks,shut",
    ],
)
def test_each_way_of_giving_the_target(table):
    (instance,) = read(table).instances
    assert (instance.context.text, instance.context.spans) == ("😀 the banks shut", ((6, 11),))


@pytest.mark.parametrize("row", ["bank,a riverbank,7,11,", "bank,a banknote,2,6,", "bank,the banks,4,8,bank"])
def test_offsets_may_give_part_of_a_word(row):
    (instance,) = read(f"lemma,context,start,end,target\n{row}").instances
    assert instance.context.text[slice(*instance.context.spans[0])] == "bank"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("bank,a the banks shut,7,12", "give “anks ”, not a whole word"),
        ("bank,the bank,4,99", "not a whole word"),
        ("bank,the banks shut,4,8", "give “bank”, not a whole word"),
        ("bank,two riverbanks,9,13", "the end is just past the target"),
        ("bank,the bank,four,8", "two whole numbers"),
        ("bank,bank on the bank,,", "in the context 2 times"),
        ("bank,the shore,,", "no target is marked"),
        (",the [[bank]],,", "the lexelt is missing"),
        ("bank,well, the [[bank]],,,x", "more cells than the header"),
        ('bank,"the [[bank]],,', "quotation marks"),
    ],
)
def test_a_bad_row_gets_its_line_and_cause(row, cause):
    with pytest.raises(InputError, match=f"rows.csv, line 3: .*{cause}"):
        read(f"lemma,context,start,end\nbank,a [[bank]],,\n{row}\n")


def test_columns_with_other_names_are_offered_and_can_be_mapped():
    table = "Wort;Satz;Lesart\nBank;Die [[Bank]];Geld\n"
    proposal = propose(Source("de.csv", table.encode()), "train")
    assert (proposal.header, "say which they are" in proposal.problem) == (["Wort", "Satz", "Lesart"], True)
    (instance,) = read(table, columns={"lexelt": "wort", "context": "Satz", "senses": "Lesart"}).instances
    assert (instance.lexelt, instance.senses) == ("Bank", ("Geld",))


def test_the_preview_shows_the_text_as_the_named_encoding_reads_it():
    data = "lemma,context\nкот,Мой [[кот]]\n".encode("koi8-r")
    assert "Мой [[кот]]" in propose(Source("a.csv", data, "koi8-r")).preview
    assert "is not utf-8" in propose(Source("a.csv", data, "utf-8")).problem


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("bank,n,a,\nbank,n,a,", "line 3: sense “a” of “bank” is listed twice; see line 2"),
        ("bank,n,a,\nbank,n,b,c", "line 3: the parent “c” is not a sense"),
        ("bank,n,a,b\nbank,n,b,a", "line 3: a cycle"),
        ("bank,x,a,", "line 2: “x” is not a part of speech"),
    ],
)
def test_a_bad_sense_list_is_refused_with_the_row(rows, cause):
    with pytest.raises(InputError, match=cause):
        read(f"lemma,pos,sense,parent\n{rows}\n", role="inventory")
