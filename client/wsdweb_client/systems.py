"""Uploading a system's answers from a DataFrame."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from wsdweb_client import frames, uploads
from wsdweb_client.connection import Connection, Record
from wsdweb_client.errors import note

_SAID = ("sense", "confidence", "distribution", "rationale", "inner")
_SENT = ("lexelt", "id", "split", *_SAID)
_OUR_OWN = {*frames.LISTED, *frames.DATASET, *frames.PREDICTIONS, *frames.CASES, *frames.SUSPECTS}
"""The columns that came from the server, and say nothing of the system."""
_LONGEST_NAME = 150


def check_name(name: str) -> None:
    """A system is named after its file, so its name must be fit for one."""
    is_plain = name.isprintable() and name == name.strip() and not set(name) & set('/\\@"&')
    if not (is_plain and 0 < len(name) <= _LONGEST_NAME) or name.startswith("."):
        rule = f'1 to {_LONGEST_NAME} characters, no dot first, and none of / \\ @ " &'
        raise ValueError(f"{name!r} cannot name a system. A name has {rule}.")


def find_uploaded(api: Connection, corpus: int, name: str) -> Record | None:
    return next(api.pages("systems/", corpus=corpus, role="uploaded", name=name), None)


def upload(api: Connection, corpus: int, name: str, answers: pd.DataFrame, replace: bool) -> Record:
    """Store the answers as the system `name`, and return the server's record of it."""
    check_name(name)
    table = _as_sent(answers)
    # The server drops a split from the end of a file's name, so one is put there for it to drop.
    split = str(table["split"].iloc[0]) if "split" in table else "test"
    file = f"{name}.{split if split in ('train', 'unlabelled') else 'test'}.jsonl"
    uploads.send(api, [(file, uploads.json_lines(table))], {file: "answers"}, corpus, replace=replace)
    stored = find_uploaded(api, corpus, name)
    assert stored
    return stored


def _as_sent(answers: pd.DataFrame) -> pd.DataFrame:
    table = answers.reset_index(drop="id" in answers.columns)
    if "prediction" in table:
        table = table.drop(columns="sense", errors="ignore").rename(columns={"prediction": "sense"})
    if table.empty or "id" not in table or not {"sense", "distribution"} & set(table.columns):
        raise ValueError("Answers need at least one row, a column `id`, and a column `sense` or `distribution`.")
    if others := [str(name) for name in table.columns if name not in _SENT and name not in _OUR_OWN]:
        note(f"Columns that were not sent: {', '.join(others)}. A system keeps {', '.join(_SAID[:-1])}.")
    table = table[[name for name in _SENT if name in table]].copy()
    if "sense" in table and not pd.api.types.is_float_dtype(table["sense"]):
        # In a list, a sense such as `NA` or `a|b` is taken as it stands.
        table["sense"] = [[sense] if isinstance(sense, str) else sense for sense in table["sense"].astype(object)]
    if "distribution" in table:
        table["distribution"] = table["distribution"].map(_as_mapping)
    return table


def _as_mapping(distribution: Any) -> Any:
    """From a mapping, or from the records that `Run.predictions` gives. The server judges anything else."""
    if isinstance(distribution, Mapping | str) or not isinstance(distribution, Iterable):
        return distribution
    if all(isinstance(each, Mapping) for each in distribution):
        return {each["sense"]: each["probability"] for each in distribution}
    return distribution
