import pytest

from frontend.views import reports
from tests.support import corpus_of, instance, lexelt, upload

SENSES = 25


@pytest.fixture
def run(api, user):
    """The sense `s0` is the commonest. System n is wrong on the first 2n of the instances that have the others."""
    gold = ["s0"] * 5 + [f"s{n}" for n in range(1, SENSES)]
    corpus = corpus_of(user, test=lexelt("w", *(instance(f"w.{n}", sense) for n, sense in enumerate(gold))))
    systems = {}
    for n in range(6):
        answers = ["s0"] * (5 + 2 * n) + gold[5 + 2 * n :]
        systems[f"system{5 - n}.txt"] = "".join(f"w w.{place} {sense}\n" for place, sense in enumerate(answers))
    upload(api, systems, corpus)
    return corpus.runs.get()


@pytest.mark.parametrize(
    ("report", "size", "kept"),
    [("confusion", SENSES, "s0"), ("agreement", 6, "system5"), ("significance", 7, "system5")],
)
def test_a_page_shows_the_chief_part_of_a_matrix_and_the_route_all(
    api, client, user, run, monkeypatch, report, size, kept
):
    monkeypatch.setattr(reports, "MATRIX_SIDE", 3)
    client.force_login(user)
    shown = client.get(f"/runs/{run.pk}/reports/{report}/").context["tables"][0]
    whole = api.get(f"/api/v1/runs/{run.pk}/reports/{report}/").json()["tables"][0]
    assert (len(shown.rows), len(shown.headings), len(whole["rows"])) == (3, 4, size)
    assert kept in [row[0].value for row in shown.rows]
    assert f"of {size}. The CSV has them all." in shown.note
    labels = [column["label"] for column in whole["columns"]]
    values = {(row[0], label): value for row in whole["rows"] for label, value in zip(labels, row, strict=True)}
    for row in shown.rows:
        assert [cell.value for cell in row] == [values[row[0].value, heading.label] for heading in shown.headings]


def test_confusions_outside_the_matrix_are_listed(api, run):
    listed = api.get(f"/api/v1/runs/{run.pk}/reports/confusion/", {"system": "system4"}).json()["tables"][1]
    assert listed["rows"] == [["s1", "s0", 1], ["s2", "s0", 1]]
