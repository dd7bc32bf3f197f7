import numpy as np

from ensemble.features.catalogue import FEATURE_CLASSES, TEMPLATES, in_classes, in_subset
from ensemble.features.extract import extract, occurrences
from tests.toy_words import analyse, context

EVERYTHING = in_classes(FEATURE_CLASSES)
CHURCH = "An ancient stone <church> stands amid the fields, the stone walls"


def values(analysis):
    """The first context's features, by template label and text."""
    features = extract(analysis, EVERYTHING)
    row = dict(zip(features.keys, features.matrix.toarray()[0], strict=True))
    return {
        (TEMPLATES[index].label, " ".join(analysis.symbols[symbol] for symbol in symbols)): row[key]
        for index, found, keys in occurrences(analysis, EVERYTHING)
        for symbols, key in zip(found.symbols[found.rows == 0], keys[found.rows == 0], strict=True)
    }


def test_the_features_of_the_papers_first_figure():
    found = values(analyse(CHURCH, pos="n"))
    assert found["word at -1", "stone"] == found["lemma at -1, +1", "stone stand"] == 1
    assert found["tag at -2, -1", "JJ NN"] == found["subject of (lemma)", "stand"] == 1
    assert found["modifier (lemma)", "stone"] == 1


def test_a_word_in_the_bag_weighs_one_over_its_nearest_distance():
    found = values(analyse(CHURCH, pos="n"))
    assert [found["lemma in the context", lemma] for lemma in ("stone", "ancient", "field")] == [1, 1 / 2, 1 / 4]
    assert ("lemma within 3", "field") not in found
    assert found["lemma within 8", "field"] == 1


def test_no_feature_reaches_into_the_next_context():
    assert values(analyse("a <bank>", "loan <bank> rate")) == values(analyse("a <bank>"))


def test_a_features_key_does_not_depend_on_the_other_instances():
    alone, among = extract(analyse(CHURCH), EVERYTHING), extract(analyse("Any <church> does", CHURCH), EVERYTHING)
    assert np.array_equal(alone.keys, among.keys[among.take(np.array([1])).matrix.indices])


def test_topics_and_satellites_are_features():
    analysis = analyse(context("They <call> it {off}", topics=("sport",)))
    assert {("document's topic", "sport"), ("satellite", "off")} <= values(analysis).keys()


def test_a_language_without_tags_has_no_tag_or_syntactic_features():
    templates = extract(analyse(CHURCH, language="und"), EVERYTHING).templates
    assert not (in_subset("tag_ngrams") | in_classes(["syntactic"]))[templates].any()
    assert in_subset("word_ngrams")[templates].any()


def test_templates_have_distinct_labels_as_keys_are_made_from_them():
    assert len({template.label for template in TEMPLATES}) == len(TEMPLATES)
