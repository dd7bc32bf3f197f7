"""Identifies the code, libraries and models that a run learns with."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from ensemble.encoders.models import ModelFiles, locate
from ensemble.learning.config import Config

_LIBRARIES = ("wsdweb", "numpy", "scipy", "scikit-learn", "simplemma", "pystemmer", "textblob")
_LEARNING_CODE = (
    "corpora/gold",
    "corpora/text",
    *(
        f"ensemble/{name}"
        for name in ("classifiers", "combiners", "encoders", "evaluation", "features", "learning", "runs")
    ),
)


def learner_identity(config: Config, language: str) -> str:
    """Everything but a word's own data that training it depends on."""
    from ensemble.learning.reading import analyser_for

    models = [analyser_for(language, config).identity, *(locate(name).identity for name in config.encoders)]
    return ascii((code_digest(), config, language, library_versions(config), models))


def encoder_versions(config: Config) -> dict[str, str]:
    return {name: _version(locate(name)) for name in config.encoders}


def has_changed(encoder: str, version: str) -> bool:
    """Whether the encoder is no longer the model that `encoder_versions` described."""
    files = locate(encoder)
    return version != _version(files) and version not in map(_version, files.equivalents())


def _version(files: ModelFiles) -> str:
    return hashlib.sha256(files.identity.encode()).hexdigest()[:12]


@cache
def library_versions(config: Config | None = None) -> dict[str, str]:
    optional: tuple[str, ...] = (
        ("tokenizers", "onnxruntime", "torch", "transformers") if config and config.encoders else ()
    )
    optional += ("spacy",) if config and config.spacy_model else ()
    names = (*_LIBRARIES, *filter(find_spec, optional))
    return {"python": platform.python_version()} | {name: version(name) for name in names}


@cache
def code_digest() -> str:
    """Changes with any change to the code that learns."""
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    for path in sorted(path for folder in _LEARNING_CODE for path in (root / folder).rglob("*")):
        if path.suffix in (".py", ".json", ".txt"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
