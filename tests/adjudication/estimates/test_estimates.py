"""Votes and estimates: their export, scores against them, and gold from them."""

import csv
import json
from io import StringIO

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from adjudication.judging import decisions
from adjudication.judging.setting_aside import set_aside
from adjudication.models import Campaign, Item, Judgement
from corpora.gold.revisions import gold_of, sources_of
from corpora.models import Corpus, Instance
from tests.campaign_support import start
from tests.support import corpus_of, instance, lexelt, streamed, train, upload

VOTES = {f"u{n}": "aaa" if n % 2 else "bbb" for n in range(10)} | {"u10": "aab", "t0": "bbb", "t1": "bbb", "x0": "bbb"}


@pytest.fixture
def judged(api, user):
    """t0 and x0 are labelled a, against all three judges. The word `lone.n` has one sense."""
    lone = lexelt("lone.n", instance("l0", "only"))
    corpus = corpus_of(
        user,
        train=lexelt("word.n", *(instance(f"t{n}", "ab"[n % 2]) for n in range(10))) + lone,
        test=lexelt("word.n", instance("x0", "a")),
        unlabelled=lexelt("word.n", *(instance(f"u{n}") for n in range(11))) + lexelt("lone.n", instance("l1")),
    )
    rows = [f"word.n,{id},{who},{said}" for id, own in VOTES.items() for who, said in zip("pqr", own, strict=True)]
    rows += [f"lone.n,{id},{who},only" for id in ("l0", "l1") for who in "pq"]
    file = SimpleUploadedFile("crowd.csv", "\n".join(["lexelt,id,annotator,senses", *rows]).encode())
    assert api.post("/api/v1/campaigns/import/", {"corpus": corpus.pk, "files": [file]}).status_code == 201
    return corpus


def command(*arguments):
    call_command(*arguments, stdout=(out := StringIO()))
    return out.getvalue()


def exported(*options):
    lines = command("export_labels", "small", "--format=jsonl", *options).splitlines()
    return {record["id"]: record for record in map(json.loads, lines)}


def gold(name):
    case, revision = Instance.objects.get(name=name), Corpus.objects.get().revision
    senses = [sense.name for sense in gold_of([case], revision).get(case.pk, [])]
    return (*senses, sources_of([case.pk], revision)[case.pk]) if senses else None


def accept(api, corpus, **more):
    chosen = {"corpus": corpus.pk, "min_probability": 0.99} | more
    offer = api.post("/api/v1/estimated-gold/preview/", chosen).json()
    made = api.post("/api/v1/estimated-gold/", chosen | {"instances": offer["instances"]})
    assert made.status_code == 201, made.json()
    return offer, made.json()


def test_each_judged_instance_has_its_votes_and_a_distribution(api, judged):
    found = exported()
    assert (list(found["u10"]), found["u10"]["votes"]) == (["lexelt", "id", "votes", "estimate"], {"a": 2, "b": 1})
    assert 0.5 < found["u10"]["estimate"]["a"] < found["u1"]["estimate"]["a"] < 1
    assert [sum(each["estimate"].values()) for each in found.values()] == pytest.approx([1] * 16, abs=1e-5)
    table = csv.DictReader(StringIO(streamed(api.get(f"/api/v1/corpora/{judged.pk}/labels/?split=&blind=false"))))
    assert {row["id"]: json.loads(row["estimate"]) for row in table} == {k: v["estimate"] for k, v in found.items()}
    assert exported("--split=test") == {"x0": found["x0"]}


def test_a_prompted_judgement_counts_neither_in_the_test_split_nor_in_a_blind_export(judged):
    Judgement.objects.filter(annotator="r").update(suggested=True)
    assert (exported()["x0"]["votes"], exported()["u0"]["votes"]) == ({"b": 2}, {"b": 3})
    assert exported("--blind")["u0"]["votes"] == {"b": 2}


def test_with_no_judgements_the_export_is_refused(api, sample):
    assert api.get(f"/api/v1/corpora/{sample.pk}/labels/").status_code == 400
    with pytest.raises(CommandError, match="nothing to export"):
        command("export_labels", sample.name)


def test_sure_estimates_become_gold_and_are_recorded_as_such(api, judged):
    stale = {"corpus": judged.pk, "min_probability": 0.99, "instances": 3}
    assert api.post("/api/v1/estimated-gold/", stale).status_code == 409
    offer, made = accept(api, judged)
    assert (offer["instances"], offer["left_alone"]) == (10, {"no_choice": 1, "test": 1, "labelled": 1})
    assert [gold(name) for name in ("u1", "u10", "l1", "t0")] == [("a", "estimated"), None, None, ("a", "import")]
    assert (made["standing"], Item.objects.filter(state="labelled", revision=made["id"]).count()) == (10, 10)
    assert '"estimated"' in streamed(api.get(f"/api/v1/corpora/{judged.pk}/history/?format=jsonl"))
    again = start(api, judged, order="random", split="unlabelled", budget=50)
    assert not again.items.filter(instance__name="u1").exists()


