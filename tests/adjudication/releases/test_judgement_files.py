import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from adjudication.models import Judgement
from corpora.importing.store import load_sample
from tests.campaign_support import outcome, start
from tests.support import corpus_of, instance, lexelt, streamed, upload

HEADER = "lexelt,id,annotator,senses\n"


@pytest.fixture
def small(user):
    return corpus_of(user, train=lexelt("bank.n", instance(1, "1.10"), instance(2, "river side"), instance(3)))


def send(api, corpus, text, **more):
    file = SimpleUploadedFile("theirs.csv", text.encode())
    return api.post("/api/v1/campaigns/import/", {"corpus": corpus.pk, "files": [file], **more})


def records(api, corpus, route, **query):
    lines = streamed(api.get(f"/api/v1/corpora/{corpus.pk}/{route}/", {"format": "jsonl", **query})).splitlines()
    return [json.loads(line) for line in lines]


def test_a_table_becomes_a_closed_campaign_and_a_second_time_adds_nothing(api, small):
    text = (
        "Round one\nWord;Item;Coder;Label\nbank;3;A;1.10\nbank.n;3;B;1.10\n\nbank.n;2;A;river side or U\nbank.n;2;B;U\n"
    )
    [made] = send(api, small, text, rule="unanimous").json()
    assert (made["name"], made["state"], made["progress"]["judgements"]) == ("theirs", "closed", 4)
    assert [outcome(item.pk) for item in small.campaigns.get().items.all()] == [
        ("agreed", "agreed", ["1.10"]),
        ("conflict", "import", ["river side"]),
    ]
    assert send(api, small, text).json() == []


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("bank.n,9,A,U", "line 3: the corpus has no instances “9”"),
        ("bank.n,2,A,1.1", "line 3: “1.1” is not a sense of bank.n"),
        ("bank.n,1,A,P", "line 3: A gave “1” another answer in theirs.csv, line 2"),
        ("bank.n,2,,U", "line 3: the annotator cell is empty"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(api, small, rows, cause):
    refused = send(api, small, f"{HEADER}bank.n,1,A,U\n{rows}\n")
    assert cause in refused.json()["detail"]
    assert (small.campaigns.count(), small.lexelts.get().senses.count()) == (0, 2)


def test_dropped_judgements_leave_a_corpus_s_gold_as_it_is(api, small):
    upload(api, {"round.csv": f"{HEADER}bank.n,1,A,1.10\nbank.n,1,B,1.10\nbank.n,2,A,U\nbank.n,2,B,U\n"}, small)
    assert [outcome(item.pk)[:2] for item in small.campaigns.get().items.all()] == [
        ("labelled", "import"),
        ("conflict", "import"),
    ]


def test_an_export_under_pseudonyms_imports_back_whole(api, sample, people, user):
    campaign = start(api, sample, name="=Pilot", budget=3, checks=1)
    for person, sense in zip(people, ("NOT_THIS_WORD", "U"), strict=False):
        items = person.finish(campaign, lambda _, sense=sense: [sense])
    people[1].say(items[0], "U", "P", seconds=2.5)
    again = {"instances": [campaign.items.exclude(origin="check").first().instance_id]}
    api.post(f"/api/v1/corpora/{sample.pk}/send-back/", again, format="json")
    people[0].finish(sample.campaigns.first())
    Judgement.objects.filter(user=people[0].user).update(annotator="a name")
    text, copy = streamed(api.get(f"/api/v1/corpora/{sample.pk}/judgements/", {"public": True})), load_sample(user)
    assert "a name" not in text
    assert len(send(api, copy, text).json()) == 2
    sent, back = records(api, sample, "judgements", public=True), records(api, copy, "judgements")
    assert len(sent) == 10
    assert [each | {"created_at": ""} for each in back] == [each | {"created_at": ""} for each in sent]


def test_the_history_has_every_change_to_the_gold(api, small):
    case = small.lexelts.get().instances.first()
    made = api.post("/api/v1/decisions/", {"instance": case.pk, "senses": ["U", "P"]}, format="json").json()
    api.post(f"/api/v1/decisions/{made['id']}/undo/")
    assert [(each["id"], each["source"], each["senses"]) for each in records(api, small, "history")] == [
        ("1", "import", ["1.10"]),
        ("1", "adjudicated", ["U", "P"]),
        ("1", "undo", ["1.10"]),
        ("2", "import", ["river side"]),
    ]


def test_seconds_are_read_as_statistics_programs_write_them(api, small):
    send(api, small, "lexelt;id;annotator;senses;seconds\nbank;1;A;U;2,5\nbank;1;B;U;1.25E+01\nbank;1;C;U;NA\n")
    assert [each["seconds"] for each in records(api, small, "judgements")] == [2.5, 12.5, None]


def test_one_annotator_s_file_never_overwrites_another_s_unseen(api, small):
    send(api, small, HEADER + "bank.n,3,A,P", rule="unanimous", name="A")
    send(api, small, HEADER + "bank.n,3,B,U", rule="unanimous", name="B")
    assert outcome(small.campaigns.get(name="B").items.get().pk) == ("conflict", "judged", ["P"])


def test_a_disagreement_waits_although_one_answer_is_the_gold(api, small):
    send(api, small, HEADER + "bank.n,1,A,1.10\nbank.n,1,B,U")
    assert outcome(small.campaigns.get().items.get().pk)[0] == "conflict"


def test_a_file_that_has_grown_is_not_counted_twice(api, small):
    send(api, small, HEADER + "bank.n,1,A,U")
    send(api, small, HEADER + "bank.n,1,A,U\nbank.n,2,A,U", name="a week later")
    assert (small.campaigns.count(), Judgement.objects.count()) == (1, 2)


def test_a_table_with_other_answers_is_a_second_round_and_needs_its_own_name(api, small):
    send(api, small, HEADER + "bank.n,1,A,U\nbank.n,2,A,U")
    again = HEADER + "bank.n,1,A,U\nbank.n,2,A,P"
    assert "already has 2 of these" in send(api, small, again).text
    send(api, small, again, name="second round")
    assert (small.campaigns.count(), Judgement.objects.filter(status="current").count()) == (2, 4)


def test_a_grown_file_is_settled_by_its_campaign_s_rule(api, small):
    send(api, small, HEADER + "bank.n,3,A,P", rule="unanimous")
    item = small.campaigns.get().items.get().pk
    send(api, small, HEADER + "bank.n,3,A,P\nbank.n,3,B,P")
    assert outcome(item) == ("agreed", "agreed", ["P"])
    send(api, small, HEADER + "bank.n,3,A,P\nbank.n,3,B,P\nbank.n,3,C,U")
    assert outcome(item)[::2] == ("conflict", [])
