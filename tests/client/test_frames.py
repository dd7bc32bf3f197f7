"""DataFrames on their way in and out, and models on folds, with no server."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from wsdweb_client import frames, uploads
from wsdweb_client.display import marked
from wsdweb_client.members import cross_validate


def dataset():
    """Two words, each with two instances in each fold and one outside them."""
    rows = [
        {"lexelt": word, "fold": n // 2 + 1 if n < 10 else None, "gold": [f"{word}{n % 2}"] if n < 10 else []}
        for word in "vw"
        for n in range(11)
    ]
    place = {"split": "train", "context": "A <b>$1 bank</b>.", "spans": [[8, 12]], "candidates": []}
    records = [row | place | {"instance": n, "id": f"{n:03}"} for n, row in enumerate(rows)]
    return frames.frame(records, frames.DATASET)


def test_a_frame_and_its_rows_show_the_target_marked_and_the_text_as_text():
    frame = dataset().assign(note="<script>")
    for shown in (frame, frame[frame["lexelt"] == "w"].sample(2), frame.iloc[0]):
        html = shown._repr_html_()
        assert "A &lt;b&gt;$1 <mark>bank</mark>&lt;/b&gt;." in html
        assert "<script>" not in html
    assert "<mark>" not in frame[["id"]]._repr_html_()
    assert frame["id"]._repr_html_() is None
    assert "10 of 110 rows" in pd.concat([frame] * 5)._repr_html_()


def test_only_the_target_s_sentence_is_shown():
    assert marked("One. She gave it up. Three.", [[17, 19], [9, 13]]) == "She <mark>gave</mark> it <mark>up</mark>. "
    assert marked("x" * 500, [[250, 251]]) == f"…{'x' * 150}<mark>x</mark>{'x' * 150}…"


def test_an_empty_result_has_its_columns_and_their_types():
    assert frames.frame([], frames.DATASET).dtypes.equals(dataset().dtypes)


def test_numbers_that_stand_for_senses_are_sent_whole_or_refused():
    sent = uploads.json_lines(pd.DataFrame({"sense": [1, None]}, index=pd.Index(["a", "b"], name="id")))
    assert [*map(json.loads, sent.splitlines())] == [{"id": "a", "sense": 1}, {"id": "b", "sense": None}]
    with pytest.raises(ValueError, match="dtype=str"):
        uploads.json_lines(pd.DataFrame({"sense": [1.10]}))


class Witness:
    """Answers with the folds that it was fitted on, as a number in binary."""

    def fit(self, instances, senses):
        assert not {"gold", "sense", "fold"} & {*instances.columns}
        assert not hasattr(self, "classes_")
        self.classes_ = sorted(set(senses))
        self.seen = sum(2**fold for fold in {key % 11 // 2 for key in instances["instance"]}) / 100

    def predict_proba(self, instances):
        assert not {"gold", "sense", "fold"} & {*instances.columns}
        return np.tile([self.seen, 1 - self.seen] * (len(self.classes_) // 2), (len(instances), 1))


@pytest.mark.parametrize("per_word", [True, False])
def test_each_answer_is_from_a_fresh_model_that_saw_all_the_other_folds_and_no_more(per_word):
    answers = cross_validate(Witness(), dataset(), per_word, inner=True, progress=False)

    def unseen(distribution):
        seen = round(100 * distribution["w0"])
        return {fold for fold in range(1, 6) if not seen >> (fold - 1) & 1}

    own = answers[answers["lexelt"] == "w"]
    assert [*map(unseen, own["distribution"])] == [{n // 2 + 1} for n in range(10)] + [set()]
    assert own["inner"].iloc[10] is None
    for first, second in combinations(range(1, 6), 2):
        assert unseen(own["inner"].iloc[2 * first - 1][str(second)]) == {first, second}
        assert unseen(own["inner"].iloc[2 * second - 1][str(first)]) == {first, second}


class Constant:
    def __init__(self, output):
        self.output = output

    def fit(self, instances):
        assert instances["sense"].tolist() == [gold[0] for gold in instances["gold"]]

    def predict_proba(self, instances):
        return self.output(len(instances))


def test_a_model_may_take_one_frame_and_name_its_columns():
    model = Constant(lambda size: pd.DataFrame({"v0": [0.1] * size, "v1": 0.3, "other": 0.6}))
    answers = cross_validate(model, dataset(), per_word=False, inner=False, progress=False)
    assert answers["distribution"].iloc[[0, -1]].tolist() == [pytest.approx({"v0": 0.25, "v1": 0.75}), {}]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (lambda size: [{"v0": 1}] * (size + 1), "2 rows for 1 instances"),
        (lambda size: [{"v0": np.nan}] * size, "NaN"),
        (lambda size: [{0: 1}] * size, "no sense of the corpus"),
        (lambda size: np.ones((size, 2)), "needs `classes_`"),
    ],
)
def test_a_model_s_faulty_output_is_named(output, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cross_validate(Constant(output), dataset(), per_word=True, inner=False, progress=False)
