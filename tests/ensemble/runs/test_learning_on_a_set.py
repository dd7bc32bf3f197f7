import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from corpora.models import Corpus, Instance
from ensemble.models import Run
from tests.support import corpus_of, do_jobs, streamed, train, upload

SIZE = 12
NAMES = [f"{part}{number}" for part in ("dev", "held") for number in range(SIZE)]


def table(names, senses):
    rows = (
        f"w,{n},text {n} [[w]] {s}{s}{s},{s},{n.rstrip('0123456789')}\n" for n, s in zip(names, senses, strict=True)
    )
    return "lexelt,id,context,sense,part\n" + "".join(rows)


def answers(senses):
    return "".join(f"w {name} {sense}\n" for name, sense in zip(NAMES, senses, strict=True))


def made(api, user, key="ab" * SIZE, name="small", **files):
    """One system is always right, and two that are mostly wrong outvote it."""
    corpus = corpus_of(user, name, test=table(NAMES, key), **files)
    upload(api, {"good": answers("ab" * SIZE), "bad": answers("baab" * 6), "worse": answers("baaa" * 6)}, corpus)
    return corpus


def combine(*arguments, name="small"):
    call_command("combine", name, *arguments, stdout=(output := StringIO()), verbosity=0)
    return output.getvalue()


def consensus(scores):
    return next(row for row in scores if row["system"] == "consensus" and row["split"] == "test")


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("combiner", ["blend", "em_vote"])
def test_weights_come_from_one_set_and_scores_from_the_others(api, user, combiner):
    made(api, user)
    assert consensus(json.loads(combine("--json"))["scores"])["recall"] == 0.5
    assert "fitted on 12 labelled instances" in combine("--learn-on=part=dev", f"--combiner={combiner}")
    learnt = json.loads(combine("--learn-on=part=dev", f"--combiner={combiner}", "--json"))
    assert consensus(learnt["scores"])["recall"] == 1
    assert {row["total"] for row in learnt["scores"]} == {SIZE}

    path = f"/api/v1/runs/{learnt['run']}/"
    assert api.get(path).json()["predates"] == {}
    assert api.get(f"{path}scores/", {"field": "part=dev"}).json() == []
    assert "learnt on part=dev" in api.get(f"{path}reports/leaderboard/").json()["tables"][0]["note"]
    assert "Fitted on part=dev" in api.get(f"{path}reports/weights/").json()["tables"][0]["note"]
    assert "learnt on 12" in api.get(f"{path}export/").json()["detail"]
    assert "dev" not in streamed(api.get(f"{path}export/?partial=true"))

    # Another key for the scored set changes no weight and no probability.
    made(api, user, key="ab" * 6 + "ba" * 6, name="other")
    other = json.loads(combine("--learn-on=part=dev", f"--combiner={combiner}", "--json", name="other"))
    assert other["weights"] == learnt["weights"]
    exports = [streamed(api.get(f"/api/v1/runs/{each['run']}/export/?format=jsonl")) for each in (learnt, other)]
    own, others = ([json.loads(line)["confidence"] for line in each.splitlines()] for each in exports)
    assert own == others


def test_a_run_s_distributions_blend_with_bare_answers_by_page_and_api(api, client, user):
    corpus = made(api, user, train=table([f"train{n}" for n in range(10)], "ab" * 5))
    trained = train(corpus, user)
    systems = [*corpus.systems.filter(run=None).values_list("id", flat=True), trained.systems.get(name="consensus").pk]
    client.force_login(user)
    assert 'value="part=dev"' in client.get(f"/corpora/{corpus.pk}/systems/").content.decode()
    client.post(f"/corpora/{corpus.pk}/systems/", {"systems": systems, "learn_on": "part=dev", "combiner": "blend"})
    api.post("/api/v1/runs/combine/", {"corpus": corpus.pk, "systems": systems, "learn_on": "part=dev"}, format="json")
    do_jobs()
    by_api, by_page = corpus.runs.all()[:2]
    assert by_api.weights == by_page.weights
    assert by_api.scores == {"test": 1}
    assert by_api.weights[0]["weights"][f"consensus@{trained.pk}"] > by_api.weights[0]["weights"]["bad"]
    for page in ("", "reports/weights/", f"reports/compare/?run={trained.pk}", "suspects/?split=test", "details/"):
        assert "predates" not in client.get(f"/runs/{by_page.pk}/{page}").content.decode()
    assert client.get(f"/instances/{Instance.objects.get(name='dev0').pk}/").status_code == 200


def test_what_cannot_be_learnt_is_refused_and_leaves_no_run(api, user):
    corpus = made(api, user)
    upload(api, {"late": "w held0 a\n", "early": "w dev0 a\n"}, corpus)
    runs = Run.objects.count()
    refusals = {
        "needs a set": ["--combiner=blend"],
        "has no weights": ["--combiner=vote", "--learn-on=part=dev"],
        "No instance of small has the part": ["--learn-on=part=deb"],
        "late has no answer": ["--learn-on=part=dev"],
        "nothing would be left": ["early", "--learn-on=part=dev"],
        "no system": ["--run=99999"],
    }
    for cause, arguments in refusals.items():
        with pytest.raises(CommandError, match=cause):
            combine(*arguments)
    Corpus.objects.update(hide_test_scores=True)
    with pytest.raises(CommandError, match="hides test scores"):
        combine("good", "--learn-on=part=dev")
    assert Run.objects.count() == runs
