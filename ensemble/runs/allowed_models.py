"""The encoders and spaCy pipelines that a corpus's managers may name."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError

from corpora.models import Corpus
from ensemble.encoders import PRESET_ENCODERS

_HUB_NAME = re.compile(r"(\w[\w-]*)/\w[\w.-]*", re.ASCII)


def allowed_models(corpus: Corpus) -> list[str]:
    """The presets', those that the operator lists, and those that the operator has used on this corpus by command."""
    configs = corpus.runs.filter(author=None).values_list("config", flat=True)
    used = (name for config in configs for name in _named_in(config))
    return list(dict.fromkeys([*PRESET_ENCODERS, *settings.ALLOWED_MODELS, *used]))


def require_allowed(corpus: Corpus, options: Mapping[str, Any]) -> None:
    """A name must be listed letter for letter, or be a hub model whose publisher is listed, as `publisher/*`."""
    allowed = allowed_models(corpus)
    for name in _named_in(options):
        hub = _HUB_NAME.fullmatch(name)
        if name.endswith("*") or not (name in allowed or (hub and f"{hub[1]}/*" in allowed)):
            raise ValidationError(
                f"This server does not allow the model “{name}”. Its operator can add an encoder or a spaCy pipeline "
                f"to WSDWEB_ALLOWED_MODELS. It allows: {', '.join(allowed)}."
            )


def _named_in(options: Mapping[str, Any]) -> Iterable[str]:
    return filter(None, map(str.strip, [*(options.get("encoders") or ()), options.get("spacy_model") or ""]))
