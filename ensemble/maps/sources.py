"""What a word's map is drawn from, and whether the stored one is still true to it."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from corpora.models import IS_OWN_SENSE, Corpus, Instance, Sense
from corpora.split_policy import MODEL_ADVICE
from ensemble.learning.config import DEFAULT_PRESET, PRESETS
from ensemble.learning.word import Glosses
from ensemble.models import StoredMap

_KEYS_A_QUERY = 500


@dataclass(frozen=True)
class Source:
    """One word's uses and definitions as they are now."""

    instances: list[int]
    glosses: Glosses
    uses_digest: str
    glosses_digest: str


def encoder_of(corpus: Corpus) -> str:
    """The default preset's, so that maps and runs share their vectors."""
    return PRESETS[DEFAULT_PRESET].encoders_for(corpus.language)[0]


def mappable() -> QuerySet[Instance]:
    """A cluster is a model's advice, so the test split is on no map."""
    return Instance.objects.filter(MODEL_ADVICE.where("split"), excluded=False)


def listed_senses() -> QuerySet[Sense]:
    return Sense.objects.filter(IS_OWN_SENSE)


def in_parts(chosen: Collection[int]) -> Iterator[list[int]]:
    keys = sorted(chosen)
    for start in range(0, len(keys), _KEYS_A_QUERY):
        yield keys[start : start + _KEYS_A_QUERY]


def sources_of(corpus: Corpus, lexelts: Collection[int]) -> dict[int, Source]:
    """By word. One with no use to map is left out."""
    uses: dict[int, dict[int, str]] = defaultdict(dict)
    glosses: dict[int, dict[str, tuple[str, tuple[str, ...]]]] = defaultdict(dict)
    for part in in_parts(lexelts):
        targets = mappable().filter(lexelt__in=part).values_list("lexelt", "id", Cast("spans", TextField()))
        for lexelt, key, spans in targets:
            uses[lexelt][key] = spans.replace(" ", "")  # databases space JSON differently
        described = listed_senses().filter(lexelt__in=part).values_list("lexelt", "name", "definition", "examples")
        for lexelt, name, definition, examples in described:
            if definition or examples:
                glosses[lexelt][name] = (definition, tuple(examples))
    encoder = encoder_of(corpus)
    return {
        lexelt: Source(list(own), glosses[lexelt], _digest(encoder, own), _digest(glosses[lexelt]))
        for lexelt, own in uses.items()
    }


def outdated(corpus: Corpus, lexelts: Collection[int]) -> dict[int, Source]:
    """Those of the words that have no map, or one of other uses or definitions."""
    stored = StoredMap.objects.filter(lexelt__corpus=corpus).values_list("lexelt", "uses_digest", "glosses_digest")
    current = set(stored)
    return {
        lexelt: source
        for lexelt, source in sources_of(corpus, lexelts).items()
        if (lexelt, source.uses_digest, source.glosses_digest) not in current
    }


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
