from dataclasses import replace

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from corpora.models import Corpus, Instance, Lexelt, Upload
from corpora.split_policy import EARLY_SCORES
from corpora.text.context import Context
from ensemble.language_models.replies import OUTCOMES
from jobs.models import Job

CONSENSUS = "consensus"
LANGUAGE_MODEL, ENSEMBLE = "language_model", "ensemble"
"""In a run that asked a language model: its answers, and the consensus without them."""


class Run(models.Model):
    class Kind(models.TextChoices):
        TRAINING = "training"
        COMBINATION = "combination"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    answering = models.OneToOneField(
        Job, models.SET_NULL, null=True, related_name="+", help_text="The latest job to answer later instances."
    )
    kind = models.CharField(max_length=20, choices=Kind)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    config = models.JSONField()
    revision = models.PositiveIntegerField(help_text="The gold revision that it learned from.")
    versions = models.JSONField(default=dict, help_text="Of the libraries that the predictions depend on.")
    analysis = models.JSONField(default=dict, help_text="How the text was analysed, and the features it lacked.")
    weights = models.JSONField(default=list)
    shared_path = models.TextField(blank=True)
    sources: "models.ManyToManyField[System, Ingredient]" = models.ManyToManyField(
        "System", through="Ingredient", related_name="combined_in"
    )
    scores = models.JSONField(default=dict, help_text="The consensus's fine-grained recall on each split.")
    optimistic = models.BooleanField(
        default=False, help_text="Its cross-validation may be too high: held-out labels could reach their predictions."
    )
    by_sentence = models.BooleanField(
        default=False, help_text="It reads a sentence once for all its targets, in its corpus and in new text."
    )
    learnt_at = models.PositiveIntegerField(null=True, help_text="The revision of its own mapping, if it has one.")
    learnt_with = models.CharField(max_length=64, default="", help_text="Of all else that the mapping depends on.")
    basis = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="+", help_text="The run whose mapping and weights it keeps."
    )
    usual_seconds = models.FloatField(null=True, help_text="Its estimated time, before the machine's pace is known.")
    final = models.BooleanField(default=False, help_text="Shows its test scores in a corpus that hides them.")
    automatic = models.BooleanField(
        default=False, help_text="A vote that nobody asked for. It goes with any of its systems."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    @property
    def folder(self) -> str:
        return f"{self.corpus.folder}/runs/{self.pk}"

    @property
    def title(self) -> str:
        return str(self.config["preset"] if self.kind == self.Kind.TRAINING else self.config["label"])

    @property
    def trained_run(self) -> "Run | None":
        """This run if it trained its members, or else the training run to which it added a language model."""
        if self.kind == self.Kind.TRAINING:
            return self
        return Run.objects.filter(inquiries__run=self).select_related("corpus", "job").defer("weights").first()

    @property
    def hides_test(self) -> bool:
        return self.corpus.hide_test_scores and not self.final

    def shows_scores(self, split: str) -> bool:
        return EARLY_SCORES.allows(split) or not self.hides_test

    @property
    def visible_scores(self) -> dict[str, float]:
        return {split: score for split, score in self.scores.items() if self.shows_scores(split)}

    def context_of(self, instance: Instance) -> Context:
        """The context as this run reads it: with the others of its passage, or by itself."""
        context = instance.context
        return replace(context, shared=False) if context.shared and not self.by_sentence else context


class AnswerRequest(models.Model):
    """Asks a run to answer the instances that an upload adds to its corpus."""

    upload = models.OneToOneField(Upload, models.CASCADE, related_name="answer_request")
    run = models.ForeignKey(Run, models.CASCADE, related_name="answer_requests")


class TrainedWord(models.Model):
    """A word's members, trained: their held-out and final output is in its batch's file, ready for combining."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="words")
    lexelt = models.ForeignKey(Lexelt, models.CASCADE, related_name="+")
    path = models.TextField()
    size = models.PositiveIntegerField()
    left_out = models.PositiveIntegerField(default=0, help_text="Labels too close to the test split to train on.")
    instances = models.BinaryField(help_text="The keys of the output's rows.")
    folds = models.BinaryField(help_text="Each row's fold; -1 outside training.")
    fingerprint = models.CharField(max_length=64, default="", help_text="Of all that the output depends on.")

    class Meta:
        ordering = ["lexelt_id"]
        constraints = [models.UniqueConstraint(fields=["run", "lexelt"], name="word_trained_once")]


class MappingPart(models.Model):
    """A part of a run's mapping between contexts and definitions."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="mapping_parts")
    fold = models.SmallIntegerField(help_text="That it was learnt from; -1 for the shipped part.")
    path = models.TextField()
    digest = models.CharField(max_length=64)

    class Meta:
        ordering = ["fold"]
        constraints = [models.UniqueConstraint(fields=["run", "fold"], name="part_learnt_once")]


class System(models.Model):
    """Anything that answers. An uploaded one belongs to no run, and appears in all of its corpus's."""

    class Role(models.TextChoices):
        BASELINE = "baseline"
        MEMBER = "member"
        COMBINER = "combiner"
        CONSENSUS = "consensus"
        UPLOADED = "uploaded"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="systems")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="systems")
    name = models.CharField(max_length=200)
    label = models.CharField(max_length=200)
    role = models.CharField(max_length=20, choices=Role)
    votes = models.BooleanField(default=False, help_text="Whether it counts in its run's per-instance agreement.")
    has_distribution = models.BooleanField(default=True)
    coverage = models.JSONField(default=dict, help_text="For an uploaded system, its import's counts by split.")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["run", "name"], name="system_named_once"),
            models.UniqueConstraint(fields=["corpus", "name"], condition=models.Q(run=None), name="upload_named_once"),
        ]


