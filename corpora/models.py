from functools import cached_property
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models.functions import Substr

from corpora.formats.parts.limits import MAX_FIELD_NAME_LENGTH, MAX_NAME_LENGTH
from corpora.formats.parts.registry import ROLES
from corpora.formats.records import LABEL_SOURCES
from corpora.prefetching import PrefetchedInParts
from corpora.text.context import Context, ParsedWord
from corpora.text.passages import AnnotatedText
from jobs.models import Job

SHARED_SENSES = {"U": "Unassignable", "P": "Proper name"}


def hidden_name() -> str:
    """For a corpus that is not live, which must keep no name from others."""
    return uuid4().hex


class LiveCorpora(models.Manager["Corpus"]):
    def get_queryset(self) -> "models.QuerySet[Corpus]":
        return super().get_queryset().filter(state=Corpus.State.LIVE)


class Corpus(models.Model):
    class State(models.TextChoices):
        STAGED = "staged", "An import is filling it"
        LIVE = "live"
        DELETED = "deleted", "A job is removing it"

    name = models.CharField(max_length=100, unique=True)
    language = models.CharField(max_length=8, default="und")
    description = models.TextField(blank=True, max_length=2000)
    notes = models.JSONField(default=list, help_text="What the import had to say.")
    revision = models.PositiveIntegerField(default=0, help_text="The number of the latest gold revision.")
    imported = models.PositiveIntegerField(default=1, help_text="The last revision before anything but an import.")
    edition = models.PositiveIntegerField(default=0, help_text="Rises whenever instances are added or changed.")
    hide_test_scores = models.BooleanField(default=False, help_text="Until a run is marked final.")
    table_columns = models.JSONField(default=dict, help_text="By field, the column last chosen for its tables.")
    state = models.CharField(max_length=10, choices=State, default=State.LIVE)
    lease = models.UUIDField(null=True, help_text="While it is staged, that of the unit that fills it.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = LiveCorpora()
    everything = models.Manager()  # noqa: DJ012 (it is no field)

    class Meta:
        ordering = ["-id"]

    @property
    def folder(self) -> str:
        """Where its files are stored, and the scope of its jobs."""
        return f"corpora/{self.pk}"


class Membership(models.Model):
    class Role(models.TextChoices):
        VIEWER = "viewer"
        ANNOTATOR = "annotator"
        ADJUDICATOR = "adjudicator"
        MANAGER = "manager"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["corpus", "user"], name="one_role_a_corpus")]


class Invitation(models.Model):
    link = models.OneToOneField("accounts.OneTimeLink", models.CASCADE)
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Membership.Role)


class Lexelt(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="lexelts")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    lemma = models.CharField(max_length=MAX_NAME_LENGTH)
    pos = models.CharField(max_length=1, blank=True)
    forms = models.JSONField(default=list, help_text="Spellings known to be this word, for finding it in text.")
    left_out = models.JSONField(default=list, help_text="Spellings known not to be.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["corpus", "name"], name="lexelt_named_once")]


class Sense(models.Model):
    class Origin(models.TextChoices):
        INVENTORY = "inventory"
        GOLD = "gold"
        OUTSIDE = "outside", "Only in a system's answers"

    lexelt = models.ForeignKey(Lexelt, models.CASCADE, related_name="senses")
    name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    definition = models.TextField(blank=True)
    examples = models.JSONField(default=list)
    origin = models.CharField(max_length=10, choices=Origin)
    position = models.PositiveIntegerField(help_text="Fixes the sense's colour and key; the most frequent is first.")
    rank = models.PositiveIntegerField(
        null=True, help_text="Its place in the inventory, from 1. Null for a sense that is known only from labels."
    )
    parent = models.CharField(  # noqa: DJ001
        max_length=MAX_NAME_LENGTH, null=True, help_text="Empty for none; null to follow the imported sense map."
    )
    retired = models.BooleanField(default=False, help_text="It can no longer be chosen.")
    merged = models.BooleanField(default=False, help_text="Retired into its parent, which it now counts as.")

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["lexelt", "name"], name="sense_named_once")]

    @property
    def is_in_use(self) -> bool:
        """One of the word's own, and not retired."""
        return not self.retired and self.name not in SHARED_SENSES

    @property
    def gloss(self) -> str:
        return self.definition or SHARED_SENSES.get(self.name, "")


