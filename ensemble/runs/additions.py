"""Brings a finished run up to date with what was added to its corpus: instances to answer, and a key to score by."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from corpora.formats.parts.errors import InputError
from corpora.gold.revisions import lock
from corpora.importing import uploads
from corpora.models import Corpus, Instance, Upload
from ensemble.encoders import EncoderError
from ensemble.learning.output import Answers
from ensemble.models import CONSENSUS, AnswerRequest, PredictionBlock, Run
from ensemble.predictions.blocks import BLOCK_SIZE, KEY, BlockWriter, Keys
from ensemble.predictions.late import answerable, can_answer_late, note_on_late
from ensemble.predictions.results import Results
from ensemble.runs.encoding import encode_passages, plan_passages
from ensemble.runs.launching import finished_runs, require_encoders
from ensemble.runs.predictors import predict, require_models
from ensemble.runs.stored_cache import StoredCache
from ensemble.runs.training import headline_scores, record_scores
from ensemble.runs.words import as_keys, plan_batches, sense_keys
from jobs import lifecycle
from jobs.kinds import Assignment, Commit, Planned
from jobs.models import Job


@transaction.atomic
def launch_answering(run: Run) -> Job:
    """Start the job in which the run answers the instances that it predates, unless one is under way."""
    require_models(run)
    require_encoders(run.config["encoders"])
    lock(run.corpus_id)
    run.refresh_from_db(fields=["answering"])
    if run.answering and run.answering.active:
        return run.answering
    results = Results(run)
    if not can_answer_late(results):
        raise ValidationError(note_on_late(results) or f"Run {run.pk} has no new instance to answer.", code="conflict")
    Job.objects.filter(pk__in=[run.answering_id]).delete()
    with lifecycle.starting("answering", run.corpus.folder) as job:
        run.answering = job
        run.save(update_fields=["answering"])
    return job


@transaction.atomic
def confirm(upload: Upload, choices: uploads.Choices, run_id: int | None = None) -> Job:
    """Start an import whose new instances a run answers: this one or, with none, any that was named before."""
    if run_id is not None:
        _request_answers(upload, _run_to_answer(upload, run_id))
    if run := Run.objects.filter(answer_requests__upload=upload).defer("weights").first():
        require_models(run)
        require_encoders(run.config["encoders"])
    return uploads.confirm(upload, choices)


def preview(upload: Upload, choices: uploads.Choices, run_id: int | None = None) -> None:
    """Preview an import, and keep the run for its confirmation."""
    run = None if run_id is None else _run_to_answer(upload, run_id)
    uploads.preview(upload, choices)
    if run:
        _request_answers(upload, run)


def _run_to_answer(upload: Upload, run_id: int) -> Run:
    if upload.adds_to and (run := upload.adds_to.runs.defer("weights").filter(pk=run_id).first()):
        return run
    raise ValidationError(f"Run {run_id} is not a run of a corpus that these files are added to.")


def _request_answers(upload: Upload, run: Run) -> None:
    AnswerRequest.objects.update_or_create(upload=upload, defaults={"run": run})


def _answering_run(job: Job) -> Run | None:
    """The run that an import names, or whose own job this is."""
    runs = Run.objects.select_related("corpus", "job").defer("weights")
    return runs.filter(Q(answer_requests__upload__job=job) | Q(answering=job)).first()


def plan_answers(job: Job) -> list[Planned]:
    """The instances that the run is to answer, in the batches of words in which it trained."""
    if not (run := _answering_run(job)):
        return []
    results, planned = Results(run), list[Planned]()
    if run.by_sentence:
        # Answering word by word would encode a sentence for each of its words. The heaviest units are taken first.
        planned += (replace(unit, weight=unit.weight + BLOCK_SIZE) for unit in plan_passages(run, after=run.revision))
    late = answerable(results)
    keys, lexelts = results.rows.instances[late], results.rows.lexelts[late]
    for batch in plan_batches(run):
        waiting = keys[np.isin(lexelts, batch.payload["lexelts"])].tolist()
        for start in range(0, len(waiting), BLOCK_SIZE):
            part = waiting[start : start + BLOCK_SIZE]
            planned.append(Planned(batch.label, {"instances": part}, len(part)))
    return planned


def answer_batch(task: Assignment) -> Commit:
    """Answer some instances, or encode some passages for the units that will."""
    if not (run := _answering_run(task.job)):
        raise InputError("The instances were added, but the run that was to answer them has been deleted.")
    try:
        if "instances" in task.payload:
            return _answer(run, task.payload["instances"])
        encode_passages(run, *task.payload["keys"])
    except EncoderError as error:
        raise InputError(str(error)) from error
    except ValidationError as error:
        raise InputError(error.messages[0]) from error
    return lambda: None


def _answer(run: Run, waiting: list[int]) -> Commit:
    by_word = defaultdict(list)
    for instance in Instance.objects.filter(pk__in=waiting).prefetch_related("passage"):
        by_word[instance.lexelt_id].append(instance)
    contexts = {lexelt: list(map(run.context_of, own)) for lexelt, own in by_word.items()}
    tested = {
        lexelt: [each.context for each in own if each.split == Instance.Split.TEST] for lexelt, own in by_word.items()
    }
    predicted = predict(run, contexts, tested, StoredCache(run.corpus) if run.by_sentence else None)
    senses = sense_keys(by_word)

    def commit() -> None:
        lock(run.corpus_id)
        answered = _answered(run, by_word)  # another import may have answered some meanwhile
        systems, writer = dict(run.systems.values_list("name", "id")), BlockWriter()
        for lexelt, (names, answers) in predicted.items():
            keys = np.array([instance.pk for instance in by_word[lexelt]], KEY)
            new = ~np.isin(keys, answered)
            by_system = {
                key: Answers(answers[name].distribution[new], answers[name].best[new]) for name, key in systems.items()
            }
            writer.add(lexelt, keys[new], as_keys(names, senses[lexelt]), by_system)
        writer.store()
        run.systems.update(updated_at=timezone.now())  # which is how every process knows to read them again

    return commit


def _answered(run: Run, lexelts: Collection[int]) -> Keys:
    stored = PredictionBlock.objects.filter(system__run=run, system__name=CONSENSUS, lexelt__in=lexelts)
    return np.frombuffer(b"".join(stored.values_list("instances", flat=True)), KEY)


def plan_scoring(job: Job) -> list[Planned]:
    """The run that answered and, after an import, every run that has a key newer than itself."""
    runs = {run} if (run := _answering_run(job)) else set()
    upload = Upload.objects.filter(job=job).first()
    if upload and upload.adds_to:
        runs |= _runs_with_later_key(upload.adds_to)
    return [Planned(f"run {run.pk}", {"job": run.job_id}) for run in runs]


def _runs_with_later_key(corpus: Corpus) -> set[Run]:
    return {run for run in finished_runs(corpus).select_related("corpus") if Results(run).later_key}


def score_by_later_keys() -> None:
    """Bring the stored scores of every corpus's runs up to date with the keys that came after them."""
    for corpus in Corpus.objects.all():
        for run in _runs_with_later_key(corpus):
            run.scores = headline_scores(run)
            run.save(update_fields=["scores"])


def score_run(task: Assignment) -> Commit:
    if training := Job.objects.filter(pk=task.payload["job"]).first():
        return record_scores(replace(task, job=training))
    return lambda: None  # the run has been deleted
