"""A model's answers, accepted in bulk, are labels to train on and nobody's judgement."""

from io import StringIO

import pytest
from django.core.management import call_command

from adjudication.campaigns import managing
from adjudication.campaigns.choices import pick_examples
from adjudication.editing.from_map import label_from_map
from adjudication.editing.splits import set_aside
from adjudication.judging import judgements, leases
from adjudication.judging.acceptance import Candidates, accept, undo_acceptance
from adjudication.judging.decisions import decide
from adjudication.releases.card import card_lines
from adjudication.releases.publishing import publish
from adjudication.releases.snapshot import Snapshot
from corpora.gold.revisions import add_revision, gold_of, sources_of
from corpora.models import Corpus, Instance, Sense
from ensemble.predictions.results import Results
from tests.recordings import recorded
from tests.support import corpus_of, instance, lexelt, load_word, member, streamed, train, upload


def uses(prefix, size, labelled=False):
    """The cue tells the sense, but every tenth label is wrong."""
    for number in range(size):
        senses = ["ab"[(number + (number % 10 == 9)) % 2]] if labelled else []
        yield instance(f"{prefix}{number}", *senses, context=f"{prefix}{number} so cue{number % 2} <head>word</head>")


@pytest.fixture
def trained(user):
    def make():
        corpus = corpus_of(
            user,
            train=lexelt("word.n", *uses("t", 40, labelled=True)) + lexelt("other.n", *uses("o", 4, labelled=True)),
            test=lexelt("other.n", *uses("x", 5)),
            unlabelled=lexelt("word.n", *uses("u", 20)),
        )
        return train(corpus, user, members=["naive_bayes", "cosine"])

    return recorded("run to accept from", make)


def accept_all(user, run):
    return accept(user, run, 0.5, Candidates(run).offer(0.5).precision)


def sources(prefix):
    found = Instance.objects.filter(name__startswith=prefix).values_list("id", flat=True)
    return sorted(sources_of(found, Corpus.objects.get().revision).values())


def test_a_manager_accepts_only_having_seen_the_measured_precision(api, trained):
    chosen = {"run": trained.pk, "min_confidence": 0.5}
    offer = api.post("/api/v1/acceptances/preview/", chosen).json()
    assert (offer["instances"], offer["is_measured"], offer["checked"]) == (20, True, 44)
    assert offer["interval"][0] < offer["precision"] == pytest.approx(trained.scores["train"]) != 1
    assert api.post("/api/v1/acceptances/", chosen | {"precision": 1}).status_code == 409
    chosen["precision"] = offer["precision"]
    assert api.post("/api/v1/acceptances/", chosen).json()["standing"] == 20
    assert api.post("/api/v1/acceptances/", chosen).status_code == 409
    assert (sources("u"), sources("x"), set(sources("t"))) == (["model"] * 20, [], {"import"})


def test_they_are_marked_in_exports_and_the_card(api, user, trained):
    accept_all(user, trained)
    assert streamed(api.get(f"/api/v1/corpora/{trained.corpus_id}/export/?format=csv")).count(",model,") == 20
    listed = api.get(f"/api/v1/corpora/{trained.corpus_id}/instances/").json()["results"]
    assert {row["id"][0]: row["label_source"] for row in listed} == {
        "t": "import",
        "o": "import",
        "u": "model",
        "x": "",
    }
    accepted = next(row["instance"] for row in listed if row["id"] == "u0")
    assert api.get(f"/api/v1/instances/{accepted}/").json()["label_source"] == "model"
    card = "".join(card_lines(Snapshot(publish(user, Corpus.objects.get(), "v1", "CC0"))))
    assert "which no person has judged: 20." in card
    assert "20 from revision 2. Accepted from the consensus of run" in card
    assert "Estimated precision: " in card


def test_they_are_trained_on_but_never_scored_against_shown_as_examples_or_tested(user, trained):
    accept_all(user, trained)
    corpus = Corpus.objects.get()
    again, word = train(corpus, user, members=["naive_bayes"]), corpus.lexelts.get(name="word.n")
    assert sum(map(bool, load_word(again, word.pk)[0].gold)) == 60
    assert Results(again).labelled.sum() == 44
    imported = Instance.objects.filter(split="train").values_list("id", flat=True)
    assert pick_examples([word.pk], corpus.revision, imported) == []
    set_aside(user, corpus, 50, divide_documents=True)
    assert not Instance.objects.filter(name__startswith="u", split="test").exists()