IS_OWN_SENSE = models.Q(retired=False) & ~models.Q(origin=Sense.Origin.OUTSIDE) & ~models.Q(name__in=SHARED_SENSES)
"""Of senses: those that a use may be given, but for the ones that all words share."""


class SenseLink(models.Model):
    """A line of the sense map. It holds names, as a parent need not be a sense that anything is labelled with."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="sense_links")
    child = models.CharField(max_length=MAX_NAME_LENGTH)
    parent = models.CharField(max_length=MAX_NAME_LENGTH)
    children = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "child"], name="one_parent_a_sense")]


class Inventory(models.Model):
    """A wordnet, stored once for all the corpora that came with it. It never changes, and goes with the last."""

    digest = models.CharField(max_length=64, unique=True, help_text="The SHA-256 of its content.")
    language = models.CharField(max_length=8, blank=True)
    size = models.PositiveIntegerField(help_text="Its number of words.")


class InventoryUse(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+")
    inventory = models.ForeignKey(Inventory, models.PROTECT, related_name="uses")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "inventory"], name="inventory_used_once")]


class InventoryWord(models.Model):
    inventory = models.ForeignKey(Inventory, models.CASCADE, related_name="words", db_index=False)
    spelling = models.TextField(help_text="The lemma without case and accents, by which it is looked up.")
    lemma = models.CharField(max_length=MAX_NAME_LENGTH)
    pos = models.CharField(max_length=1, blank=True)
    forms = models.TextField(blank=True, help_text="The irregular ones, one a line.")
    senses = models.JSONField(help_text="In order, each one's key, synset and own examples.")

    class Meta:
        indexes = [models.Index(fields=["inventory", "spelling"])]


class InventorySynset(models.Model):
    inventory = models.ForeignKey(Inventory, models.CASCADE, related_name="synsets", db_index=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    content = models.JSONField(help_text="Its definition, examples, lemmas and hypernyms.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["inventory", "name"], name="synset_named_once")]


class Passage(models.Model):
    """A document or a run of its text, stored once for all the targets in it. It never changes."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="passages")
    text = models.TextField()
    tags = models.JSONField(default=list)
    parse = models.JSONField(default=list)
    shared = models.BooleanField(default=False, help_text="It came with more than one target.")

    class Meta:
        ordering = ["id"]

    @cached_property
    def annotated(self) -> AnnotatedText:
        return AnnotatedText(self.text, tuple(map(tuple, self.tags)), tuple(map(ParsedWord._make, self.parse)))


def prefetch_text(path: str = "passage") -> "models.Prefetch[Any]":
    """For showing a list of instances: each of their passages is fetched once, without its tags and parse."""
    return models.Prefetch(path, Passage.objects.only("text"))


CONTEXT_TEXT = Substr("passage__text", models.F("start") + 1, models.F("end") - models.F("start"))
"""`Instance.text`, for use in a query."""


class Instance(models.Model):
    """A target. Its context is a range of its passage, and its spans count from the start of that range."""

    class Split(models.TextChoices):
        TRAIN = "train"
        TEST = "test"
        UNLABELLED = "unlabelled"

    lexelt = models.ForeignKey(Lexelt, models.CASCADE, related_name="instances")
    split = models.CharField(max_length=10, choices=Split)
    name = models.CharField(max_length=MAX_NAME_LENGTH, help_text="The id that the file gave it.")
    added = models.PositiveIntegerField(default=1, help_text="The revision that brought it.")
    document = models.TextField(blank=True)
    passage = models.ForeignKey(Passage, models.DO_NOTHING, related_name="instances")  # both go with their corpus
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    spans = models.JSONField()
    satellites = models.JSONField(default=list)
    topics = models.JSONField(default=list)
    excluded = models.BooleanField(default=False, help_text="From training, scores, queues and releases.")
    form = models.TextField(default="", help_text="The target in lower case. It and the next two order a concordance.")
    before = models.TextField(default="", help_text="The words to its left, the nearest first.")
    after = models.TextField(default="")

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["lexelt", "split"])]

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def context(self) -> Context:
        text, tags, parse = self.passage.annotated.cut(self.start, self.end)
        spans, satellites = tuple(map(tuple, self.spans)), tuple(map(tuple, self.satellites))
        return Context(text, spans, satellites, tags, tuple(self.topics), parse, self.passage.shared)


setattr(Instance, "passage", PrefetchedInParts(Instance._meta.get_field("passage")))  # noqa: B010


