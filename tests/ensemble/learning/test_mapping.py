"""The mapping between contexts and definitions, and the member that reads it."""

import tarfile

import numpy as np
import pytest

from corpora.formats.parts.registry import read_file
from corpora.formats.source import Source
from ensemble.encoders import SMALL_MULTILINGUAL
from ensemble.learning.config import CONSENSUS, make_config
from ensemble.learning.mapping import parts, shipped
from ensemble.learning.mapping.examples import Example
from ensemble.learning.mapping.parts import SHIPPED, GlossMapping, Part
from ensemble.learning.mapping.training import learn_part, merged
from ensemble.learning.pipeline import run_in_memory, train_words
from ensemble.learning.reading import MemoryCache
from ensemble.learning.weighing import ENOUGH_TO_WEIGH
from tests.toy_words import context, noisy_word, word_of

GLOSSES = {
    "money": ("a financial institution that accepts deposits and makes loans", ()),
    "river": ("sloping land beside a body of water", ()),
    "tilt": ("a flight manoeuvre in which an aircraft tips to one side", ()),
}
USES = ["The <bank> refused her a mortgage.", "We fished from the muddy <bank>."]


def made_up_words(seed, size):
    """A use lies where a hidden rotation takes its sense, so that plain likeness says nothing."""
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(12, 12)))[0][:, :8]
    rng = np.random.default_rng(seed)
    for _ in range(size):
        senses, labels = 0.1 * rng.normal(size=(3, 12)), np.eye(3)[rng.integers(3, size=8)]
        yield Example(np.column_stack([0.1 * labels @ senses @ rotation, np.ones(8)]), senses, labels)


def test_a_part_learnt_on_some_words_chooses_the_senses_of_others():
    part = parts.from_bytes(parts.to_bytes({0: learn_part(list(made_up_words(1, 1500)), None)}))[0]
    right = [
        word.labels[np.arange(8), (word.uses @ part.weights(word.senses).T).argmax(axis=1)]
        for word in made_up_words(2, 100)
    ]
    assert np.mean(right) > 0.85


def test_merged_parts_score_as_their_mean():
    rng = np.random.default_rng(0)
    some, senses = [Part(rng.normal(size=(9, 2)), rng.normal(size=(12, 2))) for _ in range(3)], rng.normal(size=(4, 12))
    assert merged(some, 6).weights(senses) == pytest.approx(np.mean([part.weights(senses) for part in some], axis=0))


def test_a_mapping_without_some_folds_shares_their_say_among_the_rest():
    mapping = GlossMapping({fold: {0: f"part {fold}"} for fold in (SHIPPED, 0, 1, 2)})
    assert mapping.without([1, SHIPPED]).shares(0) == [(SHIPPED, "part -1", 1), (0, "part 0", 0.5), (2, "part 2", 0.5)]


def test_a_word_with_no_label_is_answered_from_its_definitions(small_encoder):
    word = word_of([(use, "") for use in USES], glosses=GLOSSES)
    answers = run_in_memory([word], make_config(language="en"))["bank.n"]
    assert answers["definitions"].best.tolist() == answers[CONSENSUS].best.tolist() == [0, 1]


def test_a_first_label_neither_silences_the_definitions_nor_makes_its_sense_certain(small_encoder):
    word = word_of([("Our <bank> raised its rates.", "money"), *((use, "") for use in USES)], glosses=GLOSSES)
    consensus = run_in_memory([word], make_config(language="en"))["bank.n"][CONSENSUS]
    assert consensus.best[1:3].tolist() == [0, 1]
    assert consensus.distribution[1:].max() < 0.99


def test_each_default_encoder_has_a_shipped_mapping_which_the_papers_presets_never_use(small_encoder):
    assert all(shipped.shipped_parts(make_config(language=language)) for language in ("en", "es"))
    assert not shipped.shipped_parts(make_config("paper", encoders=[small_encoder]))
    assert not shipped.shipped_parts(
        make_config(encoders=[SMALL_MULTILINGUAL.replace("sentence-transformers", "ours")])
    )


def test_semcor_is_known_by_its_sentences(public_data):
    with tarfile.open(public_data / "semcor" / "semcor3.0.tar.gz") as archive:
        document = Source("br-a01", archive.extractfile("semcor3.0/brown1/tagfiles/br-a01").read())
    contexts = [instance.context for instance in read_file(document, "train").contents.instances]
    others = [context(f"The <bank> of the river was muddy again on day {day} of the walk.") for day in range(100)]
    assert shipped.has_semcor(contexts[:3] + others)
    assert not shipped.has_semcor(others)


def test_in_a_large_corpus_a_sample_of_words_teaches_the_combiner_and_all_get_the_same_answers():
    words = [noisy_word(seed, 10, 2, f"bank{seed}.n") for seed in range(8)]
    config = make_config(members=["cosine", "svm"], combiners=["adaptive"])
    small, large = (train_words(words, config, MemoryCache(), corpus_size=size) for size in (0, 2 * ENOUGH_TO_WEIGH))
    assert 0 < sum(bool(output.tallies) for output in large) < sum(bool(output.tallies) for output in small)
    assert all(np.array_equal(one.scores, other.scores) for one, other in zip(small, large, strict=True))
    assert all(output.models_of(-1) and not output.models_of(0) for output in large)