@pytest.mark.parametrize("is_undone", [False, True])
def test_judges_settle_gold_as_if_the_model_had_said_nothing(user, trained, is_undone):
    accepted = accept_all(user, trained)
    terms = {"split": "unlabelled", "order": "random", "budget": 1, "judges": 2, "review_changes": True}
    campaign = managing.start(Corpus.objects.get(), user, name="Check", **terms)
    if is_undone:
        undo_acceptance(user, accepted)
    for state in ("open", "agreed"):
        judge = member(campaign.corpus, "annotator")
        [lease] = leases.take(campaign, judge, 1)
        judgements.judge(campaign, judge, lease.item_id, ["U"])
        assert campaign.items.get().state == state
    assert sources("u").count("agreed") == 1


def test_what_waits_in_a_campaign_is_left_to_its_judges(user, trained):
    managing.start(trained.corpus, user, name="Check", split="unlabelled", order="random", budget=3)
    assert accept_all(user, trained).labels.count() == 17


def test_undoing_spares_what_people_have_labelled_since(api, client, user, trained):
    client.force_login(user)
    [offer, *_] = client.get(f"/runs/{trained.pk}/accept/").context["offers"][::-1]
    client.post(f"/runs/{trained.pk}/accept/", {"min_confidence": 0.5, "precision": offer.precision})
    decide(user, Instance.objects.get(name="u0"), ["b"])
    [(accepted, standing)] = client.get(f"/corpora/{trained.corpus_id}/gold/").context["acceptances"]
    assert standing == 19
    client.post(f"/acceptances/{accepted.pk}/undo/")
    gold = gold_of(Instance.objects.filter(name__startswith="u"), Corpus.objects.get().revision)
    assert (sources("u"), [senses[0].name for senses in gold.values()]) == (["adjudicated"], ["b"])
    assert accept_all(user, trained).labels.count() == 19
    assert api.post(f"/api/v1/acceptances/{accepted.pk}/undo/").status_code == 409


def test_an_imported_key_replaces_a_model_s_label(api, user):
    corpus = corpus_of(user, train=lexelt("word.n", *uses("t", 2, labelled=True), *uses("u", 2)))
    guess = Sense.objects.get(name="a").pk
    add_revision(corpus.pk, {each.pk: [guess] for each in Instance.objects.filter(name__startswith="u")}, "model", user)
    upload(api, {"late.key": "word.n u1 b\n"}, corpus, roles={"late.key": "key"})
    gold = gold_of(Instance.objects.filter(name__startswith="u"), Corpus.objects.get().revision)
    assert (sources("u"), [senses[0].name for senses in gold.values()]) == (["import", "model"], ["a", "b"])


def test_the_command_shows_accepts_and_undoes(trained):
    def run(*arguments):
        call_command("accept_answers", "small", *arguments, stdout=(printed := StringIO()))
        return printed.getvalue()

    assert ("Estimated precision" in run(), sources("u")) == (True, [])
    assert "as gold revision 2" in run("--min-confidence", "0.5", "--yes")
    assert (run("--undo", "2"), sources("u")) == ("Labels cleared: 20.\n", [])


def test_a_word_is_not_accepted_while_only_one_of_its_senses_has_been_named(user, client):
    corpus = corpus_of(user, unlabelled=lexelt("word.n", *uses("u", 8)))
    word, keys = corpus.lexelts.get(), list(Instance.objects.order_by("id").values_list("id", flat=True))

    def name_and_train(sense, key):
        label_from_map(user, word, [key], new_sense=sense)
        corpus.refresh_from_db()
        return train(corpus, user, members=["naive_bayes", "cosine"])

    first = name_and_train("a", keys[0])
    assert Candidates(first).offer(0).instances == 0
    client.force_login(user)
    assert "on only 1 instance<" in client.get(f"/runs/{first.pk}/").text
    assert Candidates(name_and_train("b", keys[1])).offer(0).instances == 6
