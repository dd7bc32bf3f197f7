from dataclasses import replace
from datetime import timedelta

import pytest

from adjudication.judging.decisions import decide
from corpora.models import Instance
from ensemble.encoders import SMALL_ENGLISH
from ensemble.learning.config import make_config
from ensemble.learning.cost import Work, seconds_for
from ensemble.models import Run
from ensemble.runs.launching import launch
from ensemble.runs.training_time import Estimator
from jobs.models import Job

PAPER, STANDARD = make_config("paper"), make_config("standard", language="en")
ENGLISH = Work(12_939, [177] * 73, 12_939, 12_939, learns_mapping=False)
SEMCOR = Work(224_000, [16_000, *[9] * 23_000], 224_000, 116_000, learns_mapping=True)
ALL_WORDS = make_config("standard", language="en", words=23_000)


@pytest.mark.parametrize(
    ("work", "config", "published"),
    [
        (ENGLISH, PAPER, 17.7),
        (ENGLISH, STANDARD, 68),
        (replace(ENGLISH, to_analyse=0, to_encode=0), STANDARD, 21),
        (replace(ENGLISH, words=[177] * 10, to_analyse=0, to_encode=0), STANDARD, 7),
        (Work(20_000, [20_000], 20_000, 0, learns_mapping=False), PAPER, 161),
        (SEMCOR, ALL_WORDS, 772),
        (Work(224_000, [9] * 10, 0, 0, learns_mapping=False), ALL_WORDS, 29),
    ],
)
def test_the_costs_give_the_times_in_the_docs_to_within_a_factor_of_two(work, config, published):
    assert published / 2 < seconds_for(work, config, workers=2) < published * 2


def test_what_an_earlier_run_left_is_not_counted_again(run, user):
    corpus = run.corpus
    size = Instance.objects.count()
    assert Estimator(corpus).work(PAPER) == Work(size, [], 0, 0, learns_mapping=False)

    case = Instance.objects.filter(split="train").first()
    decide(user, case, ["U"])
    corpus.refresh_from_db()
    assert Estimator(corpus).work(PAPER).words == [case.lexelt.instances.count()]

    other = Estimator(corpus).work(STANDARD)
    assert (sum(other.words), other.to_analyse) == (size, 0)
    assert other.to_encode > size  # the definitions too


def test_the_pace_is_the_median_of_this_installation_s_runs_of_about_that_length(sample, user):
    first = Estimator(sample).estimate(PAPER)
    assert first.earlier_runs == 0

    def finish(usual, took):
        made = launch(sample, user, "swarthmore")
        start = made.job.created_at
        times = {"started_at": start, "finished_at": start + timedelta(seconds=took)}
        Job.objects.filter(pk=made.job_id).update(state="finished", **times)
        Run.objects.filter(pk=made.pk).update(usual_seconds=usual)

    for usual, took in ((4, 8), (5, 15), (6, 600), (1000, 10), (None, 1)):
        finish(usual, took)
    estimator = Estimator(sample)
    estimate = estimator.estimate(PAPER)
    assert estimate.earlier_runs == 3
    assert estimate.seconds == pytest.approx(3 * estimator.usual_seconds(PAPER))


def test_a_finished_run_sets_the_pace(run):
    assert run.usual_seconds > 0
    assert Estimator(run.corpus).estimate(PAPER).earlier_runs == 1


@pytest.mark.parametrize("is_local", [True, False])
def test_a_download_is_named(sample, monkeypatch, is_local):
    monkeypatch.setattr("ensemble.encoders.models.is_local", lambda _: is_local)
    assert Estimator(sample).estimate(STANDARD).downloads == (() if is_local else (SMALL_ENGLISH,))
