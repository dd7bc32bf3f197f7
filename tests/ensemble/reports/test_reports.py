import csv
from urllib.parse import urlsplit

import pytest
from scipy.stats import binomtest

from corpora.models import Instance
from ensemble.reports.catalogue import REPORTS
from ensemble.runs.combining import launch_combination
from tests.support import SAMPLE, corpus_of, do_jobs, instance, lexelt, streamed, train, upload


def tables(api, run, report, /, **query):
    response = api.get(f"/api/v1/runs/{run.pk}/reports/{report}/", query)
    assert response.status_code == 200, response.json()
    return {table["key"]: table for table in response.json()["tables"]}


def cells(table, column):
    """By the row's label: the value, and the link to its instances."""
    index = [heading["label"] for heading in table["columns"]].index(column)
    return {row[0]: (row[index], links[index]) for row, links in zip(table["rows"], table["links"], strict=True)}


def behind(api, link):
    parts = urlsplit(link)
    return api.get(f"/api/v1{parts.path.replace('instances', 'disagreements')}?{parts.query}").json()["count"]


@pytest.mark.parametrize(("split", "size"), [("train", 240), ("test", 80)])
@pytest.mark.parametrize("grain", ["fine", "coarse"])
def test_each_recall_opens_the_instances_that_earned_it(api, run, split, size, grain):
    table = tables(api, run, "leaderboard", split=split, grain=grain)["leaderboard"]
    recalls = cells(table, "Recall")
    mean, _ = recalls.pop("Mean of the members")
    assert all(behind(api, link) == round(recall * size / 100) for recall, link in recalls.values())
    members = [recalls[label][0] for label, (kind, _) in cells(table, "Kind").items() if kind == "member"]
    assert mean == pytest.approx(sum(members) / 6)
    assert recalls["Best of the members"][0] == max(members) < recalls["Oracle of the members"][0]
    assert f"{size} instances of Sample, {grain}-grained, against gold revision 1 (as imported)" in table["note"]


def test_an_agreement_cell_opens_the_instances_on_which_the_pair_differs(api, run):
    word = run.corpus.lexelts.first().name
    table = tables(api, run, "agreement", split="train", word=word)["agreement"]
    assert [row[0] for row in table["rows"]] == [column["label"] for column in table["columns"][1:]]
    pairs = [(value, link) for value, link in cells(table, "Cosine").values() if link]
    assert len(pairs) == 5
    assert all(behind(api, link) == round(60 * (100 - value) / 100) for value, link in pairs)


def test_counts_in_the_confusion_and_reliability_tables_are_their_instances(api, run):
    confusion = tables(api, run, "confusion", split="train")["confusion"]
    counted = [cell for column in confusion["columns"][1:] for cell in cells(confusion, column["label"]).values()]
    bins = cells(tables(api, run, "confidence", split="train", system="vote")["reliability"], "Answers").values()
    assert all(behind(api, link) == count for count, link in [*counted, *bins])
    assert sum(count for count, _ in bins) == 240


def test_demanding_agreement_trades_coverage(api, run):
    coverage = cells(tables(api, run, "confidence", split="train")["agreeing"], "Coverage")
    assert all(behind(api, link) == round(2.4 * share) for share, link in coverage.values())
    assert coverage["≥ 6"][0] < coverage["≥ 1"][0]


def test_two_runs_side_by_side(api, run, user):
    api.post("/api/v1/decisions/", {"instance": Instance.objects.first().pk, "senses": ["P"]}, format="json")
    poorer = train(run.corpus, user, features=["bag"])
    found = tables(api, poorer, "compare", run=run.pk, split="train")
    assert [row[0] for row in found["settings"]["rows"]] == ["Gold revision", "Features", "Instances with other gold"]
    assert behind(api, found["settings"]["links"][2][2]) == 1
    (fixed, fixed_link), (broken, broken_link), (change, _), (p, _) = (
        cells(found["systems"], column)["Consensus (Stacking)"] for column in ("Fixed", "Broken", "Change", "p")
    )
    assert (behind(api, fixed_link), behind(api, broken_link)) == (fixed, broken)
    assert change == pytest.approx((fixed - broken) / 2.4)
    assert p == pytest.approx(binomtest(fixed, fixed + broken).pvalue)


