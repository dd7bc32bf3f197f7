"""Small exports, in the shapes that annotation tools write them."""

import csv
import io
import json

from corpora.formats.parts.registry import read_file
from corpora.importing.matching.assemble import assemble
from tests.support import source

LOAN, REEDS, BOTH = "The bank lent us the money.", "Reeds grew along the banks.", "A bat flew over the bank."


def lines(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def imported(files, role="train", language="en"):
    """The corpus that these files, by name, would make."""
    return assemble([read_file(source(text, name), role) for name, text in files.items()], language)


def found(record):
    """Each instance's word, target and gold."""
    instances = [each for word in record.lexelts for each in word.instances]
    return [(i.lexelt, i.context.text[slice(*i.context.spans[0])], i.senses) for i in instances]


def region(text, form, *labels, name="label", kind="labels", **changes):
    start = text.index(form)
    value = {"start": start, "end": start + len(form), "text": form, kind: list(labels)} | changes
    return {"id": f"r{start}", "from_name": name, "to_name": "text", "type": kind, "origin": "manual", "value": value}


def choice(*names, name="sense"):
    return {"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": list(names)}}


def annotation(who, *results, **details):
    times = {"created_at": "2024-03-01T09:00:00Z", "updated_at": "2024-03-01T10:00:00.5Z", "lead_time": 2.5}
    return {"id": who, "completed_by": who, "result": list(results), "was_cancelled": False} | times | details


def task(number, data, *annotations, **details):
    data = {"text": data} if isinstance(data, str) else data
    return {"id": number, "annotations": list(annotations), "drafts": [], "predictions": [], "data": data} | details


def flat_rows(tasks):
    """As Label Studio's JSON-MIN: a row for each annotation, in which a single choice is only its name."""
    for each in tasks:
        made = [own for own in each["annotations"] if not own["was_cancelled"]]
        for own in made if each["annotations"] else [{"result": []}]:
            controls = {}
            for result in own["result"]:
                value = result["value"]
                is_single = len(value.get("choices", ())) == 1
                controls.setdefault(result["from_name"], []).append(value["choices"][0] if is_single else value)
            cells = {name: v[0] if len(v) == 1 and "labels" not in v[0] else v for name, v in controls.items()}
            about = {"annotator": own.get("completed_by"), "annotation_id": own.get("id")}
            times = {name: own.get(name) for name in ("created_at", "updated_at", "lead_time")}
            yield each["data"] | {"id": each["id"]} | cells | about | times


def label_studio(tasks, shape):
    if shape != "csv":
        return json.dumps(tasks if shape == "json" else list(flat_rows(tasks)))
    rows, table = list(flat_rows(tasks)), io.StringIO()
    writer = csv.DictWriter(table, sorted({name for row in rows for name in row}), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in row.items()} for row in rows)
    return table.getvalue()


def webanno(*sentences, layers=("webanno.custom.Sense|value",)):
    """A sentence is its tokens, each `form` or `form<tab>cells`."""
    written, offset = ["#FORMAT=WebAnno TSV 3.3", *(f"#T_SP={layer}" for layer in layers), ""], 0
    empty = "\t_" * sum(layer.count("|") for layer in layers)
    for number, tokens in enumerate(sentences, start=1):
        forms = [token.partition("\t")[0] for token in tokens]
        written += ["", "#Text=" + " ".join(forms)]
        for place, (form, token) in enumerate(zip(forms, tokens, strict=True), start=1):
            end = offset + len(form.encode("utf-16-le")) // 2
            written.append(f"{number}-{place}\t{offset}-{end}\t{token}{empty if form == token else ''}\t")
            offset = end + 1
    return "\n".join(written) + "\n"