class Ingredient(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    system = models.ForeignKey(System, models.RESTRICT, related_name="+")


class PredictionBlock(models.Model):
    """One system's predictions for some instances of a word, as arrays. `predictions.blocks` has the layout."""

    system = models.ForeignKey(System, models.CASCADE, related_name="blocks", db_index=False)
    lexelt = models.ForeignKey(Lexelt, models.CASCADE, related_name="+")
    first = models.BigIntegerField()
    last = models.BigIntegerField()
    answers = models.BinaryField()
    instances = models.BinaryField()
    senses = models.BinaryField()
    distribution = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "lexelt", "first"], name="block_stored_once")]


class InnerBlock(models.Model):
    """An uploaded system's inner answers for a word's training instances. `predictions.inner` has the layout."""

    system = models.ForeignKey(System, models.CASCADE, related_name="+")
    lexelt = models.ForeignKey(Lexelt, models.CASCADE, related_name="+")
    instances = models.BinaryField()
    folds = models.BinaryField()
    senses = models.BinaryField()
    distributions = models.BinaryField()


class Rationale(models.Model):
    """A system's own words on why it answered an instance as it did, or abstained."""

    system = models.ForeignKey(System, models.CASCADE, related_name="rationales", db_index=False)
    instance = models.ForeignKey(Instance, models.CASCADE, related_name="+")
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "instance"], name="rationale_given_once")]


class Study(models.Model):
    """An analysis that retrains a run in several ways."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="studies")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20)
    result = models.JSONField(null=True)
    answers_path = models.TextField(blank=True, help_text="Of the file that `ensemble.predictions.variants` reads.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "kind"], name="study_made_once")]


class CacheEntry(models.Model):
    """Text analysis kept between runs."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+")
    key = models.CharField(max_length=255)
    path = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "key"], name="cached_once")]


class Vector(models.Model):
    """An encoder's output for one piece of text. Any corpus reads it; it goes with the one that it was made for."""

    key = models.CharField(max_length=64, primary_key=True)
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+")
    value = models.BinaryField()


class Endpoint(models.Model):
    """A language model behind an OpenAI-compatible API."""

    name = models.CharField(max_length=100, unique=True)
    url = models.CharField(max_length=500, help_text="Where the API starts, as in http://localhost:8080/v1.")
    model = models.CharField(max_length=200, help_text="As the server names it.")
    has_key = models.BooleanField(default=False)
    concurrency = models.PositiveSmallIntegerField(
        default=4, validators=[MinValueValidator(1), MaxValueValidator(64)], help_text="Requests at once."
    )
    timeout = models.FloatField(
        default=60,
        validators=[MinValueValidator(0.1), MaxValueValidator(600)],
        help_text="Seconds to wait for a reply.",
    )

    class Meta:
        ordering = ["name"]


class EndpointKey(models.Model):
    """In a table of its own, which backups leave out."""

    endpoint = models.OneToOneField(Endpoint, models.CASCADE, related_name="+")
    sealed = models.TextField(help_text="Encrypted under the installation's secret key.")


class EndpointPermission(models.Model):
    """A manager's consent that a corpus's text may go to an endpoint."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+")
    endpoint = models.ForeignKey(Endpoint, models.CASCADE, related_name="permissions")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "endpoint"], name="endpoint_allowed_once")]


class Inquiry(models.Model):
    """A language model is asked about some of a training run's instances."""

    base = models.ForeignKey(Run, models.CASCADE, related_name="inquiries")
    run = models.OneToOneField(
        Run, models.CASCADE, null=True, related_name="inquiry", help_text="The run that it makes; null for a trial."
    )
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    endpoint = models.ForeignKey(Endpoint, models.SET_NULL, null=True, related_name="inquiries")
    model = models.CharField(max_length=200)
    terms = models.JSONField()
    requests = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    capped = models.BooleanField(default=False, help_text="The cap left some questions unasked.")

    class Meta:
        ordering = ["-id"]

    @property
    def is_trial(self) -> bool:
        return self.run_id is None


class Question(models.Model):
    """One instance of an inquiry, and what came of asking about it."""

    inquiry = models.ForeignKey(Inquiry, models.CASCADE, related_name="questions", db_index=False)
    instance = models.ForeignKey(Instance, models.CASCADE, related_name="+")
    position = models.PositiveIntegerField()
    in_sample = models.BooleanField(help_text="It is asked only to learn the model's weight.")
    senses = models.JSONField(default=list, help_text="The names of those that were offered.")
    prompt = models.TextField(blank=True, help_text="Kept for a trial.")
    outcome = models.CharField(max_length=20, blank=True, choices=[(str(key), text) for key, text in OUTCOMES.items()])
    reading = models.JSONField(null=True)
    reused = models.BooleanField(default=False, help_text="Its reply had been kept, and cost nothing.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["inquiry", "position"], name="question_placed_once")]


class KeptReply(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=64, help_text="A hash of the model and the prompt.")
    reading = models.JSONField()
    reply_tokens = models.PositiveIntegerField(help_text="The most that it was allowed.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "key"], name="reply_kept_once")]


class StoredMap(models.Model):
    """A word's map as it was last drawn. It is empty until then, and can always be drawn again."""

    lexelt = models.OneToOneField(Lexelt, models.CASCADE, related_name="map")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+", help_text="The last asked to draw it.")
    uses_digest = models.CharField(max_length=64, default="", help_text="Of the encoder and the targets.")
    glosses_digest = models.CharField(max_length=64, default="")
    instances = models.BinaryField(default=b"", help_text="The keys of the drawing's rows.")
    representatives = models.BinaryField(default=b"", help_text="The keys of those to label first, in order.")
    drawing = models.BinaryField(default=b"", help_text="An `ensemble.clusters.word_map.WordMap`.")
