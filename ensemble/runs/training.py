"""The training job: encoding, the members by batches of words, the weights that words share, then combining."""

from collections.abc import Collection, Iterator
from copy import copy
from typing import Any

import numpy as np
from django.db.models import Min, Sum

from corpora import files
from ensemble.encoders import models
from ensemble.learning.config import DEFINITIONS, Config, describe_systems
from ensemble.learning.fingerprint import encoder_versions, library_versions
from ensemble.learning.output import WordOutput
from ensemble.learning.weighing import Shared
from ensemble.models import PredictionBlock, Run, TrainedWord
from ensemble.predictions.blocks import FOLD, KEY, BlockWriter
from ensemble.predictions.results import SPLIT_TITLES, Results
from ensemble.runs import basis, outputs
from ensemble.runs.encoding import encode_passages, plan_passages
from ensemble.runs.launching import run_of
from ensemble.runs.mappings import describe_mapping, mapping_of, uses_shipped_mapping
from ensemble.runs.reuse import earlier_words, fingerprints
from ensemble.runs.stored_cache import StoredCache
from ensemble.runs.training_time import usual_seconds_of
from ensemble.runs.words import as_keys, folds_of_documents, load_words, plan_batches, sense_keys, training_size
from jobs.kinds import Assignment, Commit, Planned
from jobs.models import Job

# The learning pipeline is imported inside the stages: it is slow to load, and must not be loaded before a fork.

_INSTANCES_A_TRANSACTION = 1500


def plan_downloads(job: Job) -> list[Planned]:
    return [Planned(name, {"name": name}) for name in run_of(job).config["encoders"] if not models.is_local(name)]


def download(task: Assignment) -> Commit:
    name = task.payload["name"]
    models.download(name, lambda share: task.report(share, f"{name}, {share:.0%}"))
    return lambda: None


def plan_encoding(job: Job) -> list[Planned]:
    """What no finished run has encoded in the same way. Training makes any vector that is gone."""
    run = run_of(job)
    earlier = run.corpus.runs.filter(kind=Run.Kind.TRAINING, job__state=Job.State.FINISHED, by_sentence=run.by_sentence)
    encoded = earlier.values_list("revision", "config__encoders")
    return plan_passages(run, max((number for number, used in encoded if used == run.config["encoders"]), default=-1))


def encode_instances(task: Assignment) -> Commit:
    encode_passages(run_of(task.job), *task.payload["keys"])
    return lambda: None


def plan_training(job: Job) -> list[Planned]:
    return plan_batches(run_of(job))


def train_batch(task: Assignment) -> Commit:
    run, lexelts = run_of(task.job), task.payload["lexelts"]
    digests = fingerprints(run, lexelts)
    # Earlier outputs are copied, as their run may be deleted.
    trained = earlier_words(digests)
    if fresh := set(lexelts).difference(word.lexelt_id for word, _ in trained):
        trained += _train(run, fresh)
    path = outputs.save(run, {word.lexelt_id: output for word, output in trained})
    for word, _ in trained:
        word.pk, word.run, word.path, word.fingerprint = None, run, path, digests[word.lexelt_id]

    def commit() -> None:
        run.words.filter(lexelt__in=lexelts).delete()
        TrainedWord.objects.bulk_create(word for word, _ in trained)

    return commit


def _train(run: Run, lexelts: set[int]) -> Iterator[tuple[TrainedWord, bytes]]:
    from ensemble.learning.pipeline import train_words

    loaded = load_words(run, lexelts)
    words, config = [each.word for each in loaded], Config.from_dict(run.config)
    trained = train_words(words, config, StoredCache(run.corpus), mapping_of(run), training_size(run))
    for each, output in zip(loaded, trained, strict=True):
        word = TrainedWord(
            lexelt_id=each.lexelt,
            size=len(each.instances),
            left_out=each.left_out,
            instances=each.instances.tobytes(),
            folds=np.array(each.word.folds, FOLD).tobytes(),
        )
        yield word, output.to_bytes()


