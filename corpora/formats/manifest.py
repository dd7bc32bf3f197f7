"""The file by which a release says what its other files are, so that it imports with no guessing."""

import json
import posixpath
from collections.abc import Collection, Mapping, Sequence

from corpora.formats.source import Source

NAME = "wsdweb-release.json"
SENSE_LIST = "senses.csv"
VERSION = 1


def manifest_text(facts: Mapping[str, object], roles: Mapping[str, str]) -> str:
    return json.dumps({"version": VERSION, **facts, "roles": roles}, ensure_ascii=False, indent=2) + "\n"


def stated_roles(sources: Sequence[Source], known: Collection[str]) -> dict[str, str]:
    """By name, the role of each file that a manifest lists."""
    roles = dict[str, str]()
    names = {source.name for source in sources}
    for source in (each for each in sources if posixpath.basename(each.name) == NAME):
        try:
            manifest = json.loads(source.text)
            version, listed = manifest["version"], dict(manifest["roles"])
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise source.error("this is not a release's manifest", getattr(error, "lineno", 1)) from error
        if version != VERSION or not all(isinstance(role, str) and role in known for role in listed.values()):
            raise source.error("a later version of wsdweb made this release; upgrade to read it", 1)
        own = {posixpath.join(posixpath.dirname(source.name), str(name)): role for name, role in listed.items()}
        if missing := {name for name, role in own.items() if role != "skip"} - names:
            raise source.error(f"the release is not whole: {posixpath.basename(min(missing))} is missing", 1)
        roles |= own | {source.name: "skip"}
    return roles
