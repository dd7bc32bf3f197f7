"""The server's records as DataFrames, whose columns have the same types however few the rows."""

from collections.abc import Iterable, Mapping

import pandas as pd

from wsdweb_client.collector import collector_paused
from wsdweb_client.connection import Record
from wsdweb_client.display import Frame

Columns = Mapping[str, str]
"""Each column's dtype. Any other that the server sends is kept too."""

TEXT, WHOLE, NUMBER, FLAG, LIST = "string", "int64", "float64", "boolean", "object"
_NAMES = {"instance": WHOLE, "lexelt": TEXT, "id": TEXT, "split": TEXT}
_TARGET = {"context": TEXT, "target": TEXT, "start": WHOLE, "end": WHOLE, "spans": LIST}
_ANSWER = {"sense": TEXT, "confidence": NUMBER}

CORPORA = {"id": WHOLE, "name": TEXT, "language": TEXT, "revision": WHOLE}
INSTANCES = _NAMES | _TARGET | {"gold": LIST}
LISTED = INSTANCES | {"label_source": TEXT}
DATASET = INSTANCES | {"document": TEXT, "candidates": LIST, "fold": "Int64"}
SENSES = {"lexelt": TEXT, "sense": TEXT, "definition": TEXT, "examples": LIST, "parent": TEXT, "retired": FLAG}
SYSTEMS = {"id": WHOLE, "run": "Int64", "name": TEXT, "label": TEXT, "role": TEXT}
RUNS = {"id": WHOLE, "kind": TEXT, "state": TEXT, "revision": WHOLE, "train": NUMBER, "test": NUMBER}
SCORES = {"system": TEXT, "split": TEXT, "precision": NUMBER, "recall": NUMBER, "f1": NUMBER, "coverage": NUMBER}
PREDICTIONS = _NAMES | _ANSWER | {"distribution": LIST, "guessed": FLAG, "rationale": TEXT}
ANSWERS = {"system": TEXT} | _ANSWER | {"right": FLAG, "distribution": LIST, "rationale": TEXT}
CASES = INSTANCES | _ANSWER | {"right": FLAG, "agreeing": WHOLE, "dissenters": WHOLE, "guessed": FLAG, "answers": LIST}
SUSPECTS = INSTANCES | _ANSWER | {"gold_probability": NUMBER, "adjudicated": FLAG}
TAGS = {"lexelt": TEXT} | _TARGET | _ANSWER | {"definition": TEXT, "distribution": LIST, "votes": LIST, "note": TEXT}
CAMPAIGNS = {"id": WHOLE, "name": TEXT, "state": TEXT, "instances": WHOLE, "judgements": WHOLE}
ITEMS = INSTANCES | {"state": TEXT, "chosen_by": TEXT, "judgements": LIST}
_SENSES_GIVEN = {"lexelt": TEXT, "id": TEXT, "split": TEXT, "senses": LIST}
JUDGEMENTS = _SENSES_GIVEN | {"annotator": TEXT, "status": TEXT, "seconds": NUMBER}
LABELS = {"lexelt": TEXT, "id": TEXT, "votes": LIST, "estimate": LIST}
HISTORY = _SENSES_GIVEN | {"revision": WHOLE, "source": TEXT, "author": TEXT, "reason": TEXT}

# Arrow would make a field of every key that any row has, so a mapping becomes a list of records with these keys.
_MAPPINGS = {"distribution": ("sense", "probability"), "answers": ("system", "sense"), "votes": ("system", "sense")}
_LABEL_MAPPINGS = {"votes": ("sense", "votes"), "estimate": ("sense", "probability")}


def frame(records: Iterable[Record], columns: Columns) -> pd.DataFrame:
    rows = list(records)
    if "spans" in columns:
        rows = [row | _target(row) for row in rows]
    mappings = _LABEL_MAPPINGS if "estimate" in columns else _MAPPINGS
    made = {}
    for name in dict.fromkeys([*columns, *(rows[0] if rows else ())]):
        values = [row.get(name) for row in rows]
        if name in mappings:
            key, value = mappings[name]
            with collector_paused():
                values = [[{key: k, value: v} for k, v in (each or {}).items()] for each in values]
        made[name] = pd.Series(values, dtype=columns.get(name))
    return Frame(made)


def _target(record: Record) -> Record:
    start, end = record["spans"][0]
    return {"target": record["context"][start:end], "start": start, "end": end}


def tables(reply: Record) -> dict[str, pd.DataFrame]:
    """A report's tables by key. Each has its title and its note on the method in `attrs`."""
    made = {}
    for table in reply["tables"]:
        made[table["key"]] = pd.DataFrame(table["rows"], columns=[column["label"] for column in table["columns"]])
        made[table["key"]].attrs = {"title": table["title"], "note": table["note"]}
    return made


def instance_key(instance: object) -> int:
    """From the key itself, or from a row that has it."""
    key = instance["instance"] if isinstance(instance, pd.Series | Mapping) else getattr(instance, "instance", instance)
    if not pd.api.types.is_integer(key):
        raise TypeError(f"Give a row, or the number in its column `instance`, and not {key!r}.")
    return int(key)