class FieldValue(models.Model):
    """Something that an instance's file says of it, such as its set, genre or year. It never changes."""

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="field_values", db_index=False)
    name = models.CharField(max_length=MAX_FIELD_NAME_LENGTH)
    value = models.CharField(max_length=MAX_NAME_LENGTH)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["instance", "name"], name="one_value_a_field")]


class Revision(models.Model):
    """One change to a corpus's gold. Revisions and their labels are only ever added."""

    class Source(models.TextChoices):
        IMPORT = "import", "Imported"
        JUDGED = "judged", "Judged once"
        AGREED = "agreed", "Agreed"
        ESTIMATED = "estimated", "Estimated from judgements"
        ADJUDICATED = "adjudicated", "Adjudicated"
        BULK = "bulk", "Given in bulk"
        MODEL = "model", "Model-labelled"
        UNDO = "undo", "Undone"
        SENSES = "senses", "Sense list changed"
        INSTANCES = "instances", "Instance changed"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    source = models.CharField(max_length=20, choices=Source)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["corpus", "number"], name="revision_numbered_once")]


class Label(models.Model):
    """An instance's gold is the labels of the last revision that touched it. A label with no sense clears it."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="labels")
    number = models.PositiveIntegerField(help_text="The revision's, repeated so that finding the last needs no join.")
    instance = models.ForeignKey(Instance, models.CASCADE, related_name="labels", db_index=False)
    sense = models.ForeignKey(Sense, models.RESTRICT, null=True, related_name="labels")
    source = models.CharField(
        max_length=20, choices=LABEL_SOURCES, default="import", help_text="It outlasts an undo, a merge or a release."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["instance", "number", "sense"], name="label_given_once")]


class Amendment(models.Model):
    """What a sense or an instance was before a revision changed it, so that earlier runs see it as they did."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="amendments")
    sense = models.ForeignKey(Sense, models.CASCADE, null=True, related_name="amendments")
    instance = models.ForeignKey(Instance, models.CASCADE, null=True, related_name="amendments")
    before = models.JSONField(help_text="The old value of each field that changed.")


class Release(models.Model):
    """A gold revision under a name, and the archive that was made of it."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=60)
    revision = models.PositiveIntegerField()
    licence = models.CharField(max_length=200)
    notes = models.TextField(blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    path = models.TextField(blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["corpus", "name"], name="release_named_once")]


class SourceCard(models.Model):
    """The data card of a release that was imported: its licence and credits outlive the import."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="source_cards")
    revision = models.PositiveIntegerField(help_text="The corpus's, once that release was in it.")
    text = models.TextField()

    class Meta:
        ordering = ["id"]

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].lstrip("# ").replace("\\", "")[:200]


class Upload(models.Model):
    """Files on their way in: to become a corpus or, where `adds_to` is set, to be added to one."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    adds_to = models.ForeignKey(Corpus, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=100, blank=True)
    language = models.CharField(max_length=8, blank=True)
    encoding = models.CharField(max_length=40, blank=True)
    words = models.TextField(blank=True, help_text="Typed, to look for in text: `bank` or `bank.n`, one a line.")
    offered = models.JSONField(
        default=list, help_text="A preview's frequent words, if none is named: word, uses, senses."
    )
    per_word = models.PositiveIntegerField(null=True, help_text="How many occurrences in text to draw; null for all.")
    seed = models.PositiveIntegerField(default=0)
    forms = models.JSONField(null=True, help_text="By word, the forms that a preview matched: form, count, example.")
    left_out = models.JSONField(default=dict, help_text="By word, the forms that are not that word.")
    replace = models.BooleanField(default=False, help_text="Answers replace the uploaded system of the same name.")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    corpus = models.ForeignKey(Corpus, models.CASCADE, null=True, related_name="+", help_text="Where the files went.")
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    @property
    def folder(self) -> str:
        return f"uploads/{self.pk}"


class UploadedFile(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    name = models.TextField()
    path = models.TextField()
    size = models.BigIntegerField()
    role = models.CharField(max_length=20, choices=ROLES)
    format = models.CharField(max_length=100, blank=True)
    summary = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    preview = models.TextField(blank=True)
    header = models.JSONField(default=list, help_text="A table's column names.")
    columns = models.JSONField(default=dict, help_text="The column that each field is read from.")

    class Meta:
        ordering = ["id"]
