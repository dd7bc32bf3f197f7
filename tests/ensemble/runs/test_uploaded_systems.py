import csv
from io import StringIO
from itertools import pairwise

import pytest
from django.core.management import CommandError, call_command

from benchmarks.public_data import load
from corpora.importing.store import store_corpus
from corpora.models import Sense
from ensemble.models import Run, System
from jobs import runner
from tests.campaign_support import start
from tests.support import corpus_of, do_jobs, instance, lexelt, streamed, upload


@pytest.fixture
def keyed(user):
    """A corpus with only a test set."""
    return corpus_of(user, test=lexelt("w", *(instance(f"w.{n}", sense) for n, sense in enumerate("aabc"))))


def scores(api, run, **query):
    return {row["system"]: row for row in api.get(f"/api/v1/runs/{run.pk}/scores/", query).json()}


def combine(api, corpus, systems, combiner):
    body = {"corpus": corpus.pk, "systems": [system.pk for system in systems], "combiner": combiner}
    response = api.post("/api/v1/runs/combine/", body, format="json")
    do_jobs()
    return Run.objects.get(pk=response.json()["id"]) if response.status_code == 202 else response.json()["detail"]


def test_answers_are_scored_by_the_official_rules_and_their_gaps_reported(api, keyed):
    done = upload(api, {"mine.txt": "w w.0 a/0.2 b/0.3\nw w.1 a zz\nw w.1 a\nw w.2\nw w.9 a\n"}, keyed)
    assert done["notes"] == [
        "mine.txt: 1 line for unknown instances, ignored: line 5 (w.9)",
        "mine.txt: 1 line repeated, ignored: line 3 (w.1)",
        "mine.txt: 1 line with senses outside the inventory: line 2 (w.1)",
        "mine.txt: no answer for 2 test instances, such as w.2",
    ]
    row, run = scores(api, keyed.runs.get())["mine"], keyed.runs.get()
    assert (row["correct"], row["attempted"], row["total"]) == pytest.approx((0.7, 1.5, 4))
    assert streamed(api.get(f"/api/v1/runs/{run.pk}/export/?system=mine")) == "w w.0 b/0.3 a/0.2\nw w.1 a/0.5 zz/0.5\n"
    assert [sense["id"] for sense in api.get(f"/api/v1/corpora/{keyed.pk}/words/").json()["results"][0]["senses"]] == [
        *"abc"
    ]


def answers(senses):
    return "".join(f"w w.{number} {sense}\n" for number, sense in enumerate(senses))


def test_a_test_only_corpus_gets_a_vote_of_its_uploads(api, keyed):
    assert "no labelled training" in api.post("/api/v1/runs/", {"corpus": keyed.pk, "preset": "paper"}).json()["detail"]
    upload(api, {"one": answers("abbc"), "two": answers("aaac"), "three": answers("aabb")}, keyed)
    run = keyed.runs.get()
    assert {name: row["correct"] for name, row in scores(api, run).items()} == {
        "consensus": 4,
        "one": 3,
        "two": 3,
        "three": 3,
    }
    cases = api.get(f"/api/v1/runs/{run.pk}/disagreements/").json()["results"]
    assert [(case["id"], case["dissenters"]) for case in cases] == [("w.1", 1), ("w.2", 1), ("w.3", 1)]
    assert cases[0]["answers"] == {"one": "b", "two": "a", "three": "a"}


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("\nother other.1 a", "bad, line 2: no line is for an instance of small"),
        ("w w.0 x\nw w.1 y", "bad, line 1: none of its senses"),
        ("w w.0 new/1\nw w.1 a/-0.5", "bad, line 2: the weight in “a/-0.5” is negative"),
        ("w w.0 a/0,5", "bad, line 1: the weight in “a/0,5” is not a number"),
        ("w w.0 a/nan", "bad, line 1: the weight in “a/nan” is not a number"),
        ("", "bad, line 1: the file is empty"),
    ],
)
def test_one_bad_file_gets_its_line_and_nothing_is_stored(api, keyed, text, error):
    assert upload(api, {"good": answers("aabz"), "bad": text}, keyed, roles={"bad": "answers"})["job"][
        "error"
    ].startswith(error)
    assert (System.objects.count(), Sense.objects.count()) == (0, 3)


def test_the_same_answers_again_add_nothing_and_other_answers_replace_nothing(api, keyed):
    upload(api, {"mine": answers("aabc")}, keyed)
    assert upload(api, {"mine": answers("aabc")}, keyed)["notes"] == ["mine: these answers were already there."]
    assert "already has other test answers" in upload(api, {"mine": answers("cccc")}, keyed)["job"]["error"]
    assert scores(api, keyed.runs.get())["mine"]["correct"] == 4


