"""The public SENSEVAL corpora, read without a database."""

import os
from pathlib import Path

from corpora.formats.parts.registry import read_file
from corpora.formats.records import CorpusRecord
from corpora.formats.source import Source
from corpora.importing.matching.assemble import assemble

DATA = Path(os.environ.get("WSDWEB_BENCHMARK_DATA", Path(__file__).parents[2] / "shared" / "data"))

FILES = {
    "senseval1-english": {"train": "TRAIN", "test": "TEST", "key": "GOLD", "inventory": "mapping.txt"},
    "senseval2-english": {"train": "*.training.xml", "test": "*.evaluation.xml", "key": "key", "sensemap": "sensemap"},
    "senseval2-spanish": {"train": "training.xml", "test": "test.xml", "key": "key", "inventory": "senseval.dict"},
    "senseval2-basque": {"train": "*.training.xml", "test": "*.evaluation.xml", "sensemap": "sensemap"},
    "senseval2-swedish": {"test": "*_corpus.xml", "key": "key", "sensemap": "sensemap", "inventory": "*LEXICON.xml"},
    "senseval3-english": {"train": "*.train", "test": "*.test", "sensemap": "*.sensemap", "inventory": "*.xml"},
    "senseval3-spanish-dev": {"train": "*.xml", "key": "*.key"},
    "line-interest": {"train": "*.pos"},
}
UNSTATED_LANGUAGES = {"senseval3-english": "en"}


def paths(folder: str) -> dict[str, list[Path]]:
    return {role: sorted((DATA / folder).glob(pattern)) for role, pattern in FILES[folder].items()}


def load(folder: str) -> CorpusRecord:
    files = [read_file(source, role) for role, found in paths(folder).items() for source in Source.all_in(found)]
    return assemble(files, UNSTATED_LANGUAGES.get(folder, ""))
