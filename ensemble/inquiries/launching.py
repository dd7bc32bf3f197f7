"""Estimating what it would take to ask a language model, and starting to."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from corpora.access import visible_corpora
from corpora.gold.history import splits_before_moves
from corpora.gold.revisions import lock
from corpora.models import Sense
from ensemble.inquiries import kept_replies
from ensemble.inquiries.endpoints import allowed_endpoints
from ensemble.inquiries.keys import why_unreadable
from ensemble.inquiries.planning import Planner
from ensemble.inquiries.terms import Terms
from ensemble.models import Endpoint, Inquiry, Run
from ensemble.predictions.results import Results, require_finished
from jobs import lifecycle
from jobs.models import Job

_COUNTED_IN_FULL, _MEASURED = 600, 60
"""Beyond the first number of instances, an estimate is scaled up from the second."""
_TOKENS_OF_A_NUMBER, _TOKENS_OF_A_REASON = 3, 40


@dataclass(frozen=True)
class Estimate:
    routed: int
    sample: int
    requests: int
    """Without those whose replies are kept."""
    input_tokens: int
    output_tokens: int
    exceeds_cap: bool
    example: str
    """One of the prompts, as it would be sent."""
    warning: str

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __str__(self) -> str:
        text = (
            f"Least sure instances: {self.routed:,}. Labelled sample: {self.sample:,}. "
            f"That takes about {self.requests:,} requests and {self.tokens:,} tokens."
        )
        if self.exceeds_cap:
            text += " The cap would stop it early."
        return f"{text} {self.warning}".strip()


def visible_inquiries(user: Any) -> QuerySet[Inquiry]:
    found = Inquiry.objects.filter(base__corpus__in=visible_corpora(user))
    return found.select_related("job", "base__corpus").defer("base__weights")


def base_of(run: Run) -> Run:
    """The training run whose doubts choose the questions: this one, or the one that it added a model to."""
    base = run.trained_run
    if base is None:
        raise ValidationError("A language model joins a training run, and this run only combines stored answers.")
    require_finished(base)
    return base


def estimate(run: Run, endpoint: Endpoint, terms: Terms) -> Estimate:
    """Nothing is sent, so this needs no permission."""
    terms.check()
    planner = Planner(base_of(run), terms)
    route = planner.route()
    rows = route.rows
    measured = rows if len(rows) <= _COUNTED_IN_FULL else rows[np.linspace(0, len(rows) - 1, _MEASURED).astype(int)]
    prompts = {kept_replies.prompt_key(endpoint, prompt): prompt for _, prompt in planner.prompts(measured)}
    kept = kept_replies.recall(run.corpus_id, prompts, terms.reply_tokens)
    new = [prompt for key, prompt in prompts.items() if key not in kept]
    scale = len(rows) / len(measured)
    requests = round(scale * len(new))
    sent = round(scale * sum(prompt.tokens for prompt in new))
    received = requests * min(terms.reply_tokens, _TOKENS_OF_A_REASON if terms.reason else _TOKENS_OF_A_NUMBER)
    return Estimate(
        routed=len(route.routed),
        sample=len(route.sample),
        requests=requests,
        input_tokens=sent,
        output_tokens=received,
        exceeds_cap=not terms.cap.allows(requests, sent + received),
        example=next((prompt.text for prompt in prompts.values()), ""),
        warning=_warn_of_bare_senses(run, terms),
    )


def _warn_of_bare_senses(run: Run, terms: Terms) -> str:
    """A model that sees only ids such as `art%1:06:00::` is paid to guess."""
    described = Sense.objects.filter(lexelt__corpus=run.corpus_id).exclude(definition="", examples=[])
    if terms.examples or terms.guidelines or described.exists():
        return ""
    return "No sense has a definition, so the model would see only their ids. Add a sense list, or labelled examples."


def launch_inquiry(run: Run, author: User | None, endpoint: Endpoint, terms: Terms, trial: bool = False) -> Inquiry:
    """Start asking. All but a trial make a new run, in which the model's answers join this run's consensus."""
    base = base_of(run)
    corpus = base.corpus
    terms.check()
    if not allowed_endpoints(corpus).filter(pk=endpoint.pk).exists():
        raise ValidationError(f"No manager has allowed the text of {corpus.name} to go to {endpoint.name}.")
    if reason := why_unreadable(endpoint):
        raise ValidationError(reason)
    if splits_before_moves(corpus.pk, base.revision).exists():
        raise ValidationError(f"A test split was set aside after run {base.pk} was trained. Train again.")
    Planner(base, terms).route()  # refuses now what the job would refuse later
    with transaction.atomic():
        lock(corpus.pk)
        # A second click must not pay a second time.
        for under_way in base.inquiries.filter(endpoint=endpoint, run__isnull=trial, job__state__in=Job.ACTIVE):
            if under_way.terms == asdict(terms):
                return under_way
        with lifecycle.starting("trial" if trial else "inquiry", corpus.folder) as job:
            return Inquiry.objects.create(
                base=base,
                run=None if trial else _new_run(base, author, endpoint, terms, job),
                job=job,
                endpoint=endpoint,
                model=endpoint.model,
                terms=asdict(terms),
            )


def _new_run(base: Run, author: User | None, endpoint: Endpoint, terms: Terms, job: Job) -> Run:
    config = {"label": f"{base.title} + {endpoint.name}", "run": base.pk, "model": endpoint.model, **asdict(terms)}
    run = base.corpus.runs.create(
        job=job,
        kind=Run.Kind.COMBINATION,
        author=author,
        config=config,
        revision=base.revision,
        optimistic=base.optimistic,
    )
    run.sources.set(Results(base).group().values())
    return run


def latest_terms(run: Run) -> Terms:
    """What was last asked or tried in this corpus, so that an edited prompt is not lost."""
    latest = Inquiry.objects.filter(base__corpus=run.corpus_id).first()
    return Terms(**latest.terms) if latest else Terms()