def test_where_splits_share_ids_a_file_is_for_the_test_unless_it_says_train(api, user):
    words = lexelt("w", instance("w.0", "a"), instance("w.1", "b"))
    corpus = corpus_of(user, train=words, test=words)
    upload(api, {"mine": answers("ab"), "mine.train": answers("aa")}, corpus)
    assert [scores(api, corpus.runs.get(), split=split)["mine"]["correct"] for split in ("train", "test")] == [1, 2]


def test_one_file_for_two_splits_that_share_ids_is_refused(api, user):
    words = lexelt("w", instance("w.0", "a"), instance("w.1", "b"))
    corpus = corpus_of(user, train=words, test=words)
    assert "NAME.train and NAME.test" in upload(api, {"mine": answers("aa") + answers("ab")}, corpus)["job"]["error"]
    assert not corpus.systems.exists()


def test_a_name_does_not_send_the_test_s_answers_to_the_training_split(api, user):
    words = [instance(f"w.{n}", "a") for n in range(4)]
    corpus = corpus_of(user, train=lexelt("w", *words), test=lexelt("w", *words[:2]))
    assert "its name says train" in upload(api, {"self-train.txt": answers("aa")}, corpus)["job"]["error"]


def command(*arguments):
    call_command(*arguments, stdout=(printed := StringIO()), stderr=(noted := StringIO()))
    return printed.getvalue(), noted.getvalue()


def test_one_key_for_splits_that_share_ids_is_refused(user, keyed):
    corpus_of(user, "shared", train=lexelt("w", instance("1", "a")), test=lexelt("w", instance("1", "b")))
    with pytest.raises(CommandError, match="Give --split"):
        command("export_corpus", "shared", "--format=key")
    assert command("export_corpus", "shared", "--format=key", "--split=test") == ("w 1 b\n", "")
    assert command("export_corpus", "small", "--format=key")[1] == ""


def test_a_download_cannot_warn_so_it_refuses_one_key_for_splits_that_share_ids(api, user, keyed):
    shared = corpus_of(user, "shared", train=lexelt("w", instance("1", "a")), test=lexelt("w", instance("1", "b")))
    refusal = api.get(f"/api/v1/corpora/{shared.pk}/export/?format=key&split=")
    assert (refusal.status_code, "Choose a split" in refusal.text) == (400, True)
    assert streamed(api.get(f"/api/v1/corpora/{shared.pk}/export/?format=key&split=test")) == "w 1 b\n"
    assert len(streamed(api.get(f"/api/v1/corpora/{keyed.pk}/export/?format=key")).splitlines()) == 4


def test_an_export_says_which_run_it_is_and_how_much_it_answers(api, keyed):
    upload(api, {"one": answers("abbc"), "two": answers("aaac"), "three": answers("aabb")}, keyed)
    printed, noted = command("export_predictions", "small", "--min-agreeing=3")
    assert printed == "w w.0 a\n"
    assert noted.startswith(f"Run {keyed.runs.get().pk} ")
    assert "consensus answers 1 of 4 test instances" in noted


def test_a_vote_on_the_test_split_has_no_suspects_or_folds_and_is_passed_over(api, run):
    name = run.corpus.name
    before = command("suspects", name), command("export_folds", name)
    key = command("export_corpus", name, "--format=key", "--split=test")[0]
    upload(api, {"one": key, "two": key}, run.corpus)
    vote = combine(api, run.corpus, run.corpus.systems.filter(run=None), "vote")
    assert (command("suspects", name), command("export_folds", name)) == before
    assert "Choose a training run" in api.get(f"/api/v1/runs/{vote.pk}/suspects/").json()["detail"]
    assert start(api, run.corpus, name="Doubts", budget=5).run == run


def test_a_combiner_is_offered_only_what_it_can_use(api, keyed):
    upload(api, {"one": answers("abbc"), "two": answers("aaac")}, keyed)
    uploaded = list(keyed.systems.filter(run=None))
    assert "needs distributions" in combine(api, keyed, uploaded, "average")
    assert "held-out answers" in combine(api, keyed, uploaded, "em_vote")


