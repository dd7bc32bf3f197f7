"""The senses that annotators in another tool may choose from."""

from collections import defaultdict

from corpora.models import IS_OWN_SENSE, SHARED_SENSES, Corpus, Sense
from corpora.split_policy import only_in_test_key


def options_by_word(corpus: Corpus) -> dict[int, dict[str, str]]:
    """By lexelt key, each sense's name and definition. One that only the test key has would give an answer away."""
    senses = Sense.objects.filter(IS_OWN_SENSE, lexelt__corpus=corpus)
    shown = senses.exclude(pk__in=only_in_test_key(senses))
    own: dict[int, dict[str, str]] = defaultdict(dict)
    for lexelt, name, definition in shown.values_list("lexelt", "name", "definition"):
        own[lexelt][name] = definition
    return {lexelt: own[lexelt] | SHARED_SENSES for lexelt in corpus.lexelts.values_list("id", flat=True)}
