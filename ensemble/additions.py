"""The stage of an import in which a finished run answers the instances that were added to its corpus."""

import numpy as np
from django.core.exceptions import ValidationError
from django.utils import timezone

from corpora.formats.errors import InputError
from corpora.gold import lock
from corpora.models import Instance, Upload
from ensemble import blocks
from ensemble.arrays import Mask
from ensemble.blocks import BLOCK_SIZE, KEY, Keys, Predictions
from ensemble.models import CONSENSUS, PredictionBlock, Run
from ensemble.predictors import predict, require_models
from ensemble.runs import require_encoders
from ensemble.words import sense_keys
from jobs.kinds import Assignment, Commit, Planned, Stage
from jobs.models import Job


def check_run(upload: Upload) -> None:
    if upload.run is not None:
        if not (run := _run_of(upload)):
            raise ValidationError(f"Run {upload.run} is not a run of a corpus that these files are added to.")
        require_models(run)
        require_encoders(run.config["encoders"])


def _run_of(upload: Upload) -> Run | None:
    runs = Run.objects.select_related("corpus", "job").defer("weights")
    return runs.filter(pk=upload.run, corpus=upload.adds_to_id).first() if upload.run and upload.adds_to_id else None


def _is_unanswered(run: Run, lexelt: int, instances: Keys) -> Mask:
    stored = PredictionBlock.objects.filter(system__run=run, system__name=CONSENSUS, lexelt=lexelt)
    return ~np.isin(instances, np.frombuffer(b"".join(stored.values_list("instances", flat=True)), KEY))


def _plan(job: Job) -> list[Planned]:
    planned: list[Planned] = []
    if run := _run_of(Upload.objects.get(job=job)):
        for lexelt, name in run.words.values_list("lexelt", "lexelt__name"):
            keys = np.array(Instance.objects.filter(lexelt=lexelt, excluded=False).values_list("id", flat=True), KEY)
            waiting = keys[_is_unanswered(run, lexelt, keys)].tolist()
            batches = (waiting[start : start + BLOCK_SIZE] for start in range(0, len(waiting), BLOCK_SIZE))
            planned += (Planned(name, {"lexelt": lexelt, "instances": batch}, len(batch)) for batch in batches)
    return planned


def _answer(task: Assignment) -> Commit:
    lexelt, instances = task.payload["lexelt"], np.array(task.payload["instances"], KEY)
    if not (run := _run_of(Upload.objects.get(job=task.job))):
        raise InputError("The instances were added, but the run that was to answer them has been deleted.")
    found = Instance.objects.in_bulk(instances.tolist())
    try:
        names, answers = predict(run, lexelt, [found[key].context for key in instances.tolist()])
    except ValidationError as error:
        raise InputError(error.messages[0]) from error
    senses = sense_keys(lexelt, names)

    def commit() -> None:
        lock(run.corpus_id)
        new = _is_unanswered(run, lexelt, instances)  # another import may have answered some meanwhile
        for system in run.systems.all():
            own = answers[system.name]
            predictions = Predictions.choosing(lexelt, instances[new], senses, own.distribution[new], own.best[new])
            blocks.store(predictions.blocks(system))
        run.systems.update(updated_at=timezone.now())  # which is how every process knows to read them again

    return commit


ANSWERING = Stage("Answering the new instances", _answer, _plan, share=6)
