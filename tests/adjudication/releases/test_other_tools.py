"""Annotation tools' exports become instances, gold and judgements, and tasks go out to Label Studio."""

import json
from io import StringIO
from xml.etree import ElementTree

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from adjudication.editing.instances import correct_target
from adjudication.judging.setting_aside import set_aside
from adjudication.models import Judgement
from corpora.gold.revisions import gold_of
from corpora.models import Corpus, Instance
from tests.corpora.formats.tools import BOTH, LOAN, REEDS, annotation, choice, label_studio, lines, region, task
from tests.support import corpus_of, instance, lexelt, streamed, upload

TASKS = [
    task(1, LOAN, annotation(1, region(LOAN, "bank", "money")), annotation(2, region(LOAN, "bank", "money"))),
    task(2, REEDS, annotation(1, region(REEDS, "banks", "river")), annotation(2, region(REEDS, "banks", "money"))),
]


@pytest.fixture
def small(user):
    loan = instance(2, "money", context=LOAN.replace("bank", "<head>bank</head>"))
    reeds = instance(1, "river", context=REEDS.replace("banks", "<head>banks</head>"))
    return corpus_of(user, train=lexelt("bank.n", loan, reeds))


def outcomes(corpus):
    """Each item's state, and its instance's gold."""
    gold = gold_of(Instance.objects.all(), Corpus.objects.get(pk=corpus.pk).revision)
    items = corpus.campaigns.get().items.all()
    return [(item.state, [sense.name for sense in gold.get(item.instance_id, [])]) for item in items]


def judged():
    rows = Judgement.objects.order_by("item__position", "annotator")
    return list(rows.values_list("item__instance__name", "annotator"))


def send(api, corpus, text, name="export.json"):
    return api.post(
        "/api/v1/campaigns/import/", {"corpus": corpus.pk, "files": [SimpleUploadedFile(name, text.encode())]}
    )


def test_an_export_gives_gold_where_annotators_agree_and_a_dispute_where_not(api):
    upload(api, {"export.json": label_studio(TASKS, "json")}, language="en")
    corpus = Corpus.objects.get()
    assert judged() == [("1", "1"), ("1", "2"), ("2", "1"), ("2", "2")]
    assert outcomes(corpus) == [("labelled", ["money"]), ("conflict", [])]
    upload(api, {"again.csv": label_studio(TASKS, "csv")}, corpus)
    assert (Instance.objects.count(), Judgement.objects.count()) == (2, 4)


LATER = {"updated_at": "2024-03-02T10:00:00Z"}
GROWN = [
    task(1, LOAN, *TASKS[0]["annotations"], annotation(3, region(LOAN, "bank", "river"), **LATER)),
    task(2, REEDS, TASKS[1]["annotations"][0], annotation(2, region(REEDS, "banks", "river"), **LATER)),
    task(3, BOTH, annotation(2, region(BOTH, "bank", "river"), **LATER)),
]


@pytest.fixture
def project(api):
    upload(api, {"monday.json": label_studio(TASKS, "json")}, language="en")
    return Corpus.objects.get()


@pytest.mark.parametrize("shape", ["json", "csv"])
def test_a_later_export_adds_only_what_is_new_to_the_earlier_one_s_campaign(api, project, shape):
    notes = upload(api, {f"tuesday.{shape}": label_studio(GROWN, shape)}, project)["notes"]
    assert "“monday”, and were added to it. New judgements: 2. Changed answers: 1." in notes[-1]
    assert outcomes(project) == [("conflict", ["money"]), ("labelled", ["river"]), ("labelled", ["river"])]
    changed = Judgement.objects.filter(item__instance__name="2", annotator="2")
    assert list(changed.values_list("status", "first")) == [("replaced", True), ("current", False)]
    assert Judgement.objects.count() == 7


def test_an_earlier_export_does_not_undo_a_later_one(api, project):
    upload(api, {"tuesday.json": label_studio(GROWN, "json")}, project)
    assert send(api, project, label_studio(TASKS, "json")).json() == []
    assert Judgement.objects.count() == 7


def test_someone_who_is_set_aside_stays_so_in_a_later_export(api, user, project):
    set_aside(user, project.campaigns.get(), "2")
    upload(api, {"tuesday.json": label_studio(GROWN, "json")}, project)
    theirs = Judgement.objects.filter(annotator="2")
    assert sorted(theirs.values_list("status", flat=True)) == ["replaced", *["set_aside"] * 3]
    assert not theirs.filter(set_aside_at=None).exists()


def test_another_project_s_judgements_by_the_same_people_are_kept_apart(api, project):
    blind = [task(8, LOAN, annotation(1, region(LOAN, "bank", "river"), **LATER))]
    send(api, project, label_studio(blind, "json"))
    assert (project.campaigns.count(), Judgement.objects.filter(status="current").count()) == (2, 5)


def test_a_file_with_no_times_continues_the_campaign_of_its_name(api, small):
    for sense in ("money", "river"):
        start = LOAN.index("bank")
        send(api, small, lines({"id": 1, "text": LOAN, "label": [[start, start + 4, sense]]}), "ann.jsonl")
    assert list(Judgement.objects.values_list("status", flat=True)) == ["replaced", "current"]
    assert outcomes(small) == [("conflict", ["money"])]


