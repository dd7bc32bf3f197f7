"""The mappings that come with wsdweb, which were learnt on SemCor. `wsdweb learn_mapping` makes their files."""

import hashlib
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

import numpy as np

from corpora.text.arrays import Ints
from corpora.text.context import Context
from corpora.text.sentences import twin_key
from ensemble.learning.config import PRESETS, Config
from ensemble.learning.mapping.parts import Part, Parts, from_bytes

FOLDER = Path(__file__).with_name("semcor")
SENTENCES = "sentences.npy"
"""Digests of SemCor's sentences, by which a corpus is known to have some of it."""
_SHORTEST = 40
"""A sentence of fewer letters may be in two corpora by chance."""
_MOST_SHARED = 0.005


def file_name(encoder: str) -> str:
    return f"{encoder.rpartition('/')[2]}.mapping"


def shipped_parts(config: Config) -> Parts:
    """For those of the run's encoders that have one. The papers' presets learn from their corpus alone."""
    if not PRESETS[config.preset].encoders:
        return {}
    return {place: part for place, name in enumerate(config.encoders) if (part := _load(name))}


@cache
def _load(encoder: str) -> Part | None:
    path = FOLDER / file_name(encoder)
    is_default = encoder in {name for names in PRESETS["standard"].encoders.values() for name in names}
    return from_bytes(path.read_bytes())[0] if is_default and path.is_file() else None


def sentence_digests(contexts: Iterable[Context]) -> Ints:
    """One for each context whose sentence is long enough to tell by. Case, spacing and punctuation don't count."""
    sentences = ("".join(twin_key(context)) for context in contexts)
    telling = (sentence.encode(errors="replace") for sentence in sentences if len(sentence) >= _SHORTEST)
    return np.frombuffer(b"".join(hashlib.blake2b(each, digest_size=8).digest() for each in telling), "<u8")


def has_semcor(sample: Collection[Context]) -> bool:
    """Whether enough of a corpus is from SemCor for the shipped mappings to have seen its labels."""
    shared = np.isin(sentence_digests(sample), np.load(FOLDER / SENTENCES))
    return bool(shared.sum() > _MOST_SHARED * len(sample))
