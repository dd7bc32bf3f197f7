import os
import subprocess
import threading
import uuid
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from corpora import files
from jobs import lifecycle, turns, workers
from jobs.kinds import JobKind, Planned, Stage, Unfinished
from jobs.models import Job, Unit
from jobs.progress import progress_of
from jobs.runner import MAX_ATTEMPTS, claim, drain, perform
from jobs.sweeper import sweep
from jobs.turns import take_turn
from wsdweb.job_kinds import KINDS


class Spelling:
    """A job that commits each of some letters, and then a full stop."""

    def __init__(self):
        self.written, self.bad = [], set()

    def work(self, task):
        letter = task.payload.get("letter", ".")
        if letter in self.bad:
            raise LookupError(f"no {letter} today")
        return lambda: self.written.append(letter)

    def start(self, letters="abc"):
        first = Stage("Letters", self.work, lambda _: [Planned(x, {"letter": x}) for x in letters], 3, True, "letters")
        KINDS["spelling"] = JobKind((first, Stage("Stop", self.work)), user_errors=(LookupError,))
        with lifecycle.without_broker(), lifecycle.starting("spelling") as job:
            return job


@pytest.fixture
def spelling(db):
    yield Spelling()
    KINDS.pop("spelling", None)


def progress(job):
    job.refresh_from_db()
    return progress_of(job)


def lose_the_worker():
    past = timezone.now() - timedelta(minutes=5)
    Unit.objects.update(lease_until=past)
    sweep({})


def test_a_task_delivered_twice_does_the_work_once(spelling):
    job = spelling.start()
    drain(job.pk)
    drain(job.pk)
    assert "".join(spelling.written) == "abc."
    assert (progress(job).state, progress(job).fraction) == ("finished", 1)


def test_progress_and_time_left(spelling):
    job = spelling.start()
    perform(claim(job.pk))
    Job.objects.update(started_at=timezone.now() - timedelta(seconds=100))
    now = progress(job)
    assert (now.stage, now.done, now.fraction) == ("Letters", 1, 0.25)
    assert now.seconds_left == pytest.approx(3 * now.seconds)


def test_one_bad_unit_does_not_lose_the_others_and_a_retry_does_only_that(spelling):
    spelling.bad = {"b"}
    job = spelling.start()
    drain(job.pk)
    assert progress(job).state == "finished"
    assert [(unit.label, unit.error) for unit in progress(job).failures] == [("b", "no b today")]

    spelling.bad = set()
    lifecycle.retry(job)
    drain(job.pk)
    assert "".join(spelling.written) == "ac.b."
    assert not progress(job).failures


def test_a_job_with_nothing_to_go_on_fails_with_the_cause(spelling):
    spelling.bad = {*"abc"}
    job = spelling.start()
    drain(job.pk)
    assert (progress(job).state, progress(job).error) == ("failed", "no a today")


def test_cancelling_discards_the_unit_in_hand_and_a_retry_resumes(spelling):
    job = spelling.start()
    perform(claim(job.pk))
    in_hand = claim(job.pk)
    lifecycle.cancel(job)
    perform(in_hand)
    drain(job.pk)
    assert (spelling.written, progress(job).state) == (["a"], "cancelled")
    lifecycle.retry(job)
    drain(job.pk)
    assert "".join(spelling.written) == "abc."


def test_no_unit_starts_in_a_job_that_ends_as_a_worker_looks_for_one(spelling):
    job, ending = spelling.start(), [lifecycle.cancel]

    def end_after_the_first_query(execute, *query):
        result = execute(*query)
        if ending:
            ending.pop()(job)
        return result

    with connection.execute_wrapper(end_after_the_first_query):
        assert claim(job.pk) is None
    assert (progress(job).state, {unit.state for unit in progress(job).units}) == ("cancelled", {"pending"})


def test_a_worker_that_lost_its_lease_cannot_commit(spelling):
    job = spelling.start("a")
    stale = claim(job.pk)
    lose_the_worker()
    fresh = claim(job.pk)
    perform(stale)
    assert spelling.written == []
    perform(fresh)
    assert spelling.written == ["a"]


def test_a_unit_that_keeps_killing_its_worker_fails(spelling):
    job = spelling.start("a")
    for _ in range(MAX_ATTEMPTS):
        assert claim(job.pk)
        lose_the_worker()
    assert progress(job).state == "failed"
    assert "worker stopped 3 times" in job.error


def test_a_waiting_job_says_when_no_worker_is_alive(spelling):
    job = spelling.start()
    assert progress(job).needs_worker
    workers.beat(2)
    assert not progress(job).needs_worker


def test_racing_workers_do_each_unit_and_each_stage_once(transactional_db):
    spelling, letters = Spelling(), "abcdefghijklmnopqrstuvwxyz"
    job = spelling.start(letters)

    def work():
        with lifecycle.without_broker():
            drain(job.pk)
        connection.close()

    threads = [threading.Thread(target=work) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert "".join(sorted(spelling.written[:-1])) + spelling.written[-1] == f"{letters}."


def test_a_machine_whose_clock_is_ahead_takes_no_lease_and_sees_the_workers(spelling, monkeypatch):
    job = spelling.start()
    workers.beat(2)
    unit = claim(job.pk)
    if connection.vendor != "sqlite":  # which has only one machine
        later = timezone.now() + timedelta(hours=1)
        monkeypatch.setattr(timezone, "now", lambda: later)
    sweep({})
    perform(unit)
    assert (spelling.written, workers.live_slots()) == (["a"], 2)


def test_a_lease_is_renewed_for_a_process_that_runs_and_for_no_other(spelling):
    job, ended = spelling.start("ab"), subprocess.Popen(["true"])
    ended.wait()
    holders = {uuid.uuid4(): os.getpid(), uuid.uuid4(): ended.pid}
    for lease in holders:
        claim(job.pk, lease)
    Unit.objects.update(lease_until=timezone.now() - timedelta(minutes=5))
    sweep(holders)
    assert [unit.state for unit in progress(job).units] == ["running", "pending"]
    assert progress(job).activity == "a"


def test_a_new_job_goes_next_and_then_jobs_take_turns(spelling, monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 3600)
    long = spelling.start("abc")
    first = claim(long.pk)
    spelling.start("xy")
    spelling.start("z")
    perform(first)
    for _ in range(4):
        take_turn(uuid.uuid4())
    assert "".join(spelling.written) == "axz.bc.y."


def test_unfinished_work_goes_on_without_using_up_its_tries(spelling, monkeypatch):
    steps, work = [*range(2 * MAX_ATTEMPTS)], spelling.work

    def step_by_step(task):
        if steps:
            steps.pop()
            raise Unfinished
        return work(task)

    monkeypatch.setattr(spelling, "work", step_by_step)
    job = spelling.start("a")
    while steps:
        perform(claim(job.pk))
    claim(job.pk)
    lose_the_worker()
    drain(job.pk)
    assert "".join(spelling.written) == "a."


@pytest.mark.parametrize(("ending", "left"), [(lifecycle.cancel, ["kept/a"]), (Job.delete, [])])
def test_a_unit_that_outlives_its_job_removes_the_files_that_it_wrote(spelling, user, monkeypatch, ending, left):
    def write_too_late(task):
        ending(Job.objects.get())
        files.save("kept/a", b"a")
        return lambda: None

    monkeypatch.setattr(spelling, "work", write_too_late)
    drain(spelling.start("a").pk)
    assert list(files.walk()) == left
