"""The stages that choose an inquiry's questions and put them to the endpoint."""

from collections import defaultdict
from dataclasses import asdict

import numpy as np
from django.db import transaction
from django.db.models import F

from ensemble.inquiries import kept_replies
from ensemble.inquiries.endpoints import allowed_endpoints, connect
from ensemble.inquiries.planning import Planner
from ensemble.inquiries.terms import Terms
from ensemble.language_models.asking import Asker, Usage
from ensemble.language_models.connection import EndpointError, Reply
from ensemble.language_models.prompts import Prompt
from ensemble.language_models.replies import Outcome, Reading
from ensemble.models import Endpoint, Inquiry, Question
from jobs import clock
from jobs.kinds import Assignment, Commit
from jobs.models import Job, Unit

_ASKING_STAGE = 1
_REPORT_EVERY = 500


def inquiry_of(job: Job) -> Inquiry:
    return Inquiry.objects.select_related("base__corpus").defer("base__weights").get(job=job)


def choose_questions(task: Assignment) -> Commit:
    inquiry = inquiry_of(task.job)
    planner = Planner(inquiry.base, Terms(**inquiry.terms))
    route = planner.trial() if inquiry.is_trial else planner.route()
    keys, sample = planner.results.rows.instances, set(route.sample.tolist())
    questions = [
        Question(inquiry=inquiry, instance_id=int(keys[row]), position=position, in_sample=row in sample)
        for position, row in enumerate(route.rows.tolist())
    ]

    def commit() -> None:
        Question.objects.bulk_create(questions, 500)

    return commit


def ask_questions(task: Assignment) -> Commit:
    """Each reply is stored as it comes, so a second attempt asks only what the first left open."""
    session = _Session(task)
    is_complete = session.ask()

    def commit() -> None:
        Inquiry.objects.filter(job=task.job).update(capped=not is_complete)

    return commit


class _Session:
    """One worker's turn at an inquiry's open questions."""

    def __init__(self, task: Assignment) -> None:
        self._task, self._inquiry = task, inquiry_of(task.job)
        self._terms, self._corpus = Terms(**self._inquiry.terms), self._inquiry.base.corpus
        self._endpoint = self._allowed_endpoint()
        self._prompts: dict[str, Prompt] = {}
        self._questions: dict[str, list[int]] = defaultdict(list)
        """By prompt's key. Instances with the same text share a request."""
        self._total = self._inquiry.questions.count()
        self._open = 0

    def ask(self) -> bool:
        """False if the cap stopped it."""
        inquiry = self._inquiry
        self._write_prompts()
        self._use_kept_replies()
        if not self._prompts:
            return True
        used = Usage(inquiry.requests, inquiry.input_tokens, inquiry.output_tokens)
        try:
            with connect(self._endpoint, self._terms.reply_tokens) as connection:
                return Asker(connection, self._keep, self._slots, self._terms.cap, used).ask(self._prompts)
        except EndpointError:
            # These may have failed for the same cause, so a retry asks them again.
            inquiry.questions.filter(outcome=Outcome.FAILED).update(outcome="", reading=None)
            raise

    def _write_prompts(self) -> None:
        waiting = dict(self._inquiry.questions.filter(outcome="").values_list("instance", "id"))
        planner = Planner(self._inquiry.base, self._terms)
        written: dict[int, Prompt] = {}
        for instance, prompt in planner.prompts(planner.results.rows.of(np.array([*waiting], int))):
            if len(written) % _REPORT_EVERY == 0:
                self._report("Writing the prompts", len(waiting))
            written[instance] = prompt
        for instance, question in waiting.items():
            if instance in written:
                key = kept_replies.prompt_key(self._endpoint, written[instance])
                self._prompts[key] = written[instance]
                self._questions[key].append(question)
            else:  # it has no choice of senses after all, or has been excluded
                Question.objects.filter(pk=question).delete()
        self._open = len(written)

    def _use_kept_replies(self) -> None:
        kept = [*kept_replies.recall(self._corpus.pk, self._prompts, self._terms.reply_tokens).items()]
        for start in range(0, len(kept), _REPORT_EVERY):
            self._report("Using kept replies", self._open)
            with transaction.atomic():
                for key, reading in kept[start : start + _REPORT_EVERY]:
                    self._record(key, reading, reused=True)
        for key, _ in kept:
            del self._prompts[key]

    @transaction.atomic
    def _keep(self, replies: dict[str, Reply], cost: Usage) -> None:
        lasting = {key: reply.reading for key, reply in replies.items() if reply.is_lasting}
        kept_replies.keep(self._corpus.pk, lasting, self._terms.reply_tokens)
        Inquiry.objects.filter(pk=self._inquiry.pk).update(
            **{name: F(name) + amount for name, amount in asdict(cost).items()}
        )
        for key, reply in replies.items():
            self._record(key, reply.reading, reused=False)

    def _record(self, key: str, reading: Reading, reused: bool) -> None:
        prompt = self._prompts[key]
        Question.objects.filter(pk__in=self._questions[key]).update(
            outcome=reading.outcome,
            reading=asdict(reading),
            senses=prompt.senses,
            reused=reused,
            prompt=prompt.text if self._inquiry.is_trial else "",
        )
        self._open -= len(self._questions[key])

    def _slots(self) -> int:
        """This job's part of the endpoint's limit, which the jobs that are asking it share."""
        self._report(f"{self._total - self._open:,} of {self._total:,} instances", self._open)
        endpoint = self._allowed_endpoint()
        if (endpoint.url, endpoint.model) != (self._endpoint.url, self._endpoint.model):
            raise EndpointError(f"The address or the model of {endpoint.name} has changed.")
        asking = Unit.objects.filter(stage=_ASKING_STAGE, state=Unit.State.RUNNING, lease_until__gt=clock.now())
        others = set(asking.filter(job__in=endpoint.inquiries.values("job")).values_list("job", flat=True))
        # The newest come first, so that a trial need not wait for a long job.
        jobs = sorted(others | {self._task.job.pk}, reverse=True)
        each, spare = divmod(endpoint.concurrency, len(jobs))
        return each + (1 if jobs.index(self._task.job.pk) < spare else 0)

    def _allowed_endpoint(self) -> Endpoint:
        endpoint = allowed_endpoints(self._corpus).filter(inquiries=self._inquiry).first()
        if endpoint is None:
            raise EndpointError(f"The endpoint is gone, or is no longer allowed the text of {self._corpus.name}.")
        if endpoint.model != self._inquiry.model:
            raise EndpointError(f"{endpoint.name} now has another model than “{self._inquiry.model}”. Ask afresh.")
        return endpoint

    def _report(self, activity: str, still_open: int) -> None:
        self._task.report(1 - still_open / max(self._total, 1), activity)
