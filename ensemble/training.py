"""The training job: encoding, members word by word, then the weights that words share, then combining and storing."""

from contextlib import suppress

import numpy as np
from django.db.models import Count

from corpora import files
from corpora.history import as_of
from corpora.models import Instance, Lexelt
from ensemble import blocks
from ensemble.blocks import KEY, Predictions
from ensemble.encoders import EncoderError, models
from ensemble.learning.config import Config, ConfigError, describe_systems
from ensemble.learning.fingerprint import encoder_versions, fingerprint, library_versions
from ensemble.models import PredictionBlock, Run, TrainedWord
from ensemble.results import SPLIT_TITLES, Results
from ensemble.words import StoredCache, load_word, sense_keys
from jobs.kinds import Assignment, Commit, JobKind, Planned, Stage, register
from jobs.models import Job

# The learning pipeline is imported inside the stages: it is slow to load, and must not be loaded before a fork.

FOLD = np.dtype("i1")
_INSTANCES_A_BATCH = 1500
_INSTANCES_AN_ENCODING = 300


def run_of(job: Job) -> Run:
    return Run.objects.select_related("corpus").defer("weights").get(job=job)


def _plan_downloads(job: Job) -> list[Planned]:
    return [Planned(name, {"name": name}) for name in run_of(job).config["encoders"] if not models.is_local(name)]


def _download(task: Assignment) -> Commit:
    name = task.payload["name"]
    models.download(name, lambda share: task.report(share, f"{name}, {share:.0%}"))
    return lambda: None


def _plan_encoding(job: Job) -> list[Planned]:
    run = run_of(job)
    instances = Instance.objects.filter(lexelt__corpus=run.corpus_id).values_list("id", flat=True)
    keys = list(instances) if run.config["encoders"] else []
    batches = (
        (start, keys[start : start + _INSTANCES_AN_ENCODING]) for start in range(0, len(keys), _INSTANCES_AN_ENCODING)
    )
    return [
        Planned(f"instances {start + 1:,} to {start + len(batch):,}", {"keys": [batch[0], batch[-1]]}, len(batch))
        for start, batch in batches
    ]


def _encode(task: Assignment) -> Commit:
    """Fills the cache of vectors, where training finds them."""
    from ensemble.learning.encoding import context_vectors

    run = run_of(task.job)
    found = Instance.objects.filter(lexelt__corpus=run.corpus_id, pk__range=task.payload["keys"])
    contexts = [each.context for each in as_of(found, run.corpus_id, run.revision) if not each.excluded]
    context_vectors(contexts, Config.from_dict(run.config), StoredCache(run.corpus))
    return lambda: None


def plan_words(run: Run) -> list[Planned]:
    words = Lexelt.objects.filter(corpus=run.corpus_id).annotate(size=Count("instances")).order_by("id")
    return [Planned(word.name, {"lexelt": word.pk}, word.size) for word in words]


def _train_word(task: Assignment) -> Commit:
    from ensemble.learning.pipeline import train_word

    run, lexelt = run_of(task.job), task.payload["lexelt"]
    config, (word, instances) = Config.from_dict(run.config), load_word(run, lexelt)
    trained = TrainedWord(
        run=run,
        lexelt_id=lexelt,
        size=len(instances),
        instances=instances.tobytes(),
        fingerprint=fingerprint(word, config),
    )
    if earlier := _earlier_output(trained):
        data, trained.folds = earlier
    else:
        output = train_word(word, config, StoredCache(run.corpus))
        data, trained.folds = output.to_bytes(), output.folds.astype(FOLD).tobytes()
    trained.path = files.save(f"{run.folder}/word-{lexelt}.npz", data)
    return trained.save


def _earlier_output(word: TrainedWord) -> tuple[bytes, bytes] | None:
    """The file and folds of a run that trained the very same. They are copied, as that run may be deleted."""
    if same := TrainedWord.objects.filter(lexelt=word.lexelt_id, fingerprint=word.fingerprint).last():
        with suppress(FileNotFoundError):
            return files.load(same.path), bytes(same.folds)
    return None