def test_replacing_spares_the_test_key_and_decisions_and_can_be_undone(api, user, judged):
    decisions.decide(user, Instance.objects.get(name="u0"), ["a"])
    _, made = accept(api, judged, replace=True)
    assert [gold(name) for name in ("t0", "x0", "u0")] == [("b", "estimated"), ("a", "import"), ("a", "adjudicated")]
    decisions.decide(user, Instance.objects.get(name="u1"), ["b"])
    decisions.undo(user, decisions.decide(user, Instance.objects.get(name="u2"), ["a"]))
    assert gold("u2") == ("b", "estimated")
    assert api.post(f"/api/v1/estimated-gold/{made['id']}/undo/").json()["standing"] == 0
    assert [gold(name) for name in ("t0", "u1", "u2", "u3")] == [("a", "import"), ("b", "adjudicated"), None, None]
    assert set(Item.objects.filter(instance__name__in=["u2", "u3"]).values_list("state", flat=True)) == {"conflict"}
    assert api.post(f"/api/v1/estimated-gold/{made['id']}/undo/").status_code == 409


def test_setting_a_judge_aside_takes_back_the_estimates_that_rested_on_them(api, user, judged):
    accept(api, judged)
    assert set_aside(user, Campaign.objects.get(), "r").gold_withdrawn == 10
    assert (gold("u1"), exported()["u10"]["votes"]) == (None, {"a": 2})


def test_the_command_only_previews_until_it_is_told_yes(judged):
    assert "0.99: 10 instances to label" in command("accept_estimates", "small")
    assert gold("u1") is None
    for wrong in (["--yes"], ["--min-probability=nan"], ["--min-probability=0.2"], ["--undo=1"]):
        with pytest.raises(CommandError):
            command("accept_estimates", "small", *wrong)
    command("accept_estimates", "small", "--min-probability=0.99", "--yes")
    assert gold("u1") == ("a", "estimated")
    assert "taken back: 10" in command("accept_estimates", "small", f"--undo={Corpus.objects.get().revision}")


def test_the_page_lists_the_least_certain_first_and_accepts(client, user, judged):
    client.force_login(user)
    path = f"/corpora/{judged.pk}/estimates/"
    page = client.get(path)
    assert page.context["rows"][0]["instance"].name == "u10"
    assert page.text.count("Its only sense") == 2
    page = client.post(path, {"min_probability": 0.99, "instances": 10}, follow=True)
    [(made, standing)] = page.context["estimated"]
    assert (standing, "Estimated from judgements" in client.get(f"/corpora/{judged.pk}/gold/").text) == (10, True)
    campaign = Item.objects.filter(state="labelled").first().campaign_id
    assert "by an estimate</a>" in client.get(f"/campaigns/{campaign}/").text
    assert "taken back: 10" in client.post(f"/estimated-gold/{made.pk}/undo/", follow=True).text


def test_systems_are_scored_against_the_votes_without_the_word_of_one_sense(api, user, judged):
    upload(api, {"rival": "word.n t0 a/0.25 b/0.75\nword.n t1 b\nlone.n l0 only\n"}, judged, roles={"rival": "answers"})
    run = train(judged, user, members=["naive_bayes", "cosine"])
    votes, _ = api.get(f"/api/v1/runs/{run.pk}/soft-scores/?split=train").json()["tables"]
    [rival] = [row for row in votes["rows"] if row[0] == "rival"]
    assert rival[1:] == pytest.approx([2, 2 * 0.25**2 / 2, -np.log2(0.75) / 2, 100], abs=1e-3)

    *_, calibration = api.get(f"/api/v1/runs/{run.pk}/reports/confidence/?split=train").json()["tables"]
    assert calibration["columns"][-1]["label"] == "The same, without words of one sense"
    [rival] = [row for row in calibration["rows"] if row[0] == "rival"]
    assert rival[2:] == pytest.approx([0.5 / 3, 0.5 / 2], abs=1e-3)


def test_the_agreement_report_gives_no_probability_to_a_word_of_one_sense(api, judged):
    tables = api.get(f"/api/v1/campaigns/{Campaign.objects.get().pk}/agreement/").json()["tables"]
    [rows] = [table["rows"] for table in tables if table["key"] == "estimates"]
    assert {row[1]: row[-1] for row in rows if row[0] == "lone.n"} == {"l0": None, "l1": None}
    assert rows[0][-1] == pytest.approx(exported()["u10"]["estimate"]["a"], abs=1e-3)
