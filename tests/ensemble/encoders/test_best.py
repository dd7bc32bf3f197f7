"""The preset `best`, from the download to tagging."""

import json

import pytest

from ensemble.encoders import LARGE_ENGLISH, MULTILINGUAL, PINNED_COMMITS
from ensemble.learning.config import VECTOR_MEMBERS
from tests.ensemble.encoders.tiny_models import files_of

pytestmark = pytest.mark.once


@pytest.mark.parametrize(
    ("language", "name", "model_type", "depth"),
    [("en", LARGE_ENGLISH, "roberta", 24), ("eu", MULTILINGUAL, "xlm-roberta", 12)],
)
def test_best_downloads_trains_and_tags_with_no_extra(installed, hub, tmp_path, language, name, model_type, depth):
    """Only the sizes and values of the weights are not the real model's."""
    hub.publish(name, files_of(model_type, depth), PINNED_COMMITS[name])
    installed.environment |= hub.environment
    contexts = {"river": "muddy water of the [[bank]]", "money": "loan fee for a [[bank]]"}
    rows = [f"bank.n,{text}{' the' * count},{sense}\n" for sense, text in contexts.items() for count in range(8)]
    (tmp_path / "uses.csv").write_text("".join(["lexelt,context,sense\n", *rows]))
    installed.run("import_corpus", "mine", "--train", tmp_path / "uses.csv", "--language", language)

    run = json.loads(installed.run("train", "mine", "--preset", "best", "--workers", 1, "--json").stdout)
    assert (run["config"]["encoders"], run["failures"]) == ([name], {})
    assert set(VECTOR_MEMBERS) <= set(run["config"]["members"])
    assert {row["system"]: row["recall"] for row in run["scores"]}["ridge"] > 0.8
    assert json.loads(installed.run("predict", "mine", input="muddy water of the bank a").stdout)["sense"] == "river"
