import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from corpora.importing import merging, uploads
from corpora.models import Corpus, Instance
from jobs.models import Job
from tests.support import SAMPLE, corpus_of, do_jobs, instance, lexelt, streamed, upload

FILES = {path.name: path.read_bytes() for path in SAMPLE.iterdir()}


def test_files_become_a_corpus_in_their_proposed_roles(api):
    done = upload(api, FILES, name="mine")
    assert {file["name"]: file["role"] for file in done["files"]} == {
        "train.xml": "train",
        "test.xml": "test",
        "test.key": "key",
        "sensemap": "sensemap",
        "senses.csv": "inventory",
        "README.md": "skip",
    }
    words = api.get(f"/api/v1/corpora/{done['corpus']}/words/").json()["results"]
    assert [(word["train"], word["test"]) for word in words] == [(60, 20)] * 4
    assert all(sense["definition"] for word in words for sense in word["senses"])


def test_a_bad_file_leaves_no_corpus_and_the_upload_can_be_confirmed_again(api):
    failed = upload(api, FILES | {"test.xml": FILES["test.xml"][:5000]}, name="mine")
    assert failed["job"]["state"] == "failed"
    assert failed["job"]["error"].startswith("test.xml, line ")
    assert not Corpus.objects.exists()

    roles = {"test.xml": "skip", "test.key": "skip"}
    assert api.post(f"/api/v1/uploads/{failed['id']}/confirm/", {"roles": roles}, format="json").status_code == 202
    do_jobs()
    assert Instance.objects.count() == 240


