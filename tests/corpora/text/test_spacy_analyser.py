"""The mapping from a parse, which needs no spaCy. The parses are in the two styles that its models give."""

import json
from dataclasses import replace

import pytest

from corpora.text import spacy_analyser
from corpora.text.parses import ParsedToken, analysed_from_parse
from corpora.text.spacy_analyser import SpacyAnalyser, why_unusable
from corpora.text.tokens import tokenise
from tests.toy_words import context

ENGLISH_STYLE = [
    ("PRON", "nsubj", 1),
    ("VERB", "ROOT", 1),
    ("NOUN", "dobj", 1),
    ("ADP", "prep", 1),
    ("NOUN", "pobj", 3),
]
UNIVERSAL_STYLE = [
    ("PRON", "nsubj", 1),
    ("VERB", "ROOT", 1),
    ("NOUN", "obj", 1),
    ("ADP", "case", 4),
    ("NOUN", "obl", 1),
]


def parsed(marked, style):
    lemmas = ["she", "draw", "water", "from", "well"]
    parse = [ParsedToken(lemma, tag, "", "Acc", *arc) for lemma, (tag, *arc) in zip(lemmas, style, strict=True)]
    return analysed_from_parse(context(marked), tokenise(context(marked)), parse)


@pytest.mark.parametrize("style", [ENGLISH_STYLE, UNIVERSAL_STYLE])
def test_both_styles_of_parse_give_the_same_relations(style):
    verb = parsed("She <drew> water from wells", style)
    assert verb.relations == {"subject": 0, "object": 2, "preposition": 3, "prepositional object": 4}
    assert parsed("She drew <water> from wells", style).relations == {"object of": 1}
    assert parsed("She drew water from <wells>", style).relations == {"governing preposition": 3, "attached to": 1}


def test_lemmas_tags_and_case_come_from_the_parse():
    passage = parsed("She <drew> water from wells", UNIVERSAL_STYLE)
    assert [passage.layers[layer][1] for layer in ("word", "lemma", "tag", "case")] == ["drew", "draw", "VERB", "Acc"]
    assert passage.classes == "PVNIN"


def test_a_pipeline_without_a_parser_gives_no_relations():
    assert parsed("She <drew> water from wells", [("X", "", 0)] * 5).relations is None


def test_the_reason_tells_a_missing_library_from_a_missing_model(monkeypatch, tmp_path):
    monkeypatch.setattr(spacy_analyser, "find_spec", lambda name: None)
    assert "pip install" in why_unusable(str(tmp_path))
    monkeypatch.setattr(spacy_analyser, "find_spec", lambda name: name == "spacy" or None)
    assert "neither an installed pipeline nor a folder" in why_unusable(str(tmp_path))
    assert why_unusable(pipeline_files(tmp_path / "xx_small-1.0", [])) is None
    assert why_unusable(str(tmp_path)) is None


def test_the_description_follows_the_pipelines_components(tmp_path):
    analyser = SpacyAnalyser(pipeline_files(tmp_path / "xx_small", ["morphologizer"]))
    assert analyser.describe(tagged=False) == (None, "tags from spaCy's xx_small", None)


def pipeline_files(folder, components):
    folder.mkdir()
    (folder / "config.cfg").touch()
    (folder / "meta.json").write_text(json.dumps({"pipeline": components}))
    return str(folder)


def test_a_sentence_is_parsed_once_for_all_the_contexts_that_have_it(monkeypatch):
    parsed_texts = []

    def parse(model, texts):
        for forms in texts:
            parsed_texts.append(" ".join(forms))
            yield [ParsedToken(form, "X", "", "", "ROOT" if at == 1 else "nsubj", 1) for at, form in enumerate(forms)]

    monkeypatch.setattr(spacy_analyser, "_parse", parse)
    marked = ["<Rain> fell. Rivers rose.", "Rain <fell>. Rivers rose.", "Rain fell. <Rivers> rose. Banks broke."]
    contexts = [replace(context(each), shared=True) for each in marked]
    found = list(SpacyAnalyser("counting").analyse([*contexts, context("A <bank>. It shut.")], "n"))
    assert parsed_texts == ["Rain fell .", "Rivers rose .", "Banks broke .", "A bank . It shut ."]
    assert [each.relations for each in found[:3]] == [{"subject of": 1}, {"subject": 0}, {"subject of": 4}]