def share_weights(task: Assignment) -> Commit:
    from ensemble.learning.pipeline import fit_shared

    run = run_of(task.job)
    config = Config.from_dict(run.config)
    heard: set[str] = set()

    def read_outputs() -> Iterator[WordOutput]:
        for _, data in outputs.read(run.words.only("run", "lexelt", "path")):
            output = WordOutput.from_bytes(data)
            heard.update(output.members[place] for place in np.flatnonzero(np.isfinite(output.scores).any(axis=(1, 2))))
            yield output

    if run.basis:
        shared = Shared.from_bytes(files.load(run.basis.shared_path))
        heard.update(run.basis.systems.values_list("name", flat=True))
    else:
        shared = fit_shared(read_outputs(), config)
    run.analysis = _describe_run(run, config, heard)
    run.weights = shared.report()
    run.usual_seconds = usual_seconds_of(run)
    run.optimistic = False  # an older run that is retried has all its words trained again
    run.versions = library_versions(config) | encoder_versions(config)
    run.shared_path = files.save(f"{run.folder}/shared.npz", shared.to_bytes())
    # A corpus with no definitions has no use for the rows of the members that read them.
    silent = {DEFINITIONS, *set(config.reserve).difference(config.members)} - heard
    systems = [spec for spec in describe_systems(config) if spec.name not in silent]

    def commit() -> None:
        run.save(update_fields=["analysis", "weights", "optimistic", "versions", "shared_path", "usual_seconds"])
        PredictionBlock.objects.filter(system__run=run).delete()  # a retry stores every word again
        for spec in systems:
            details = {"corpus": run.corpus, "label": spec.label, "role": spec.role, "votes": spec.votes}
            run.systems.update_or_create(name=spec.name, defaults=details)

    return commit


def _describe_run(run: Run, config: Config, heard: Collection[str]) -> dict[str, Any]:
    """What the run read, how it drew its folds, and how many labels it left out."""
    from ensemble.learning.reading import describe_analysis

    passages = run.corpus.passages
    parsed = passages.exclude(parse=[]).first()
    analysis = describe_analysis(
        run.corpus.language,
        config,
        tagged=passages.exclude(tags=[]).exists(),
        parse=parsed.annotated.parse if parsed else (),
        all_parsed=not passages.filter(parse=[]).exists(),
    )
    left_out = run.words.aggregate(total=Sum("left_out", default=0))["total"]
    sentences = [analysis["summary"]]
    if DEFINITIONS in heard:
        sentences.append(describe_mapping(run))
    if folds_of_documents(run):
        sentences.append("Each document is in one fold.")
    if left_out:
        sentences.append(
            f"Labelled instances not trained on, as the test split has their sentence or their document: {left_out:,}."
        )
    borrowed = DEFINITIONS in heard and uses_shipped_mapping(run)
    return {**analysis, "summary": " ".join(sentences), "left_out": left_out, "shipped_mapping": borrowed}


def plan_storing(job: Job) -> list[Planned]:
    """The files of the trained words, gathered into units that are worth a transaction each."""
    sizes = (
        TrainedWord.objects.filter(run__job=job).values_list("path").annotate(total=Sum("size"), first=Min("lexelt"))
    )
    units: list[dict[str, int]] = []
    for path, size, _ in sizes.order_by("first"):
        if not units or sum(units[-1].values()) > _INSTANCES_A_TRANSACTION:
            units.append({})
        units[-1][path] = size
    return [
        Planned(f"part {number} of {len(units)}", {"paths": list(unit)}, sum(unit.values()))
        for number, unit in enumerate(units, start=1)
    ]


def combine_and_store(task: Assignment) -> Commit:
    from ensemble.learning.pipeline import combine_word

    run = run_of(task.job)
    config = Config.from_dict(run.config)
    shared = Shared.from_bytes(files.load(run.shared_path))
    systems = dict(run.systems.values_list("name", "id"))
    words = list(run.words.filter(path__in=task.payload["paths"]))
    copied = basis.unchanged(run, words)
    words = [word for word in words if word.lexelt_id not in copied]
    keys = sense_keys([word.lexelt_id for word in words])
    writer = BlockWriter()
    for word, data in outputs.read(words):
        output = WordOutput.from_bytes(data)
        answers = combine_word(output, shared, config)
        senses = as_keys(output.senses, keys[word.lexelt_id])
        by_system = {key: answers[name] for name, key in systems.items()}
        writer.add(word.lexelt_id, np.frombuffer(word.instances, KEY), senses, by_system)

    def commit() -> None:
        basis.copy_answers(run, copied)
        writer.store()

    return commit


def record_scores(task: Assignment) -> Commit:
    """Stores the headline scores, so that a list of runs reads no predictions."""
    run = run_of(task.job)
    run.scores = headline_scores(run)
    return lambda: run.save(update_fields=["scores"])


def headline_scores(run: Run) -> dict[str, float]:
    """The consensus's recall on each split that it has answers and gold for."""
    unhidden = copy(run)
    unhidden.final = True  # hidden test scores are withheld when they are shown
    results = Results(unhidden)
    scores = {
        split: results.credit(results.consensus).score(results.in_split(split) & results.labelled)
        for split in SPLIT_TITLES
    }
    return {split: score.recall for split, score in scores.items() if score.attempted}