def test_a_fault_while_storing_leaves_nothing_and_a_retry_succeeds(api, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(merging, "add_revision", lambda *_: 1 / 0)
        failed = upload(api, FILES, name="mine")
    assert "ZeroDivisionError" in failed["job"]["error"]
    assert not Instance.objects.exists()
    api.post(f"/api/v1/uploads/{failed['id']}/retry/")
    do_jobs()
    assert Instance.objects.count() == 320


@pytest.mark.parametrize(
    ("confirmation", "reason"),
    [
        ({"name": "Sample"}, "already a corpus"),
        ({"name": "x", "language": "not a code"}, "ISO 639"),
        ({"name": "x", "encoding": "rot13"}, "not a text encoding"),
        ({"name": "x", "roles": {"train.xml": "skip"}}, "at least one file"),
        ({"name": "x", "langauge": "en"}, "no field “langauge”"),
    ],
)
def test_a_confirmation_that_cannot_work_is_refused(api, sample, confirmation, reason):
    made = api.post("/api/v1/uploads/", {"files": SimpleUploadedFile("train.xml", FILES["train.xml"])}).json()
    response = api.post(f"/api/v1/uploads/{made['id']}/confirm/", confirmation, format="json")
    assert response.status_code == 400
    assert reason in response.json()["detail"]
    assert not Job.objects.exists()


def export(api, corpus, **query):
    return streamed(api.get(f"/api/v1/corpora/{corpus.pk}/export/", query))


def test_an_export_imports_back_the_same(api, sample, user):
    again = corpus_of(user, **{split: export(api, sample, split=split) for split in ("train", "test")})
    assert export(api, again, format="jsonl") == export(api, sample, format="jsonl")
    assert export(api, sample, split="test", format="key").split() == FILES["test.key"].decode().split()


def test_exports_spell_ids_as_the_file_did_and_keep_formulas_inert(api, user):
    corpus = corpus_of(user, train=lexelt("w", instance("id 1", "go on", context="=1+<head>w</head>")))
    assert export(api, corpus, format="key") == "w id_1 go_on\n"
    assert export(api, corpus, format="csv").splitlines()[1] == "w,id 1,train,go on,import,w,3,4,,'=1+w,"
    assert json.loads(export(api, corpus, format="jsonl")).items() >= {"id": "id 1", "spans": [[3, 4]]}.items()


def test_search_ignores_case_in_any_script_and_takes_its_text_literally(api, user):
    contexts = ["ÓRGANO <head>w</head>", "100% <head>w</head>", "Plain (é <head>w</head>"]
    corpus = corpus_of(user, train=lexelt("w", *(instance(n, "a", context=text) for n, text in enumerate(contexts))))
    for search, expected in {"órgano": ["0"], "%": ["1"], "pLAIN": ["2"], "(É": ["2"]}.items():
        found = api.get(f"/api/v1/corpora/{corpus.pk}/instances/", {"search": search}).json()["results"]
        assert [each["id"] for each in found] == expected


def test_the_concordance_sorts_by_neighbours_and_filters_by_pattern(api, user):
    contexts = ["The steep <head>banks</head> of it", "A river <head>Bank</head> on it", "The old <head>bank</head>."]
    labelled = (instance(n, *"a" * (n < 2), context=text) for n, text in enumerate(contexts))
    corpus = corpus_of(user, train=lexelt("w", *labelled))

    def found(**query):
        answer = api.get(f"/api/v1/corpora/{corpus.pk}/instances/", query).json()
        return answer.get("detail") or "".join(row["id"] for row in answer["results"])

    assert (found(sort="left"), found(sort="form", search="it")) == ("210", "10")
    assert found(sort="right", source="import") == "01"
    assert (found(source="none"), found(source="bulk")) == ("2", "")
    patterns = {"the * []": "02", "[*] of|ON": "01", "[bank]": "12", "r*r [bank*]": "1", "[*] .": "2", "[*] o": ""}
    patterns |= {"STEEP [*]": "0", "steep|river [*ank*]": "01", "[b%]": "", "[ban_]": ""}
    assert {pattern: found(pattern=pattern) for pattern in patterns} == patterns
    assert "square brackets" in found(pattern="(a+)+")


def test_files_added_later_join_the_corpus_once(api, user):
    corpus = corpus_of(user, test=lexelt("w.n", instance("w.1")))
    files = {
        "more-train.csv": "lexelt,sense,context\nw.n,a,a [[w]]\nv.n,b,the [[v]]\n",
        "gold.key": "w.n w.1 a\n",
        "senses.csv": "lemma,pos,sense,definition\nw,n,a,the first\n",
    }
    assert upload(api, files, corpus)["notes"] == ["Added or updated: 2 instances, 3 gold labels, 2 senses."]
    assert upload(api, files, corpus)["notes"][0] == "Nothing was added or updated."
    assert Instance.objects.count() == 3
    assert export(api, corpus, format="key", split="test", revision="imported") == "w.n w.1 a\n"
    assert json.loads(export(api, corpus, format="jsonl", revision=1))["senses"] == []


GERMAN = {"de.csv": "Wort;Satz;Lesart\nBank;Die [[Bank]];Geld\n", "test.csv": "lemma,context\nBank,Eine Bank\n"}


def test_a_table_that_could_not_be_read_is_named_when_it_is_left_out(api):
    assert "Left out, and not readable as they are: de.csv." in upload(api, GERMAN, name="de")["notes"]


def test_naming_a_left_out_table_s_columns_brings_it_in(api, user):
    made = uploads.receive(user, [SimpleUploadedFile(name, text.encode()) for name, text in GERMAN.items()])
    key, columns = made.files.get(name="de.csv").pk, {"lexelt": "Wort", "context": "Satz", "senses": "Lesart"}
    uploads.confirm(made, uploads.Choices(name="de", roles={key: "skip"}, columns={key: columns}))
    do_jobs()
    assert sorted(Instance.objects.values_list("split", flat=True)) == ["test", "train"]


JUDGED = {
    "corpus.csv": "id,lemma,text\ni1,bank,One [[bank]].\ni2,bank,Another [[bank]].\n",
    "senses.csv": "lemma,sense\nbank,money\nbank,river\n",
    "judgements.csv": "lexelt,id,annotator,senses\nbank,i1,A,money\nbank,i2,A,river\n",
}
FAULTY = [
    {"judgements.csv": JUDGED["judgements.csv"].replace("river", "NA")},
    {"system.answers": "plant p1 a\n"},
]


@pytest.mark.parametrize("fault", FAULTY)
def test_refused_judgements_or_answers_leave_no_corpus(api, fault):
    failed = upload(api, JUDGED | fault, name="mine")
    assert failed["job"]["error"].startswith(f"{min(fault)}, line ")
    assert (failed["corpus"], Corpus.objects.count()) == (None, 0)
    assert "Judgements that count: 2." in upload(api, JUDGED, name="mine")["notes"][-1]


@pytest.mark.parametrize("fault", FAULTY)
def test_refused_judgements_or_answers_add_nothing_to_a_corpus(api, user, fault):
    corpus = corpus_of(user, train=lexelt("w", instance("1", "a")))
    assert upload(api, JUDGED | fault, corpus)["job"]["state"] == "failed"
    corpus.refresh_from_db()
    assert (corpus.revision, Instance.objects.count(), corpus.campaigns.count()) == (1, 1, 0)
