"""The client against one real server with its workers. Each test has its own corpus."""

import re
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from wsdweb_client import Client, JobFailed, Refused, ServerNote

from benchmarks.deployment import deployment
from benchmarks.stand_in import StandIn
from tests.support import SAMPLE

MANUAL = Path(__file__).parents[2] / "docs" / "client.md"
FEW = {"members": ["naive_bayes", "cosine"], "combiners": ["em"], "consensus": "em"}
pytestmark = pytest.mark.filterwarnings("ignore::wsdweb_client.ServerNote")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with deployment(tmp_path_factory.mktemp("server")) as made:
        made.serve("wsdweb", "serve", "--workers", 1)
        yield made.url, made.administrator_token()


@pytest.fixture
def wsd(server):
    return Client(*server, progress=False)


def from_sample(wsd, name):
    files = {"train": "train.xml", "test": "test.xml", "key": "test.key", "inventory": "senses.csv"}
    return wsd.create_corpus(name, **{role: SAMPLE / file for role, file in files.items()})


def small_frame():
    """Ids and senses that look like numbers or like missing values. The first label is wrong."""
    cues = {"1.10": "river water mud", "NA": "money loan cash"}
    rows = [
        {"lexelt": "bank.n", "id": f"{n:03}", "context": f"The <b> {cues[sense]} [[bank]] {n}.", "senses": [sense]}
        for n, sense in enumerate(["1.10", "NA"] * 15)
    ]
    rows[0]["senses"] = ["NA"]
    return pd.DataFrame(rows)


def as_from_parquet(frame, tmp_path):
    frame.to_parquet(tmp_path / "frame.parquet")
    return pd.read_parquet(tmp_path / "frame.parquet")


def test_the_manual_s_example(server, wsd, monkeypatch, capsys):
    from_sample(wsd, "english")
    monkeypatch.setenv("SERVER", server[0])
    monkeypatch.setenv("TOKEN", server[1])
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1], made := {})
    run, joined, doubts, campaign = (made[name] for name in ("run", "joined", "doubts", "campaign"))

    printed = capsys.readouterr()
    assert "logistic" in printed.out
    assert "100%" in printed.err
    recall = joined.scores().set_index(["system", "split"])["recall"]
    for split in ("train", "test"):
        assert recall["logistic", split] > run.scores(system="most_frequent", split=split)["recall"][0]
    assert "logistic" in next(iter(joined.report("weights").values())).columns
    assert "a little high" not in joined.details["analysis"]["summary"]

    own, consensus = (joined.predictions(name, "train").set_index("instance") for name in ("logistic", "consensus"))
    assert set(doubts["instance"]) == set(own.index[own["sense"] != consensus["sense"]]) != set()
    assert sorted(campaign.items(state="open")["instance"]) == sorted(doubts["instance"])


def test_the_whole_loop_from_a_dataframe(wsd, tmp_path):
    table = small_frame()
    corpus = wsd.create_corpus("loop", train=table[:24], test=table[24:], language="en")
    assert wsd.corpus("loop").id == corpus.id
    test = corpus.instances(split="test")
    assert (test["id"][0], test["gold"][0], test["target"][0]) == ("024", ["1.10"], "bank")

    senses = ["1.10", "NA", "NA", None, "1.10", "NA"]
    with pytest.warns(ServerNote) as notes:
        corpus.add_system("mine-test", test.assign(sense=senses, confidence=0.75, rationale="Water", seconds=1))
    assert ["seconds" in str(notes[0].message), "no answer for 1 test" in str(notes[1].message)] == [True, True]

    assert {note.filename for note in notes} == {__file__}

    run = corpus.train("paper", **FEW)
    assert run.scores(split="test").set_index("system")["correct"]["mine-test"] == 4
    assert [len(corpus.tasks("test")), len(run.tasks(5, min_dissenters=0))] == [6, 5]
    assert corpus.labelling_config().startswith("<View>")
    mine = run.predictions("mine-test", "test")
    assert mine["sense"].fillna("").tolist() == [sense or "" for sense in senses]
    assert (mine["confidence"][0], mine["rationale"][0]) == (0.75, "Water")
    assert run.answers(test.iloc[0]).set_index("system")["rationale"]["mine-test"] == "Water"
    assert run.disagreements("mine-test")["id"].tolist() == ["026"]
    assert run.predictions()["split"].value_counts().to_dict() == {"train": 24, "test": 6}
    pd.testing.assert_frame_equal(run.predictions(), run.predictions(word="bank.n"))
    assert run.tag("Cash, a loan and money at the bank.")[["target", "sense"]].values.tolist() == [["bank", "NA"]]

    suspect = run.suspects(limit=1).iloc[0]
    assert (suspect["id"], suspect["sense"]) == ("000", "1.10")
    corpus.undo(corpus.decide(suspect, "1.10"))
    assert corpus.instance(suspect)["gold"] == ["NA"]
    corpus.decide(suspect, suspect["sense"], "A river")
    assert run.retrain().details["scores"]["train"] > run.details["scores"]["train"]

    with pytest.warns(ServerNote, match="left out as settled.*: 1"):
        campaign = corpus.start_campaign("Two", corpus.instances("train", limit=3), judges=1)
    [held] = wsd.api.post(f"assignments/{campaign.id}/next/", count=1)["items"]
    wsd.api.post("judgements/", item=held["item"], senses=["NA"])
    assert corpus.judgements()[["id", "senses"]].values.tolist() == [["001", ["NA"]]]
    assert campaign.progress()["judgements"] == 1
    assert corpus.labels()[["id", "votes"]].values.tolist() == [["001", [{"sense": "NA", "votes": 1}]]]

    corpus.release("v1", "CC0", to=tmp_path / "v1.zip")
    assert zipfile.ZipFile(tmp_path / "v1.zip").testzip() is None
    again = wsd.create_corpus("released", tmp_path / "v1.zip")
    assert again.instances()["gold"].tolist() == corpus.instances()["gold"].tolist()

    results = [
        *(wsd.corpora(), test, corpus.instances("unlabelled"), corpus.senses(), corpus.systems(), corpus.runs()),
        *(corpus.history(), corpus.judgements(), corpus.campaigns(), campaign.items(), campaign.judgements()),
        *(run.scores(), run.predictions(), mine, run.disagreements("mine-test"), run.suspects(), run.queue()),
        *(run.dataset(), run.tag("A bank."), run.answers(suspect), *run.report("leaderboard").values()),
        *(*campaign.agreement().values(), corpus.labels(), *run.soft_scores().values()),
    ]
    for frame in results:
        read = as_from_parquet(frame, tmp_path)
        assert read.shape == frame.shape
        for name in {"id", "sense"} & {*frame.columns}:
            pd.testing.assert_series_equal(read[name], pd.Series(frame[name]))

    corpus.add_system("copy", as_from_parquet(run.predictions(), tmp_path))
    assert run.predictions("copy")["sense"].equals(run.predictions()["sense"])


