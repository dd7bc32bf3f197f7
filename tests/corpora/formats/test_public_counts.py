import pytest

from corpora.formats.parts.registry import propose, read_file
from corpora.formats.source import Source
from corpora.importing.matching.assemble import assemble


def dropped(folder):
    """Every file in the role that is proposed for it."""
    roles = [(source, propose(source).role) for source in Source.all_in([folder])]
    return assemble([read_file(s, role) for s, role in roles if role not in ("skip", "answers", "judgements")])


@pytest.mark.parametrize(
    ("folder", "language", "words", "train", "test", "keyed"),
    [
        ("senseval1-english", "en", 41, 13_127, 8_452, 8_447),  # one of the key's 8,448 lines has no instance
        ("senseval2-english", "en", 73, 8_611, 4_328, 4_328),
        ("senseval2-spanish", "es", 39, 4_480, 2_225, 2_225),
        ("senseval2-basque", "eu", 40, 3_444, 1_742, 0),
        ("senseval2-swedish", "sv", 40, 0, 1_525, 1_525),
        ("senseval3-english", "en", 57, 7_860, 3_944, 0),
        ("senseval3-spanish-dev", "es", 46, 2_107, 0, 0),
        ("line-interest", "en", 2, 6_514, 0, 0),
        ("unified-all-words", "en", 1_093, 0, 2_282, 2_282),
        ("cro36wsd", "hr", 36, 0, 10_800, 0),
    ],
)
def test_a_dropped_folder_has_the_published_counts(public_data, folder, language, words, train, test, keyed):
    corpus = dropped(public_data / folder)
    instances = [instance for lexelt in corpus.lexelts for instance in lexelt.instances]
    tested = [instance for instance in instances if instance.split != "train"]
    assert corpus.language == language
    assert len({instance.lexelt for instance in tested or instances}) == words
    assert sum(instance.split == "train" and bool(instance.senses) for instance in instances) == train
    assert (len(tested), sum(bool(instance.senses) for instance in tested)) == (test, keyed)
    assert not any("\ufffd" in instance.context.text or "&bquo;" in instance.context.text for instance in instances)
