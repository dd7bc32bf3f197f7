"""Finding and launching runs."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import User
from corpora.access import Role, require, visible_corpora
from corpora.gold.revisions import labels_at, resolve_revision
from corpora.models import Corpus, Instance, Sense
from corpora.split_policy import LEARNING
from ensemble.encoders.models import why_unavailable
from ensemble.learning.config import Config, ConfigError, make_config
from ensemble.models import Run
from ensemble.runs.allowed_models import require_allowed
from jobs import lifecycle
from jobs.models import Job

MAX_SEED = 2**32 - 1
NO_ENCODER = "no_encoder"


def visible_runs(user: Any) -> QuerySet[Run]:
    return (
        Run.objects.filter(corpus__in=visible_corpora(user)).select_related("corpus", "job", "author").defer("weights")
    )


def run_for(user: Any, run_id: int, needed: str = Role.VIEWER) -> Run:
    run = get_object_or_404(visible_runs(user), pk=run_id)
    require(user, run.corpus, needed)
    return run


def run_of(job: Job) -> Run:
    return Run.objects.select_related("corpus").defer("weights").get(job=job)


def finished_runs(corpus: Corpus) -> QuerySet[Run]:
    return corpus.runs.filter(job__state=Job.State.FINISHED).select_related("job").defer("weights")


def runs_to_follow(corpus: Corpus) -> list[Run]:
    """The finished runs, the latest first, but last those that say nothing of the training split."""
    return sorted(finished_runs(corpus), key=lambda run: bool(run.analysis.get("skips_training")))


def usual_run(corpus: Corpus) -> Run | None:
    """The run whose answers a page or a campaign uses when none is named."""
    return next(iter(runs_to_follow(corpus)), None)


def has_labels(corpus: Corpus, revision: int) -> bool:
    return labels_at(revision).filter(LEARNING.where(), revision__corpus=corpus).exists()


def can_train(corpus: Corpus, revision: int) -> bool:
    """A run needs labels or definitions."""
    listed = Sense.objects.filter(lexelt__corpus=corpus, origin=Sense.Origin.INVENTORY, retired=False)
    return has_labels(corpus, revision) or listed.exclude(definition="", examples=[]).exists()


def _require_something_to_learn(corpus: Corpus, revision: int, config: Config) -> None:
    if not can_train(corpus, revision):
        raise ValidationError(
            f"{corpus.name} has no labelled training instance to learn from, and no definitions. Add a sense list, "
            "or label some instances. Systems' answer files can still be uploaded, scored and combined."
        )
    if not config.reads_definitions and not has_labels(corpus, revision):
        raise ValidationError(
            f"{corpus.name} has no labelled training instance, and none of the chosen classifiers reads definitions."
        )


def require_encoders(names: Iterable[str]) -> None:
    if reason := next(filter(None, map(why_unavailable, names)), ""):
        raise ValidationError(f"{reason} The preset “paper” needs no model.", code=NO_ENCODER)


def launch(
    corpus: Corpus,
    author: User | None,
    preset: str = "standard",
    seed: int = 0,
    revision: str | int | None = None,
    **options: Any,
) -> Run:
    """With no author it is the operator's own command, which may name any model."""
    number = resolve_revision(corpus, revision)
    if not 0 <= seed <= MAX_SEED:
        raise ValidationError(f"The seed must be a number from 0 to {MAX_SEED}.")
    if author:
        require_allowed(corpus, options)
    try:
        config = make_config(preset, seed, corpus.language, corpus.lexelts.count(), **options)
    except ConfigError as error:
        raise ValidationError(str(error)) from error
    _require_something_to_learn(corpus, number, config)
    if config.features == ("topic",) and not corpus.lexelts.filter(instances__topics__0__isnull=False).exists():
        raise ValidationError(f"{corpus.name} has no topics, so that leaves no feature to learn from.")
    require_encoders(config.encoders)
    by_sentence = is_densely_tagged(corpus, number)
    with lifecycle.starting("training", corpus.folder) as job:
        return corpus.runs.create(
            job=job,
            kind=Run.Kind.TRAINING,
            author=author,
            config=config.to_dict(),
            revision=number,
            by_sentence=by_sentence,
        )


def is_densely_tagged(corpus: Corpus, revision: int) -> bool:
    """Whether a context has two targets or more on average, as in all-words text and in no lexical sample."""
    instances = Instance.objects.filter(lexelt__corpus=corpus, added__lte=revision).order_by()
    return instances.count() >= 2 * instances.values("passage", "start", "end").distinct().count()


def retrain(run: Run, author: User | None) -> Run:
    """The same configuration and seed, on the latest gold."""
    if run.kind != Run.Kind.TRAINING:
        raise ValidationError("This run only combines stored answers, so there is nothing to retrain.")
    return launch(run.corpus, author, **run.config)


def mark_final(run: Run) -> None:
    """There is no way back: a test score that has been seen stays seen."""
    run.final = True
    run.save(update_fields=["final"])


def delete_uploaded(system: Any) -> None:
    from ensemble.runs.deleting import discard_uploaded

    discard_uploaded(system)
