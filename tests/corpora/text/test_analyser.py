import numpy as np
import pytest

from corpora.text.analyser import BuiltInAnalyser
from corpora.text.analysis import Analysis
from corpora.text.context import Context
from tests.toy_words import analyse, context


def passage(marked, language="en", pos=""):
    return next(BuiltInAnalyser(language).analyse([context(marked)], pos))


@pytest.mark.parametrize(
    ("language", "marked", "lemmas"),
    [
        ("en", "Children <ran> 12 races", ["child", "run", "<number>", "race"]),
        ("es", "<Cantaron> canciones", ["cantar", "canción"]),
        ("sv", "<Barnen> sjunger", ["barn", "sjunga"]),
        ("eu", "<mendian> mendikoak altxatzen altxatu", ["mend", "mend", "altxa", "altxa"]),
        ("yi", "<ביכער>", ["ביכ"]),
        ("und", "<Wugs> blicked", ["wugs", "blicked"]),
    ],
)
def test_lemmas_fall_back_to_stems_and_then_to_words(language, marked, lemmas):
    assert passage(marked, language).layers["lemma"] == lemmas


@pytest.mark.parametrize(
    ("marked", "pos", "tag"),
    [
        ("They will <book> it", "", "VB"),
        ("It was a long <take>", "", "NN"),
        ("She has <walked> home", "v", "VBN"),
        ("She <walked> home", "v", "VBD"),
        ("Nobody <banks> here", "v", "VBZ"),
    ],
)
def test_english_tags_heed_context_and_the_known_part_of_speech(marked, pos, tag):
    found = passage(marked, pos=pos)
    assert found.layers["tag"][found.tokens.target] == tag


@pytest.mark.parametrize(
    ("language", "pos", "marked", "expected"),
    [
        (
            "en",
            "v",
            "The clerk has <drawn> a large cheque on the account.",
            {"subject": "clerk", "object": "cheque", "preposition": "on", "prepositional object": "account"},
        ),
        ("en", "v", "They <turned> it down.", {"object": "it", "particle": "down"}),
        ("en", "v", "The curtain was <drawn>.", {"object": "curtain"}),
        ("en", "n", "They robbed the old <bank>.", {"object of": "robbed", "modifier": "old", "determiner": "the"}),
        ("en", "n", "An ancient stone <church> stands here.", {"subject of": "stands", "modifier": "stone"}),
        ("en", "n", "The <bank> manager left.", {"modifies": "manager"}),
        ("en", "a", "It was a <cool> summer evening.", {"modifies": "evening"}),
        ("es", "a", "Tiene una idea muy <clara>.", {"modifies": "idea"}),
        ("es", "v", "Ella <toca> la guitarra española.", {"subject": "ella", "object": "guitarra"}),
        ("sv", "v", "Hon <läser> en bok.", {"subject": "hon", "object": "bok"}),
        ("eu", "v", "Mutilak harria <altxatu> du.", {"object": "harria"}),
    ],
)
def test_relations(language, pos, marked, expected):
    found = passage(marked, language, pos)
    assert {name: found.layers["word"][token] for name, token in found.relations.items()}.items() >= expected.items()


def test_relations_stop_at_the_end_of_the_sentence():
    assert "object" not in passage("They <left>. Money talks.", pos="v").relations


def test_basque_endings_stand_for_case():
    assert passage("<etxetik> lagunarekin", "eu").layers["case"] == ["ablative", "comitative"]


def test_the_files_tags_are_used_in_any_language():
    tagged = Context("a b", ((0, 1),), tags=((0, 1, "X1"), (2, 3, "X2")))
    for language in ("en", "es", "und"):
        assert next(BuiltInAnalyser(language).analyse([tagged], "")).layers["tag"] == ["X1", "X2"]


def test_an_analysis_survives_being_kept():
    analysis = analyse("They <call> {off} the game.", "A <call> came.")
    kept = Analysis.from_bytes(analysis.to_bytes())
    for name in Analysis.__dataclass_fields__:
        np.testing.assert_equal(getattr(kept, name), getattr(analysis, name))


def test_tags_can_be_shortened():
    short = analyse("Dogs <barked>", tag_form="one")
    assert [short.symbols[symbol] for symbol in short.read("tag", np.arange(2))] == ["N", "V"]