def test_the_automatic_vote_is_taken_again_without_a_deleted_system_but_one_s_own_stays(api, keyed):
    upload(api, {"one": answers("abbc"), "two": answers("aaac")}, keyed)
    upload(api, {"three": answers("cccc")}, keyed)
    one, two, three = keyed.systems.filter(run=None)
    own = combine(api, keyed, [two, three], "vote")
    runs = list(keyed.runs.all())
    refused = api.delete(f"/api/v1/systems/{two.pk}/")
    assert (refused.status_code, refused.json()["detail"][-len(f": {own.pk}.") :]) == (409, f": {own.pk}.")
    assert list(keyed.runs.all()) == runs

    assert api.delete(f"/api/v1/runs/{own.pk}/").status_code == 204
    assert api.delete(f"/api/v1/systems/{one.pk}/").status_code == 204
    upload(api, {"two": answers("aabc")}, keyed, replace=True)
    assert keyed.runs.get().config["systems"] == ["three", "two"]
    assert scores(api, keyed.runs.get())["two"]["correct"] == 4
    for system in keyed.systems.filter(run=None):
        assert api.delete(f"/api/v1/systems/{system.pk}/").status_code == 204
    do_jobs()
    assert (Run.objects.count(), System.objects.count()) == (0, 0)


def test_a_combination_says_how_far_it_is(api, run, monkeypatch):
    reported = []
    monkeypatch.setattr(runner, "_report", lambda unit, fraction, activity: reported.append(fraction))
    combine(api, run.corpus, run.systems.filter(votes=True), "average")
    assert reported == sorted(reported)
    assert max(after - before for before, after in pairwise([0, *reported, 1])) < 0.35


def test_recombining_a_run_s_members_gives_its_own_combiner(api, run):
    members = run.systems.filter(name__in=set(run.config["members"]) - set(run.config["uncombined"]))
    again = combine(api, run.corpus, members, "average")
    assert streamed(api.get(f"/api/v1/runs/{again.pk}/export/")) == streamed(
        api.get(f"/api/v1/runs/{run.pk}/export/?system=average")
    )


def test_out_of_fold_answers_earn_an_uploaded_system_its_weight(api, run):
    gold = {
        split: streamed(api.get(f"/api/v1/corpora/{run.corpus_id}/export/?format=key&split={split}"))
        for split in ("train", "test")
    }
    upload(api, {f"seer.{split}.txt": text for split, text in gold.items()}, run.corpus)
    systems = [run.corpus.systems.get(name="seer"), *run.systems.filter(name__in=["tbl", "cosine"])]
    weighted = combine(api, run.corpus, systems, "em_vote")
    assert weighted.scores["test"] == 1 > combine(api, run.corpus, systems, "vote").scores["test"]
    assert "held-out answers for 240 training instances" in weighted.analysis["summary"]
    table = api.get(f"/api/v1/runs/{weighted.pk}/reports/weights/").json()["tables"][0]
    assert dict(zip([column["label"] for column in table["columns"]], table["rows"][0], strict=True))["seer"] > 0.7


@pytest.mark.parametrize("folder", ["senseval2-english", "senseval2-spanish", "senseval2-swedish"])
def test_the_leaderboard_of_the_real_submissions_has_the_official_scores(api, user, public_data, folder):
    corpus = store_corpus(folder, load(folder), user)
    upload(api, {path.name: path.read_bytes() for path in (public_data / folder / "submissions").iterdir()}, corpus)
    grains = ("fine", "mixed", "coarse") if corpus.sense_links.exists() else ("fine",)
    ours = {grain: scores(api, corpus.runs.get(), grain=grain, split="test") for grain in grains}
    official = list(
        csv.DictReader((public_data / folder / "expected-scores.tsv").read_text().splitlines(), delimiter="\t")
    )
    assert official
    for expected in official:
        row = ours[expected["grain"]][expected["submission"].removesuffix(".gz")]
        for name in ("correct", "attempted", "total"):
            assert row[name] == pytest.approx(float(expected[name]), abs=0.05), expected


def test_dawid_skene_combines_uploads_where_there_is_no_gold_and_discounts_those_who_guess(api, user):
    unkeyed = corpus_of(user, test=lexelt("w", *(instance(f"w.{n}") for n in range(41))))
    truth = "ab" * 20
    guesses = {f"guess{n}": ("a" * 2**n + "b" * 2**n) * 20 for n in (1, 2, 3)}
    files = {"one": f"{truth}a", "two": f"{truth}a"} | {name: f"{own[:40]}b" for name, own in guesses.items()}
    upload(api, {name: answers(senses) for name, senses in files.items()}, unkeyed)
    systems = System.objects.filter(name__in=files)

    def combined(combiner):
        run = combine(api, unkeyed, systems, combiner)
        return "".join(line[-1] for line in streamed(api.get(f"/api/v1/runs/{run.pk}/export/")).splitlines())

    assert (combined("vote")[-1], combined("dawid_skene")) == ("b", f"{truth}a")


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_exported_predictions_are_a_system_s_answers(api, run, format):
    exported = streamed(api.get(f"/api/v1/runs/{run.pk}/export/?format={format}"))
    upload(api, {"predictions": exported}, run.corpus)
    assert scores(api, run)["predictions"]["correct"] == scores(api, run)["consensus"]["correct"]
