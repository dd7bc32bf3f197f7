"""Contextual vectors of a target word, from pretrained encoders. Importing this module loads no library."""

from importlib.util import find_spec

SMALL_ENGLISH = "Xenova/all-MiniLM-L6-v2"
SMALL_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LARGE_ENGLISH = "FacebookAI/roberta-large"
MULTILINGUAL = "FacebookAI/xlm-roberta-base"
PRESET_ENCODERS = (SMALL_ENGLISH, SMALL_MULTILINGUAL, LARGE_ENGLISH, MULTILINGUAL)
MOST_ENCODERS = 3
"""In one run, and loaded at one time."""

INSTALL_NEURAL = "Install it beside wsdweb, with “pip install torch transformers”."


class EncoderError(ValueError):
    """An encoder that can't be had or can't be used. The message is for the user."""


def has_neural_extra() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))
