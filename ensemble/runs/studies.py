"""Studies as jobs: each retrains a run's configuration in several ways, by batches of words."""

from dataclasses import asdict

import numpy as np
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from corpora import files
from corpora.text.arrays import Ints, pack_flat, unpack_flat
from ensemble.learning.config import Config
from ensemble.models import Run, Study
from ensemble.predictions import variants
from ensemble.predictions.results import has_training_labels, require_finished
from ensemble.runs.mappings import mapping_of
from ensemble.runs.stored_cache import StoredCache
from ensemble.runs.words import as_keys, load_words, plan_batches, sense_keys
from jobs import lifecycle
from jobs.kinds import Assignment, Commit, Planned
from jobs.models import Job, Unit

KINDS = {
    "ablation": ("Feature ablation", "Each classifier with only one class of features, and without it."),
    "levels": ("Level of the weights", "Accuracy and cross-entropy with weights by word, part of speech or corpus."),
    "members": ("Each member's contribution", "The loss when a member is left out, at several training sizes."),
}


def launch_study(run: Run, kind: str) -> Study:
    require_finished(run)
    if kind not in KINDS:
        raise ValidationError(f"The studies are {', '.join(KINDS)}.")
    if run.kind != Run.Kind.TRAINING:
        raise ValidationError("A study retrains classifiers, and this run only combines stored answers.")
    if not has_training_labels(run):
        raise ValidationError("A study scores by cross-validation, and this run had no labels. Label some and retrain.")
    try:
        with lifecycle.starting("study", run.corpus.folder) as job:
            return run.studies.create(job=job, kind=kind)
    except IntegrityError as error:
        raise ValidationError("This run already has that study.", code="conflict") from error


def _study_of(job: Job) -> Study:
    return Study.objects.select_related("run__corpus").get(job=job)


def _folder(study: Study) -> str:
    return f"{study.run.folder}/{study.kind}"


def plan_study(job: Job) -> list[Planned]:
    return plan_batches(_study_of(job).run)


def study_batch(task: Assignment) -> Commit:
    from ensemble.learning.dataset import Dataset
    from ensemble.learning.studies import STUDIES

    study, lexelts = _study_of(task.job), task.payload["lexelts"]
    loaded, keys = load_words(study.run, lexelts), sense_keys(lexelts)
    config = Config.from_dict(study.run.config)
    words, cache = [each.word for each in loaded], StoredCache(study.run.corpus)
    parts = STUDIES[study.kind].run_words(Dataset.of(words, config, cache, mapping_of(study.run)), config)
    arrays: dict[str, Ints] = {}
    for each, part in zip(loaded, parts, strict=True):
        arrays[f"part {each.lexelt}"] = np.frombuffer(part, np.uint8)
        arrays[f"instances {each.lexelt}"] = each.instances
        arrays[f"senses {each.lexelt}"] = as_keys(each.word.senses, keys[each.lexelt])
    path = files.save(f"{_folder(study)}/words-{lexelts[0]}", pack_flat({"lexelts": lexelts}, arrays))
    return lambda: path


def summarise(task: Assignment) -> Commit:
    from ensemble.learning.studies import STUDIES

    study = _study_of(task.job)
    paths = task.job.units.filter(stage=0, state=Unit.State.DONE).order_by("id").values_list("result", flat=True)
    parts, words = [], []
    for path in paths:
        header, arrays = unpack_flat(files.load(str(path)))
        for lexelt in header["lexelts"]:
            parts.append(arrays.pop(f"part {lexelt}").tobytes())
            words.append((arrays[f"instances {lexelt}"], arrays[f"senses {lexelt}"]))
    cells = STUDIES[study.kind].summarise(parts, Config.from_dict(study.run.config))
    answers = variants.to_bytes(words, cells.values())
    study.result = [asdict(cell) for cell in cells]
    study.answers_path = files.save(f"{_folder(study)}-answers.npz", answers)

    def commit() -> None:
        study.save(update_fields=["result", "answers_path"])
        transaction.on_commit(lambda: files.delete_folder(_folder(study)), robust=True)

    return commit