def test_a_combination_marks_its_members_and_is_compared_under_both_combiners(api, client, run, user):
    key = (SAMPLE / "test.key").read_text()
    upload(api, {"cosine.answers": key, "theirs.answers": key}, run.corpus)
    chosen = [run.systems.get(name="vote").pk, run.corpus.systems.get(name="theirs").pk]
    combination = launch_combination(run.corpus, user, chosen)
    do_jobs()
    kinds = {
        label: kind
        for label, (kind, _) in cells(tables(api, combination, "leaderboard")["leaderboard"], "Kind").items()
    }
    vote = run.systems.get(name="vote").label
    assert {label for label, kind in kinds.items() if kind == "member"} == {f"{vote} (run {run.pk})", "theirs"}
    assert kinds["cosine"] == "uploaded"
    client.force_login(user)
    page = client.get(f"/instances/{Instance.objects.filter(split='test')[0].pk}/?run={combination.pk}").text
    assert page.count(">member</span>") == 2

    # The uploaded system is not the run's member of the same name.
    [row] = tables(api, combination, "compare", run=run.pk)["systems"]["rows"]
    assert row[0] == f"Consensus (Stacking) → Consensus ({vote})"


def test_adjudicating_the_test_key_changes_no_score_unannounced(api, client, run, user):
    right = api.get(f"/api/v1/runs/{run.pk}/predictions/", {"split": "test", "outcome": "right"}).json()
    api.post("/api/v1/decisions/", {"instance": right["results"][0]["instance"], "senses": ["P"]}, format="json")

    def correct(of, **query):
        (row,) = api.get(f"/api/v1/runs/{of.pk}/scores/", {"split": "test", "system": "consensus", **query}).json()
        return row["correct"] - right["count"], row["revision"]

    later = train(run.corpus, user)
    assert [correct(run), correct(run, revision="latest")] == [(0, 1), (-1, 2)]
    assert [correct(later), correct(later, revision="imported")] == [(-1, 2), (0, 1)]
    client.force_login(user)
    assert "not the official ones" in client.get(f"/runs/{later.pk}/").text


def test_test_scores_stay_hidden_until_a_run_is_final(api, run, user):
    api.patch(f"/api/v1/corpora/{run.corpus_id}/", {"hide_test_scores": True})
    other, path = train(run.corpus, user, seed=1), f"/api/v1/runs/{run.pk}"
    assert [*api.get(f"{path}/").json()["scores"]] == ["train"]
    assert {row["split"] for row in api.get(f"{path}/scores/").json()} == {"train"}
    assert api.get(f"{path}/disagreements/", {"split": "test", "outcome": "right"}).json()["count"] == 0
    for report in ("leaderboard", "words", "confusion", "significance", "confidence", "compare"):
        assert "hides test scores" in api.get(f"{path}/reports/{report}/", {"split": "test"}).json()["detail"]
    assert "accuracy-test" not in api.get("/api/v1/tables/", {"run": run.pk}).text

    assert "test" in api.post(f"{path}/final/").json()["scores"]
    assert "is not final" in api.get(f"{path}/reports/compare/", {"run": other.pk, "split": "test"}).json()["detail"]