def test_another_project_may_use_the_same_numbers(api, project):
    other = label_studio([task(1, BOTH, annotation(1, region(BOTH, "bank", "river"), **LATER))], "json")
    assert "were made anew: 1 (1)." in " ".join(upload(api, {"other.json": other}, project)["notes"])
    upload(api, {"other.json": other}, project)
    assert (Instance.objects.count(), Judgement.objects.count()) == (3, 5)


def test_another_target_in_the_same_text_is_another_instance(api):
    text = "The bank by the river bank."
    upload(api, {"ann.jsonl": lines({"id": 1, "text": text, "label": [[4, 8, "money"]]})}, language="en")
    upload(api, {"bob.jsonl": lines({"id": 1, "text": text, "label": [[22, 26, "river"]]})}, Corpus.objects.get())
    stored = Instance.objects.order_by("id").values_list("spans", "labels__sense__name")
    assert list(stored) == [([[4, 8]], "money"), ([[22, 26]], "river")]


def test_a_later_export_finds_a_target_whose_edges_were_corrected(api, user, project):
    start = LOAN.index("bank")
    correct_target(user, Instance.objects.get(name="1"), start - 2, start + 4)
    upload(api, {"tuesday.json": label_studio(GROWN, "json")}, project)
    assert (Instance.objects.count(), Judgement.objects.filter(item__instance__name="1").count()) == (3, 3)


def test_an_export_that_is_called_unlabelled_gives_only_instances(api):
    upload(api, {"export.json": label_studio(TASKS, "json")}, language="en", roles={"export.json": "unlabelled"})
    assert list(Instance.objects.values_list("split", "excluded", "labels")) == [("unlabelled", False, None)] * 2
    assert not Judgement.objects.exists()


def test_a_file_for_each_annotator_is_named_after_them(api):
    files = {
        "ann.jsonl": lines({"id": 1, "text": BOTH, "label": [[2, 5, "animal"], [20, 24, "river"]]}),
        "bob.jsonl": lines({"id": 1, "text": BOTH, "label": [[2, 5, "animal"], [20, 24, "money"]]}),
    }
    upload(api, files, name="both", language="en")
    assert [who for _, who in judged()] == ["ann", "bob"] * 2
    assert [gold for _, gold in outcomes(Corpus.objects.get())] == [["animal"], []]


def test_a_tool_s_judgements_go_by_text_and_not_by_its_own_numbers(api, small):
    assert send(api, small, label_studio(TASKS, "csv"), "export.csv").status_code == 201
    assert judged() == [("2", "1"), ("2", "2"), ("1", "1"), ("1", "2")]
    strange = [task(1, BOTH, annotation(1, region(BOTH, "bank", "river")))]
    assert "no instance of the corpus has the text" in send(api, small, label_studio(strange, "json")).json()["detail"]


def test_a_table_s_ids_and_labels_may_be_near_misses(api, small):
    send(api, small, "id,annotator,senses\n2.0,A, Money\n", "theirs.csv")
    assert (judged(), outcomes(small)) == ([("2", "A")], [("labelled", ["money"])])


@pytest.mark.parametrize("shape", ["json", "csv"])
def test_a_corpus_s_tasks_come_back_as_judgements_of_its_instances(api, small, shape):
    path = f"/api/v1/corpora/{small.pk}/export/"
    config = ElementTree.fromstring(streamed(api.get(path, {"format": "label-studio-config"})))
    control = config.find("Choices").get("name")
    sent = json.loads(streamed(api.get(path, {"format": "label-studio"})))
    assert [option["value"] for option in sent[0]["data"]["options"]][:2] == ["money", "river"]
    assert sent[0]["predictions"] == []
    done = [task(7 + n, each["data"], annotation(5, choice("money", name=control))) for n, each in enumerate(sent)]
    upload(api, {f"project.{shape}": label_studio(done, shape)}, small)
    assert (Instance.objects.count(), judged()) == (2, [("2", "5"), ("1", "5")])
    assert outcomes(small) == [("labelled", ["money"]), ("conflict", ["river"])]


def test_disagreements_go_out_with_predictions_and_never_from_the_test_split(api, run):
    path = f"/api/v1/runs/{run.pk}/"
    listed = api.get(f"{path}disagreements/", {"split": "train", "min_dissenters": 1}).json()["results"]
    sent = json.loads(streamed(api.get(f"{path}tasks/")))
    assert {each["data"]["split"] for each in sent} == {"train"}
    assert sent[0]["data"]["instance_id"] == listed[0]["id"]
    assert sent[0]["predictions"][0]["result"][0]["value"] == {"choices": [listed[0]["sense"]]}
    assert api.get(f"{path}tasks/", {"split": "test"}).status_code == 400


def test_the_command_writes_the_first_disagreements(run):
    call_command("export_tasks", run.corpus.name, "--limit", "2", stdout=(written := StringIO()))
    assert [len(each["predictions"]) for each in json.loads(written.getvalue())] == [1, 1]


def test_a_readme_is_left_out_whatever_its_role(api):
    files = {"export.json": label_studio(TASKS, "json"), "README.txt": "These are uses of bank."}
    done = upload(api, files, name="both", roles=dict.fromkeys(files, "train"))
    assert {file["name"]: file["role"] for file in done["files"]} == {"export.json": "train", "README.txt": "skip"}
    assert Instance.objects.count() == 2
