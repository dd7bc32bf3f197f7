"""The manual's examples of a format, a classifier and a combiner, taken from its own text and run by the commands."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support import SAMPLE_FLAGS

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"```python\n(# (\S+\.py).*?)```", re.DOTALL)
"""A block whose first line names the file that it is."""


@pytest.fixture
def extended(installed, tmp_path):
    """An installation that runs a copy of the source, with each example saved where it says."""
    source = tmp_path / "source"
    for package in ("corpora", "ensemble"):
        shutil.copytree(ROOT / package, source / package)
    examples = [found for page in ROOT.glob("docs/*.md") for found in EXAMPLE.findall(page.read_text())]
    assert examples
    for text, name in examples:
        (source / name).write_text(text)
    installed.environment["PYTHONPATH"] = f"{source}:{ROOT}"
    return installed


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_format_imports_a_file_and_names_a_bad_line(extended, tmp_path):
    good, bad = tmp_path / "good.opl", tmp_path / "bad.opl"
    good.write_text("bank.n  river  We sat on the [[bank]].\nbank.n  money  The [[banks]] raised their rates.\n")
    bad.write_text("bank.n  river  We sat on the [[bank]].\nbank.n  money  No target is marked.\n")

    extended.run("import_corpus", "mine", "--train", good)
    rows = json_lines(extended.run("export_corpus", "mine", "--format", "jsonl"))
    assert [(row["lexelt"], row["senses"], row["context"]) for row in rows] == [
        ("bank.n", ["river"], "We sat on the bank."),
        ("bank.n", ["money"], "The banks raised their rates."),
    ]

    refused = extended.run("import_corpus", "other", "--train", bad, check=False)
    assert refused.returncode == 1
    assert "bad.opl, line 2: expected a word, a sense and a sentence" in refused.stderr


def test_the_classifier_and_the_combiner_train_by_the_manuals_command(extended):
    [arguments] = re.findall(r"`wsdweb train NAME ([^`]*overlap[^`]*)`", (ROOT / "docs/learning.md").read_text())
    extended.run("import_corpus", "mine", *SAMPLE_FLAGS)
    trained = json.loads(extended.run("train", "mine", *arguments.split(), "--workers", 1, "--json").stdout)

    assert trained["failures"] == {}
    assert trained["config"]["consensus"] == "boldest"
    recall = {row["system"]: row["recall"] for row in trained["scores"] if row["split"] == "test"}
    assert recall["overlap"] > recall["most_frequent"]

    overlap, cosine, consensus = (
        json_lines(extended.run("export_predictions", "mine", "--system", system, "--format", "jsonl"))
        for system in ("overlap", "cosine", "consensus")
    )
    assert len(consensus) == 80
    for first, second, combined in zip(overlap, cosine, consensus, strict=True):
        surest = max(first["confidence"], second["confidence"])
        assert combined["sense"] in [each["sense"] for each in (first, second) if each["confidence"] > surest - 1e-3]
