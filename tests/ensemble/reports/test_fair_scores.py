"""A figure means what its label says: at its grain, on like instances, and never from an empty file."""

import html
import re

import pytest

from tests.ensemble.reports.test_reports import behind, cells, tables
from tests.support import corpus_of, instance, lexelt, upload


def answers(senses):
    """A dash abstains."""
    return "".join(f"w w.{number} {sense}\n" for number, sense in enumerate(senses) if sense != "-")


@pytest.fixture
def vote(api, user):
    """The vote of three uploaded systems, on 60 instances whose gold is all `a` but the last."""
    corpus = corpus_of(user, test=lexelt("w", *(instance(f"w.{n}", s) for n, s in enumerate("a" * 59 + "b"))))
    files = {
        "full": answers("b" * 15 + "a" * 45),
        "shy": answers("-" * 30 + "a" * 30),
        "picky": answers("a" * 15 + "-" * 45),
    }
    upload(api, files, corpus)
    return corpus.runs.get()


def marks(table, column):
    index = [heading["label"] for heading in table["columns"]].index(column)
    return {row[0]: own[index] for row, own in zip(table["rows"], table["marks"], strict=True)}


def test_no_system_is_significantly_above_one_that_merely_abstained(api, vote):
    table = tables(api, vote, "significance")["significance"]
    (consensus,) = (row[0] for row in table["rows"] if row[0].startswith("Consensus"))
    against_shy = cells(table, "shy")
    assert (against_shy[consensus][0], against_shy["full"][0], against_shy["picky"][0]) == (1, 1, None)
    assert set(marks(table, "shy").values()) == {""}
    assert behind(api, against_shy["full"][1]) == 0
    assert (marks(table, "full")["picky"], behind(api, cells(table, "full")["picky"][1])) == ("▲", 15)


def test_a_recall_is_marked_only_where_the_shared_instances_bear_it_out(api, vote):
    table = tables(api, vote, "leaderboard")["leaderboard"]
    assert (marks(table, "Recall")["shy"], marks(table, "Recall")["picky"]) == ("", "")
    assert (cells(table, "Lead")["picky"][0], marks(table, "Lead")["picky"]) == (100, "▲")
    count, link = cells(table, "Both answered")["shy"]
    assert count == behind(api, link) == 30


@pytest.mark.parametrize("grain", ["mixed", "coarse"])
def test_a_corpus_with_no_sense_map_has_only_the_fine_grain(api, vote, grain):
    for path in (f"runs/{vote.pk}/scores/?", f"runs/{vote.pk}/reports/leaderboard/?", f"tables/?run={vote.pk}&"):
        assert "has no sense map" in api.get(f"/api/v1/{path}grain={grain}").json()["detail"]


def test_an_instance_right_at_coarse_grain_is_right_on_its_own_page(api, client, user, run):
    def right(grain):
        query = {"grain": grain, "outcome": "right", "system": "most_frequent", "page_size": 1000}
        return {row["instance"] for row in api.get(f"/api/v1/runs/{run.pk}/predictions/", query).json()["results"]}

    only_coarse = right("coarse") - right("fine")
    client.force_login(user)
    listed = (
        client.get(f"/runs/{run.pk}/instances/?grain=coarse&outcome=right&system=most_frequent&page={page}").text
        for page in range(1, 9)
    )
    links = (found for text in listed for found in re.findall(r'href="(/instances/(\d+)/[^"]*)"', text))
    link = next(link for link, key in links if int(key) in only_coarse)
    shown = client.get(html.unescape(link))
    assert next(answer.right for answer in shown.context["answers"] if answer.name == "most_frequent") is True
    assert "Outcomes are coarse-grained" in shown.text


def test_an_export_with_no_answer_is_refused_with_its_cause(api, run):
    upload(api, {"theirs.txt": "bank.n bank.n.061 bank.row\n"}, run.corpus)
    path = f"/api/v1/runs/{run.pk}/export/"
    assert "answered none of the train" in api.get(path, {"system": "theirs", "split": "train"}).json()["detail"]
    assert "meets the thresholds" in api.get(path, {"min_agreeing": 99}).json()["detail"]


def test_a_corpus_export_with_no_line_is_refused(api, user):
    corpus = corpus_of(user, test=lexelt("w", instance("w.1")))
    path = f"/api/v1/corpora/{corpus.pk}/export/"
    assert "no instances with gold" in api.get(path, {"format": "key"}).json()["detail"]
    assert "no train instances" in api.get(path, {"format": "xml", "split": "train"}).json()["detail"]
