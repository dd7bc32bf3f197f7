"""Contextual vectors of a target word, from pretrained encoders. Importing this module loads no library."""

from importlib.util import find_spec

SMALL_ENGLISH = "Xenova/all-MiniLM-L6-v2"
SMALL_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LARGE_ENGLISH = "FacebookAI/roberta-large"
MULTILINGUAL = "FacebookAI/xlm-roberta-base"
PINNED_COMMITS = {
    SMALL_ENGLISH: "751bff37182d3f1213fa05d7196b954e230abad9",
    SMALL_MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    LARGE_ENGLISH: "722cf37b1afa9454edce342e7895e588b6ff1d59",
    MULTILINGUAL: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}
"""The presets' models on the hub, so that every worker has the same weights, whenever it fetched them."""
PRESET_ENCODERS = tuple(PINNED_COMMITS)
DOWNLOAD_SIZES = {SMALL_ENGLISH: "23 MB", SMALL_MULTILINGUAL: "480 MB", LARGE_ENGLISH: "1.4 GB", MULTILINGUAL: "1.1 GB"}
MOST_ENCODERS = 3
"""In one run, and loaded at one time."""

INSTALL_NEURAL = "Install it beside wsdweb, with “pip install torch transformers”."


class EncoderError(ValueError):
    """An encoder that can't be had or can't be used. The message is for the user."""


def has_neural_extra() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))
