"""Runs whose members share across words: with no labels, with a mapping of their own, and built on an earlier run."""

import json

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from adjudication.judging.decisions import decide
from corpora import files
from corpora.models import Instance
from ensemble.learning.mapping import parts, shipped
from ensemble.management.commands.train import _table as train_table
from ensemble.models import PredictionBlock
from ensemble.predictions.exports import export_predictions
from ensemble.predictions.filters import Filters
from ensemble.predictions.results import Results
from ensemble.reports.leaderboard import leaderboard
from ensemble.reports.scope import Scope
from ensemble.reports.weights import weights
from ensemble.runs import basis, mappings
from ensemble.runs.combining import launch_combination
from ensemble.runs.deleting import delete_run
from ensemble.runs.explanations import reasons_for
from ensemble.runs.launching import launch
from ensemble.runs.studies import launch_study
from ensemble.runs.tagging import tag_text
from tests.support import corpus_of, do_jobs, train

pytestmark = pytest.mark.usefixtures("small_encoder")

SENSES = """lemma,pos,sense,definition
crane,n,bird,a large wading bird with long legs
crane,n,machine,a machine that lifts and moves heavy objects
bass,n,fish,a freshwater fish that anglers catch
bass,n,voice,the lowest part in music
"""
USES = {
    ("crane.n", "bird"): "A [[crane]] flew over the marsh to its nest",
    ("crane.n", "machine"): "The [[crane]] hoisted steel beams at the building site",
    ("bass.n", "fish"): "We caught a [[bass]] in the lake",
    ("bass.n", "voice"): "He sings [[bass]] in the choir",
}
LABELLED = "lexelt,context,sense\n" + "".join(
    f"{word},{text} on day {day}.,{sense}\n" for (word, sense), text in USES.items() for day in range(6)
)
UNLABELLED = "lexelt,context\n" + "".join(f"{word},{text}.\n" for (word, _), text in USES.items())


def answers(run):
    return [json.loads(line) for line in export_predictions(Results(run), "consensus", "unlabelled", "jsonl")]


def test_definitions_alone_are_enough_to_train_and_the_run_says_what_it_borrowed(user):
    corpus = corpus_of(user, unlabelled=UNLABELLED, inventory=SENSES)
    run = train(corpus, user, "standard")
    assert [(each["sense"], each["guessed"]) for each in answers(run)] == [(sense, False) for _, sense in USES]
    assert run.analysis["shipped_mapping"]
    assert "a mapping learnt on SemCor." in run.analysis["summary"]
    assert tag_text(run, "The crane lifted a container.").tags[0].sense.name == "machine"
    reasons = reasons_for(Results(run), Instance.objects.first())
    assert {each.name: each.sense.name for each in reasons.members if each.sense}["definitions"] == "bird"


def test_a_run_with_no_labels_claims_no_scores_and_opens_on_its_answers(user, client):
    corpus = corpus_of(user, unlabelled=UNLABELLED, inventory=SENSES)
    run = train(corpus, user, "standard")
    results = Results(run)
    assert "no gold to score it against. It answered 4 of 4 instances." in train_table(results, [])
    assert results.default_split == "unlabelled"
    assert "these are the starting weights" in weights(Scope(results, Filters()))[0].note
    with pytest.raises(ValidationError, match="had no labels"):
        launch_study(run, "levels")
    client.force_login(user)
    download = client.get(f"/runs/{run.pk}/export/?download=1")
    assert len(download.getvalue().splitlines()) == 4


def test_a_table_of_scores_says_that_the_run_used_the_shipped_mapping(user):
    corpus = corpus_of(user, train=LABELLED, inventory=SENSES)
    runs = [train(corpus, user, preset) for preset in ("paper", "standard")]
    runs.append(launch_combination(corpus, user, [Results(run).consensus.pk for run in runs]))
    do_jobs()
    runs[-1].refresh_from_db()
    notes = [leaderboard(Scope(Results(run), Filters()))[0].note for run in runs]
    assert ["a mapping learnt on SemCor" in note for note in notes] == [False, True, True]


def test_with_neither_labels_nor_a_member_that_reads_definitions_the_launch_is_refused(user):
    with pytest.raises(ValidationError, match="and no definitions"):
        launch(corpus_of(user, "bare", unlabelled=UNLABELLED), user)
    with pytest.raises(ValidationError, match="none of the chosen classifiers reads definitions"):
        launch(corpus_of(user, unlabelled=UNLABELLED, inventory=SENSES), user, "paper", lesk=False)


def test_a_corpus_with_semcor_in_it_never_gets_the_shipped_mapping(user, monkeypatch, tmp_path):
    corpus = corpus_of(user, train=LABELLED, inventory=SENSES)
    call_command("learn_mapping", corpus.name, output=tmp_path)
    [made] = tmp_path.glob("*.mapping")
    assert parts.from_bytes(made.read_bytes())[0].uses.shape == (769, 256)

    monkeypatch.setattr(shipped, "FOLDER", tmp_path)
    run = train(corpus, user, "standard")
    assert not run.analysis["shipped_mapping"]
    assert "with no learnt mapping" in run.analysis["summary"]


def test_a_large_corpus_learns_its_own_mapping_and_keeps_it_while_few_labels_change(user, monkeypatch):
    monkeypatch.setattr(mappings, "FEWEST_WORDS", 2)
    monkeypatch.setattr(basis, "MOST_CHANGED", 0.05)
    corpus = corpus_of(user, train=LABELLED, unlabelled=UNLABELLED, inventory=SENSES)
    members = ["neighbours", "ridge", "gloss", "definitions"]
    first = train(corpus, user, "standard", members=members)
    assert [part.fold for part in first.mapping_parts.all()] == [-1, 0, 1, 2, 3, 4]
    assert "learnt on SemCor and this corpus" in first.analysis["summary"]
    assert [each["sense"] for each in answers(first)] == [sense for _, sense in USES]
    [tag] = tag_text(first, f"{USES['bass.n', 'fish']}.").tags
    assert tag.confidence == pytest.approx(answers(first)[2]["confidence"], abs=1e-5)
    assert reasons_for(Results(first), Instance.objects.first()).similar

    def relabel_and_train(day):
        crane = Instance.objects.filter(lexelt__name="crane.n", split="train")[day]
        decide(user, crane, ["machine"])
        corpus.refresh_from_db()
        return train(corpus, user, "standard", members=members)

    second = relabel_and_train(0)
    before = answers(first)
    assert (second.basis, second.learnt_at) == (first, first.revision)
    assert f"kept from gold revision {first.revision}" in second.analysis["summary"]
    assert PredictionBlock.objects.filter(system__run=second).count() == 2 * first.systems.count()
    delete_run(first)
    do_jobs()
    assert answers(second)[2:] == before[2:]
    assert not np.isclose(answers(second)[0]["confidence"], before[0]["confidence"])
    assert all(files.load(part.path) for part in second.mapping_parts.all())

    third = relabel_and_train(1)
    assert (third.basis, third.learnt_at) == (None, third.revision)
