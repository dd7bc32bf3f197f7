"""A wordnet is stored once, read for any word, and goes with its last corpus."""

import pytest
from django.core.management import call_command

from corpora.deletion import delete_corpus
from corpora.inventories import Hypernym, ListedSense, listed_senses, listed_words
from corpora.models import Corpus, Inventory, InventorySynset, InventoryWord, Sense
from tests.small_wordnet import BANKS, write_wordnet
from tests.support import do_jobs

pytestmark = pytest.mark.django_db(transaction=True)
BANK = "lexelt,context,sense\nbank.n,We sat on the [[bank]].,bank%1:17:01::\n"


@pytest.fixture
def bring(tmp_path):
    def bring(name, *options, table=BANK):
        (tmp_path / "train.csv").write_text(table)
        call_command("import_corpus", name, "--language", "en", "--train", tmp_path / "train.csv", *options)
        return Corpus.objects.get(name=name)

    return bring


def test_words_that_the_corpus_lacks_are_listed_and_are_no_cause_for_a_note(bring, tmp_path):
    corpus = bring("one", "--inventory", write_wordnet(tmp_path / "dict"))
    assert [word.name for word in corpus.lexelts.all()] == ["bank.n"]
    assert corpus.notes == []
    assert listed_words(corpus.pk)["mouse", "n"] == ("mice",)
    senses = listed_senses(corpus.pk, [("bank", "n"), ("River bank", ""), ("damp", "a"), ("bank", "r")])
    assert [sense.key for sense in senses["bank", "n"]] == BANKS
    slope = Hypernym("00000600-n", ("slope",))
    assert senses["River bank", ""] == [
        ListedSense(
            "river_bank%1:17:00::",
            "land beside water",
            ("a steep bank",),
            "00000300-n",
            ("bank", "river bank"),
            (slope,),
        )
    ]
    assert senses["damp", "a"][0].key == "damp%5:00:00:wet:01"
    assert senses["damp", "a"][0].hypernyms == (Hypernym("00000100-a", ("wet",)),)
    assert ("bank", "r") not in senses


def test_it_is_kept_once_and_goes_with_its_last_corpus(bring, tmp_path):
    one = bring("one", "--inventory", write_wordnet(tmp_path / "dict"))
    two = bring("two", "--inventory", write_wordnet(tmp_path / "copy"))
    assert Inventory.objects.count() == 1
    delete_corpus(one)
    do_jobs()
    assert listed_senses(two.pk, [("mouse", "n")])
    delete_corpus(two)
    do_jobs()
    assert not any(model.objects.exists() for model in (Inventory, InventoryWord, InventorySynset))


def test_a_corpus_sees_only_what_came_with_it(bring, tmp_path):
    private = write_wordnet(tmp_path / "private")
    (private / "data.noun").write_text((private / "data.noun").read_text().replace("rodent", "secret"))
    bring("private", "--inventory", private)
    public, bare = bring("public", "--inventory", write_wordnet(tmp_path / "dict")), bring("bare")
    assert listed_senses(public.pk, [("mouse", "n")])["mouse", "n"][0].definition == "a small rodent"
    assert not listed_words(bare.pk)
    assert not listed_senses(bare.pk, [("mouse", "n")])


def test_a_later_word_takes_its_senses_without_another_upload(bring, tmp_path, capsys):
    bring("one", "--inventory", write_wordnet(tmp_path / "dict"))
    bring("one", "--add", table="lexelt,context,sense\nmouse.n,A [[mouse]] ran.,\nvole.n,A [[vole]] ran.,small\n")
    senses = Sense.objects.filter(lexelt__name="mouse.n").values_list("rank", "definition")
    assert list(senses) == [(1, "a small rodent"), (2, "a device that moves a pointer")]
    assert "The definitions lack 1 word: vole.n" in capsys.readouterr().err