def test_studies_are_jobs_whose_first_rows_are_the_run_itself(api, run):
    for kind in ("ablation", "levels", "members"):
        assert api.post("/api/v1/studies/", {"run": run.pk, "kind": kind}).status_code == 202
    assert api.post("/api/v1/studies/", {"run": run.pk, "kind": "levels"}).status_code == 409
    do_jobs()
    found = tables(api, run, "studies")
    recalls = cells(tables(api, run, "leaderboard", split="train")["leaderboard"], "Recall")
    assert [*found] == ["ablation", "levels", "levels-entropy", "members", "loss", "loss-by-size"]
    assert cells(found["ablation"], "Cosine")["All features"][0] == pytest.approx(recalls["Cosine"][0])
    assert cells(found["levels"], "EM interpolation")["Interpolated"][0] == pytest.approx(
        recalls["EM interpolation"][0]
    )
    assert len(found["loss"]["rows"]) == 6
    across = api.get("/api/v1/tables/", {"run": run.pk, "table": "ablation"}).json()["tables"][0]
    assert (across["rows"], across["links"]) == (found["ablation"]["rows"], found["ablation"]["links"])

    for key, column in (("ablation", "Cosine"), ("levels", "MSE interpolation"), ("members", "20%")):
        opened = cells(found[key], column).values()
        assert [behind(api, link) for _, link in opened] == [round(accuracy * 2.4) for accuracy, _ in opened]
    assert all(behind(api, link) >= round(abs(change) * 2.4) for change, link in cells(found["loss"], "80%").values())
    _, own_answers = cells(found["ablation"], "Cosine")["All features"]
    assert behind(api, own_answers.replace("outcome=right", "other=cosine")) == 0
    assert behind(api, own_answers.replace("outcome=right", "other=cosine&relation=agree")) == 240
    for route, system in (("disagreements", "levels:999"), ("export", "levels:0"), ("predictions", "levels:0")):
        assert "has no system" in api.get(f"/api/v1/runs/{run.pk}/{route}/", {"system": system}).json()["detail"]


def test_a_table_takes_several_corpora_as_its_columns(api, run, user):
    words = lexelt(
        "w",
        *(instance(f"w{n}", "ab"[n % 2], context=f"<head>w</head> {n}") for n in range(9)),
        instance("w9", "a", "c"),
    )
    small = train(corpus_of(user, train=words), user)
    found = {t["key"]: t for t in api.get("/api/v1/tables/", {"run": [run.pk, small.pk]}).json()["tables"]}
    assert [value for value, _ in cells(found["statistics"], "small").values()] == [1, 10, 0, 0, 1, 3, 3, 10 / 3]
    consensus = next(row for row in found["accuracy-train"]["rows"] if row[0].startswith("Consensus"))
    assert consensus[1:] == pytest.approx([100 * run.scores["train"], 100 * small.scores["train"]])
    assert len(found["accuracy-test"]["columns"]) == 2


def test_every_table_downloads_and_names_from_users_stay_text(api, run, user):
    upload(api, {r"=SUM(1)&50%_\input{x}": (SAMPLE / "test.key").read_text()}, run.corpus)
    run.corpus.systems.filter(run=None).update(label=r"=SUM(1)&50%_\input{x}")
    train(run.corpus, user, seed=1)
    for report in REPORTS.keys() - {"model"}:  # this run asked none
        path = f"/api/v1/runs/{run.pk}/reports/{report}/"
        for key, table in tables(api, run, report, among="all").items():
            query = {"table": key, "among": "all"}
            rows = list(csv.reader(streamed(api.get(path, query | {"format": "csv"})).splitlines()))
            latex = streamed(api.get(path, query | {"format": "latex"}))
            assert len(rows) == latex.count("\\\\\n") == len(table["rows"]) + 1
            assert not any(cell.startswith("=") for row in rows for cell in row)
            assert r"\input" not in latex
    latex = streamed(api.get(f"/api/v1/runs/{run.pk}/reports/leaderboard/", {"format": "latex"}))
    assert r"=SUM(1)\&50\%\_\textbackslash{}input\{x\} & uploaded & 100.0$\uparrow$" in latex


@pytest.mark.parametrize("route", ["runs/{}/scores/", "runs/{}/export/", "runs/{}/queue/", "runs/", "tables/"])
def test_a_misspelt_parameter_is_refused(api, run, route):
    assert "no parameter “spilt”" in api.get(f"/api/v1/{route.format(run.pk)}?spilt=train").json()["detail"]