def _share_weights(task: Assignment) -> Commit:
    from ensemble.learning.pipeline import WordOutput, describe_analysis, fit_shared

    run = run_of(task.job)
    config = Config.from_dict(run.config)
    paths = run.words.values_list("path", flat=True)
    shared = fit_shared((WordOutput.from_bytes(files.load(path)) for path in paths), config)
    instances = Instance.objects.filter(lexelt__corpus=run.corpus)
    parsed = instances.exclude(parse=[]).first()
    run.analysis = describe_analysis(
        run.corpus.language,
        config,
        tagged=instances.exclude(tags=[]).exists(),
        parse=parsed.context.parse if parsed else (),
        all_parsed=not instances.filter(parse=[]).exists(),
    )
    run.weights, run.versions = shared.report(), library_versions(config) | encoder_versions(config)
    run.shared_path = files.save(f"{run.folder}/shared.npz", shared.to_bytes())

    def commit() -> None:
        run.save(update_fields=["analysis", "weights", "versions", "shared_path"])
        PredictionBlock.objects.filter(system__run=run).delete()  # a retry stores every word again
        for spec in describe_systems(config):
            details = {"corpus": run.corpus, "label": spec.label, "role": spec.role, "votes": spec.votes}
            run.systems.update_or_create(name=spec.name, defaults=details)

    return commit


def _plan_batches(job: Job) -> list[Planned]:
    batches: list[list[tuple[int, str, int]]] = []
    for word in TrainedWord.objects.filter(run__job=job).values_list("id", "lexelt__name", "size"):
        if not batches or sum(size for _, _, size in batches[-1]) > _INSTANCES_A_BATCH:
            batches.append([])
        batches[-1].append(word)
    return [
        Planned(batch[0][1], {"words": [key for key, _, _ in batch]}, sum(size for _, _, size in batch))
        for batch in batches
    ]


def _combine_batch(task: Assignment) -> Commit:
    from ensemble.learning.pipeline import Shared, WordOutput, combine_word

    run = run_of(task.job)
    config, shared = Config.from_dict(run.config), Shared.from_bytes(files.load(run.shared_path))
    systems = {system.name: system for system in run.systems.all()}
    rows: list[PredictionBlock] = []
    for trained in run.words.filter(pk__in=task.payload["words"]):
        output = WordOutput.from_bytes(files.load(trained.path))
        instances, senses = np.frombuffer(trained.instances, KEY), sense_keys(trained.lexelt_id, output.senses)
        for name, answers in combine_word(output, shared, config).items():
            predictions = Predictions.choosing(trained.lexelt_id, instances, senses, answers.distribution, answers.best)
            rows += predictions.blocks(systems[name])
    return lambda: blocks.store(rows)


def record_scores(task: Assignment) -> Commit:
    """The headline scores, so that a list of runs reads no predictions."""
    run = run_of(task.job)
    run.final = True  # not saved: hidden test scores are withheld when they are shown
    results = Results(run)
    scores = {
        split: results.credit(results.consensus).score(results.in_split(split) & results.labelled)
        for split in SPLIT_TITLES
    }
    run.scores = {split: score.recall for split, score in scores.items() if score.attempted}
    return lambda: run.save(update_fields=["scores"])


TRAINING = register(
    JobKind(
        "training",
        (
            Stage("Downloading", _download, _plan_downloads, share=20),
            Stage("Encoding", _encode, _plan_encoding, share=120),
            Stage(
                "Training",
                _train_word,
                lambda job: plan_words(run_of(job)),
                share=88,
                survives_failures=True,
                listed_as="words",
            ),
            Stage("Fitting shared weights", _share_weights, share=3),
            Stage("Combining and storing", _combine_batch, _plan_batches, share=8),
            Stage("Scoring", record_scores, share=1),
        ),
        user_errors=(ConfigError, EncoderError),
    )
)
