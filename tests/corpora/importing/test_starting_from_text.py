"""Text and a list of lemmas make a corpus, with senses from any kind of inventory or from none."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose, read_file
from corpora.importing.matching.assemble import assemble
from corpora.importing.matching.searching import offer_words
from corpora.models import Corpus, Upload
from tests.small_wordnet import BANKS, FILES, write_wordnet
from tests.support import do_jobs, source, upload

TEXT = """The mice lived in the bank of the river. A mouse does not trust banks, and the slope was damp.
They walked down the slope to the bank, where the river was wide. The children would always play beside it.
"""
ITALIAN = "Il medico ha aumentato la dose del farmaco, perché le dosi precedenti non avevano avuto alcun effetto."
OMW = """# Prova\tita\thttp://example.org\tCC0
00000100-n\tita:lemma\tdose
00000100-n\tita:def\t0\tquantità di un farmaco
00000200-n\tita:lemma\tdose
00000200-n\tita:lemma\tporzione
"""


def read(**texts):
    files = [read_file(source(text, role), role) for role, text in texts.items() if role != "wordnet"]
    return files + [read_file(source(text, name), "inventory") for name, text in texts.get("wordnet", {}).items()]


def found(corpus):
    return {word.name: (len(word.instances), list(word.senses)) for word in corpus.lexelts}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list", "bank.n\nmouse\nriver bank\n"),
        ("list.txt", "\ufeff# mine\r\nbank-n\r\n\r\n mouse \r\nriver_bank\r\nmouse\r\n"),
        ("list.txt", "lemma\nbank (noun)\nmouse, river bank"),
        ("list.txt", "bank\tNOUN\nmouse\nriver bank"),
        ("list.csv", "Word;POS;count\nbank;n;3\nmouse;;2\nriver bank;;1\n"),
    ],
)
def test_a_list_as_people_write_it(name, text):
    assert read_file(source(text, name), "words").contents.words == [("bank", "n"), ("mouse", ""), ("river_bank", "")]


@pytest.mark.parametrize("line", ["one two three four five six seven eight nine ten eleven", "?!", "b" * 300])
def test_a_line_that_is_no_lemma_is_refused(line):
    with pytest.raises(InputError, match="list, line 2"):
        read_file(source(f"bank\n{line}\n", "list"), "words")


@pytest.mark.parametrize(
    ("name", "text", "role"),
    [("lemmas.txt", "bank\nmouse", "words"), ("a.txt", "bank.n\nrun.v", "words"), ("a.txt", "The\nbank\n.", "text")],
)
def test_a_dropped_list_is_told_from_text(name, text, role):
    assert propose(source(text, name)).role == role


def test_words_need_no_senses():
    assert found(assemble(read(text=TEXT, words="bank.n\nplay\nzebra"), "en")) == {"bank.n": (3, []), "play": (1, [])}


def test_only_the_listed_words_are_taken_from_a_wordnet():
    corpus = assemble(read(text=TEXT, words="bank\nbank.n\nriver.n", wordnet=FILES), "en")
    assert found(corpus) == {"bank.n": (3, BANKS), "river.n": (2, [])}
    assert corpus.notes == ["The definitions lack 1 word: river.n."]


def test_only_the_listed_words_are_taken_from_a_sense_list_with_their_forms():
    senses = "lemma,pos,sense,forms\nbank,n,shore,slope\nmouse,n,rodent,\n"
    assert found(assemble(read(text=TEXT, words="bank", inventory=senses), "en")) == {"bank": (5, ["shore"])}


def test_a_list_without_text_is_refused():
    with pytest.raises(InputError, match="needs text"):
        assemble(read(train="lexelt,context,sense\nbank.n,The [[bank]].,a\n", words="mouse"), "en")


def test_with_no_list_the_frequent_words_are_offered():
    assert offer_words(read(text=TEXT, wordnet=FILES), "en") == [("bank.n", 3, 2), ("mouse.n", 2, 2)]
    assert offer_words(read(text=ITALIAN), "it")[0] == ("dose", 2, None)
    with pytest.raises(InputError, match=r"commonest content words are: bank\.n, "):
        assemble(read(text=TEXT), "en")


@pytest.mark.parametrize(
    ("language", "text", "first"),
    [
        ("en", "She deposited her wages. He deposited cash.", ("deposit.v", 2)),
        ("zh", "我去银行存钱。这家银行今天关门了。他在银行工作。", ("银行", 3)),
        ("ja", "銀行に行きました。銀行で待ちました。", ("銀行", 2)),
        ("th", "ฉันไปธนาคารเมื่อวาน ธนาคารปิดแล้ว เขาทำงานที่ธนาคาร", ("ธนาคาร", 3)),
        ("ko", "배가 항구에 들어왔다. 우리는 배를 탔다. 그는 배에 있다.", ("배", 3)),
        ("de", "Das Schloss ist alt. Die Schlösser sind teuer. Er schloss die Tür.", ("Schloss", 2)),
        ("tr", "Işık yandı. Bu ışık güzel.", ("ışık", 2)),
    ],
)
def test_the_offer_is_of_whole_lemmas_that_are_then_found(language, text, first):
    word, uses = first
    assert offer_words(read(text=text), language)[0] == (word, uses, None)
    assert found(assemble(read(text=text, words=word), language))[word][0] == uses


def test_with_no_list_all_of_a_wordnet_is_looked_for():
    corpus = assemble(read(text=TEXT, wordnet=FILES), "en")
    assert found(corpus).keys() >= {"bank.n", "mouse.n", "slope.n", "damp.a"}
    assert "wet.a" not in " ".join(corpus.notes)
    assert corpus.notes[0].endswith("for a list: bank.n, mouse.n.")


def test_the_language_is_proposed_from_the_text():
    corpus = assemble(read(text=ITALIAN, words="dose", inventory=OMW))
    assert corpus.language == "it"
    assert "taken to be “it”" in corpus.notes[0]
    assert found(corpus) == {"dose": (2, ["00000100-n", "00000200-n"])}
    assert [sense.definition for sense in corpus.lexelts[0].senses.values()] == ["quantità di un farmaco", "porzione"]
    assert assemble(read(train=f"lexelt,context,sense\nriver,{TEXT[:39]},a\nmouse,{TEXT[41:69]},b\n")).language == "en"
    assert assemble(read(text="xq 12", words="xq")).language == "und"


def test_the_command_takes_a_list_and_later_words_need_no_wordnet(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    (text := tmp_path / "text.txt").write_text(TEXT)
    for word, options in (("bank.n", ["--inventory", write_wordnet(tmp_path / "dict")]), ("mouse", ["--add"])):
        (words := tmp_path / "list.txt").write_text(word)
        call_command("import_corpus", "mine", "--text", text, "--words", words, *options)
    words = Corpus.objects.get(language="en").lexelts.all()
    assert [(each.name, each.instances.count(), each.senses.count()) for each in words] == [
        ("bank.n", 3, 2),
        ("mouse", 2, 2),
    ]


def test_words_may_be_typed(api):
    done = upload(api, {"text.txt": TEXT}, name="mine", words="bank.n, slope")
    assert [word.name for word in Corpus.objects.get(pk=done["corpus"]).lexelts.all()] == ["bank.n", "slope"]


def send(client, user, files):
    client.force_login(user)
    sent = [SimpleUploadedFile("file", text.encode()) for text in files.values()]
    return client.post("/uploads/", {"files": sent, "paths": list(files)}).url


def test_the_page_offers_words_and_a_language(client, user):
    page = send(client, user, {"text.txt": TEXT} | FILES)
    client.post(page, {"name": "mine", "preview": ""})
    do_jobs()
    shown = client.get(page).text
    assert 'name="offered" value="mouse.n"' in shown
    assert 'name="language" value="en"' in shown
    assert "line 1: expected a lemma" in client.post(page, {"name": "mine", "words": "?"}).text
    client.post(page, {"name": "mine", "words": "slope", "offered": ["mouse.n"], "preview": ""})
    do_jobs()
    assert Upload.objects.get().forms.keys() == {"slope", "mouse.n"}


def test_like_files_share_a_row_and_its_role(client, user):
    page = send(client, user, {f"{folder}/{n}.txt": TEXT for folder in "ab" for n in range(15)})
    assert client.get(page).text.count('name="role-') == 2
    assert client.get(f"{page}?all").text.count('name="role-') == 30
    files = Upload.objects.get().files
    client.post(page, {"grouped": "1", f"role-{files.get(name='b/0.txt').pk}": "skip", "preview": ""})
    assert {file.name[0]: file.role for file in files.all()} == {"a": "text", "b": "skip"}
    assert files.filter(role="skip").count() == 15
