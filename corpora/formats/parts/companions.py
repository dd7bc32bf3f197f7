"""Files that travel with data and are none: a README, and the rest of an INCEpTION project."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

PROSE_ROLES = ("guidelines", "card")
"""The only roles that such a file can have."""

_README = re.compile(r"(?<![a-z])read[ _.-]?me(?![a-z])", re.IGNORECASE)
_LICENCES = ("LICENSE", "LICENCE", "COPYING")
"""In capitals, as `license.txt` may hold the instances of that word."""
_DATA_SUFFIXES = (".csv", ".tsv", ".xml", ".json", ".jsonl", ".parquet", ".conllu")
_PROJECT = re.compile(r"exportedproject\d*\.json")


def companions(names: Collection[str]) -> dict[str, str]:
    """Those of an import's files that are left out whatever role they are given, each with what it is."""
    paths = {name: PurePosixPath(name) for name in names}
    projects = {path.parent for path in paths.values() if _PROJECT.fullmatch(path.name)}
    found = {}
    for name, path in paths.items():
        if _is_readme(path):
            found[name] = "Notes on the data"
        elif any(_is_beside_annotations(path, project) for project in projects):
            found[name] = "Part of the INCEpTION project"
    return found


def _is_readme(path: PurePosixPath) -> bool:
    if path.suffix.lower() in _DATA_SUFFIXES:
        return bool(_README.fullmatch(path.stem))
    return path.stem in _LICENCES or bool(_README.search(path.name))


def _is_beside_annotations(path: PurePosixPath, project: PurePosixPath) -> bool:
    return path.is_relative_to(project) and path.relative_to(project).parts[0] not in ("annotation", "curation")
