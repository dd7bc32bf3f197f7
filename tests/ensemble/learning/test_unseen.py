import numpy as np
import pytest

from ensemble.learning.config import make_config
from ensemble.learning.output import Answers, WordOutput
from ensemble.learning.pipeline import combine_word, fit_shared
from ensemble.learning.predictor import Predictor
from ensemble.learning.reading import MemoryCache
from ensemble.learning.unseen import with_room_for_unseen
from tests.toy_words import train_word, word_of

CONFIG = make_config("paper")
ASKED = ("a <bank> that we saw", "")


def trained(labels, inventory=("firm", "shore", "tilt")):
    word = word_of([*((f"the <bank> of {n}", label) for n, label in enumerate(labels)), ASKED], inventory=inventory)
    output = WordOutput.from_bytes(train_word(word, CONFIG, MemoryCache()).to_bytes())
    shared = fit_shared([output], CONFIG)
    return word, shared, combine_word(output, shared, CONFIG)["consensus"]


@pytest.mark.parametrize(("labels", "expected"), [(1, 3 / 5), (5, 11 / 13), (19, 39 / 41), (20, 1)])
def test_one_sense_in_a_few_labels_is_no_certainty(labels, expected):
    word, shared, consensus = trained(["shore"] * labels)
    doubt = (1 - expected) / 2
    assert consensus.distribution[-1] == pytest.approx([doubt, expected, doubt])
    tagged = Predictor(word, CONFIG, shared, MemoryCache()).predict(word.contexts[-1:])["consensus"]
    assert tagged.distribution[0] == pytest.approx(consensus.distribution[-1])


def test_the_sense_of_a_phrase_that_is_absent_gets_none_of_the_doubt():
    _, _, consensus = trained(["shore"], ("bank_holiday", "firm", "shore"))
    assert consensus.distribution[-1] == pytest.approx([0, 1 / 4, 3 / 4])


def test_an_instance_does_not_learn_of_a_sense_from_its_own_label():
    word, _, consensus = trained(["odd", *["shore"] * 9])
    assert consensus.distribution[0, word.senses.index("odd")] == 0


def test_what_unseen_senses_hold_already_counts_and_no_answer_changes():
    given = Answers(np.array([[0.9, 0.1], [0.6, 0.4], [0.2, 0.8], [0, 0]]), np.array([0, 0, 1, -1]))
    hedged = with_room_for_unseen(given, np.array([1.0, 0]), np.array([True, True]))
    assert hedged.distribution == pytest.approx(np.array([[0.75, 0.25], [0.6, 0.4], [0.2, 0.8], [0, 0]]))

    close = Answers(np.array([[0.35, 0.33, 0.32, 0, 0, 0]]), np.array([0]))
    hedged = with_room_for_unseen(close, np.array([1.0, 1, 0, 0, 0, 0]), np.ones(6, bool))
    assert hedged.distribution.argmax() == 0