class Memoriser:
    """Right about any instance that it was fitted on, and otherwise evenly split."""

    def fit(self, instances, senses):
        self.known = dict(zip(instances["instance"], senses, strict=True))

    def predict_proba(self, instances):
        unknown = {"1.10": 0.5, "NA": 0.5}
        return [{self.known[key]: 1} if key in self.known else unknown for key in instances["instance"]]


def test_a_model_that_only_memorises_gains_nothing_and_can_be_replaced(wsd):
    table = small_frame()
    run = wsd.create_corpus("memory", train=table[:24], test=table[24:]).train("paper", **FEW)
    joined = run.add_member("memory", Memoriser())
    assert set(joined.predictions("memory")["confidence"]) == {0.5}
    assert joined.details["scores"] == run.details["scores"]
    with pytest.raises(ValueError, match="already has a system"):
        run.add_member("memory", Memoriser())
    with pytest.raises(JobFailed, match=f"must be deleted first: {joined.id}"):
        run.add_member("memory", Memoriser(), replace=True)
    joined.delete()
    assert (
        "a little high" in run.add_member("memory", Memoriser, inner=False, replace=True).details["analysis"]["summary"]
    )


def test_a_system_is_replaced_only_by_answers_that_are_stored(wsd):
    table = small_frame()
    corpus = wsd.create_corpus("replacing", train=table[:24], test=table[24:])
    run, test = corpus.train("paper", **FEW), corpus.instances("test")
    corpus.add_system("mine", test.assign(sense="NA"))
    with pytest.raises(JobFailed, match="none of its senses"):
        corpus.add_system("mine", test.assign(sense="foreign"), replace=True)
    assert set(run.predictions("mine", "test")["sense"]) == {"NA"}
    corpus.add_system("mine", test.assign(sense="1.10"), replace=True)
    assert set(run.predictions("mine", "test")["sense"]) == {"1.10"}


def test_a_model_cannot_join_a_run_that_had_no_labels(wsd):
    senses = pd.DataFrame({"lexelt": "bank.n", "sense": ["1.10", "2"], "definition": ["river mud", "money loan"]})
    corpus = wsd.create_corpus("no labels", unlabelled=small_frame().drop(columns="senses"), inventory=senses)
    run = corpus.train("paper")
    with pytest.raises(ValueError, match="had no labels"):
        run.add_member("memory", Memoriser())
    assert corpus.systems(role="uploaded").empty


def test_a_language_model_is_asked_once_it_is_allowed(wsd):
    table = small_frame()
    corpus = wsd.create_corpus("asking", train=table[:24], test=table[24:])
    run = corpus.train("paper", **FEW)
    with StandIn() as model:
        wsd.api.post("endpoints/", name="local", url=model.url, model="tiny")
        with pytest.raises(Refused, match="registered: local"):
            corpus.allow("locl")
        with pytest.raises(Refused, match="No manager has allowed"):
            run.ask("local")
        assert run.estimate("local", share=0.5, sample=0)["requests"] == 3
        assert not model.received
        corpus.allow("local")
        with pytest.warns(ServerNote, match="The cap stopped"):
            asked = run.ask("local", share=0.5, sample=0, max_requests=2)
    assert asked.predictions("language_model", "test")["sense"].count() == len(model.received) == 2


def test_refusals_and_failures_have_the_server_s_words_and_leave_nothing(server, wsd, tmp_path):
    with pytest.raises(Refused, match="token") as refusal:
        Client(server[0], "wrong").corpora()
    assert refusal.value.status == 401
    uploads = wsd.api.get("uploads/")["count"]
    with pytest.raises(JobFailed, match=r"train\.jsonl, line 1: no target is marked"):
        wsd.create_corpus("refusals", train=small_frame().assign(context="Nothing here"))
    assert wsd.api.get("uploads/")["count"] == uploads

    small_frame().rename(columns={"context": "Satz"}).assign(senses="a").to_csv(tmp_path / "rows.csv", index=False)
    corpus = wsd.create_corpus("refusals", train=tmp_path, columns={"context": "Satz"})
    with pytest.raises(Refused, match=r"preset: .*not a valid choice"):
        corpus.train("papr")
    with pytest.raises(Refused, match="spilt"):
        corpus.instances(spilt="test")
    with pytest.raises(Refused, match="Line 1: the confidence is “75”"):
        corpus.add_system("mine", corpus.instances().assign(sense="a", confidence=75))
    assert corpus.systems().empty
