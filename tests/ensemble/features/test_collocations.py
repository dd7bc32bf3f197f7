import pytest

from ensemble.features.collocations import CollocationFinder
from ensemble.learning.config import make_config
from ensemble.learning.dataset import Dataset
from ensemble.learning.members.per_word import models_for
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache
from tests.toy_words import analyse, word_of

ART = [("the <art> of war", "skill")] * 3 + [("a town <art> gallery opened", "art_gallery%1")] * 7


def answers(training, texts, name="art.n", inventory=(), **options):
    word = word_of([*training, *((text, "") for text in texts)], name, inventory=inventory)
    best = run_in_memory([word], make_config(**options))[name]["consensus"].best
    return [word.senses[sense] for sense in best[len(training) :]]


def test_only_ids_that_are_phrases_with_the_lemma_are_collocations():
    senses = ["art%1:06:00::", "work_of_art%1:06:00::", "art_1", "fine arts.S", "oil_painting", "art_form%1", "U"]
    found = CollocationFinder(lambda: analyse("<art>"), "art", "en", "label").find(senses)
    assert {each.words for each in found} == {("work", "of", "art"), ("fine", "art"), ("art", "form")}


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("restrict", [1, 0, 0, 0]), ("label", [1, 1, 0, 0]), ("label_content", [1, 1, 1, 0])],
)
def test_where_each_mode_finds_a_phrase(mode, expected):
    analysis = analyse("two works of <art>", "<art> of work", "the <art> works", "a piece of <art>", pos="n")
    (found,) = CollocationFinder(lambda: analysis, "art", "en", mode).find(["work_of_art"])
    assert found.nearby.tolist() == expected


def test_a_multiword_sense_is_allowed_only_where_its_words_occur():
    texts = ["a town <art> fair opened", "the <art> galleries of war"]
    assert answers(ART, texts) == ["skill", "art_gallery%1"]
    assert answers(ART, texts, collocations="off")[0] == "art_gallery%1"


def test_an_id_that_only_looks_like_a_phrase_is_not_restricted():
    training = [("muddy <bank> with reeds", "bank_river")] * 5 + [("a <bank> loan", "bank_money")] * 5
    assert answers(training, ["reeds on a muddy <bank>"], "bank.n") == ["bank_river"]


@pytest.mark.parametrize("mode", ["restrict", "label"])
def test_a_phrase_in_the_inventory_needs_no_training_instance(mode):
    assert answers(ART, ["an <art> school"], inventory=("art_school%1",), collocations=mode) == ["art_school%1"]


def test_satellites_decide_however_far_away():
    training = [("they <call> the doctor", "phone")] * 8 + [("we <call> {off} a match", "call_off%2")] * 2
    assert answers(training, ["they <call> the doctor and nurse {off}"], "call.v") == ["call_off%2"]


def test_cross_validation_decides_whether_collocational_senses_leave_the_training_data():
    def rows_kept(training):
        config = make_config("swarthmore")
        dataset = Dataset.of([word_of(training, "art.n")], config, MemoryCache())
        return len(models_for(dataset.words["art.n"], config).rows)

    literal = [(f"the <art> of war {number}", "skill") for number in range(10)]
    assert rows_kept(literal + [("an <art> gallery", "art_gallery")] * 10) == 10
    assert rows_kept(literal + [("paintings hang in <art> rooms", "art_gallery")] * 10) == 20
