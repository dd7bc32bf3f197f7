"""Campaigns, their items, and what people said of them: judgements, flags and decisions."""

from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from corpora.models import Corpus, Instance, Lexelt, Revision, Sense
from corpora.split_policy import MODEL_ADVICE
from ensemble.models import Run

MAX_COMMENT_LENGTH = 2000


def _within(least: float, most: float) -> dict[str, Any]:
    return {"validators": [MinValueValidator(least), MaxValueValidator(most)]}


class Decision(models.Model):
    """A person's ruling on one instance. Its revision has the author and reason, and those made in bulk share one."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    instance = models.ForeignKey(Instance, models.CASCADE, related_name="decisions")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+", help_text="Whose queue it came from.")
    undone_by = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    from_map = models.BooleanField(default=False, help_text="The instance was chosen on its word's map.")
    new_sense = models.ForeignKey(Sense, models.SET_NULL, null=True, related_name="+", help_text="Named in that step.")

    class Meta:
        ordering = ["-id"]

    @property
    def senses(self) -> list[Sense]:
        labels = self.instance.labels.all()
        return [label.sense for label in labels if label.revision_id == self.revision_id and label.sense]


class Origin(models.TextChoices):
    """How an instance came to be in a campaign. A manager chooses among the first three."""

    LEAST_CONSENSUS = "least_consensus", "Least consensus"
    SUSPECT = "suspect", "Suspect gold"
    RANDOM = "random", "Random"
    SENT_BACK = "sent_back", "Sent back"
    IMPORTED = "imported", "Imported"
    CHECK = "check", "Check item"
    REPRESENTATIVE = "representative", "Representative of a cluster"
    LISTED = "listed", "From a list"


ORDERS = Origin.choices[:3]
BY_MODEL = (Origin.LEAST_CONSENSUS, Origin.REPRESENTATIVE, Origin.SUSPECT, Origin.LISTED)
"""A list is most likely made from some model's answers."""


IS_LIVE = Q(instance__excluded=False) & (MODEL_ADVICE.where() | ~Q(origin__in=BY_MODEL, state="open"))
"""Of items. Since it was chosen, an instance may have been excluded, or set aside where no model may choose it."""

HAS_FREE_PLACE = Q(judgements_needed__gt=F("reserved"))
"""Of items. The indexes by which work is handed out hold only these."""


class Campaign(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Rule(models.TextChoices):
        UNANIMOUS = "unanimous", "Everyone gives the same answer"
        MAJORITY = "majority", "More than half give the same answer"
        LEAD = "lead", "One answer has more votes than any other"
        COMMON = "common", "All answers have a sense in common"
        NEVER = "never", "Only an adjudicator says so"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="campaigns")
    name = models.CharField(max_length=100)
    guidelines = models.TextField(blank=True, max_length=20_000)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+", help_text="Whose order it is in now.")
    words = models.JSONField(default=list, help_text="Lexelts' names; all of them if empty.")
    pos = models.CharField(max_length=1, blank=True, help_text="Only the words of this part of speech.")
    split = models.CharField(max_length=10, choices=Instance.Split, blank=True, help_text="Empty: all but the test.")
    field = models.CharField(max_length=320, blank=True, help_text="Only the instances of a field, such as genre=news.")
    order = models.CharField(max_length=20, choices=Origin, default=Origin.LEAST_CONSENSUS)
    reading_order = models.BooleanField(default=False, help_text="Judged a document at a time, instead of by word.")
    budget = models.PositiveIntegerField(null=True, blank=True, help_text="The most instances.", **_within(1, 10**7))
    judges = models.PositiveSmallIntegerField(default=2, help_text="How many judge each instance.", **_within(1, 20))
    stop_early = models.BooleanField(default=False, help_text="Fewer judge where they agree, and more on a tie.")
    overlap = models.FloatField(default=0, help_text="The share that everyone judges.", **_within(0, 1))
    checks = models.PositiveIntegerField(default=0, help_text="Extra items with known answers.", **_within(0, 1000))
    team = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", help_text="Empty: all who may judge.")
    rule = models.CharField(max_length=10, choices=Rule, default=Rule.UNANIMOUS, help_text="When answers become gold.")
    review_changes = models.BooleanField(default=False, help_text="Only an adjudicator changes existing gold.")
    suggestions = models.BooleanField(default=False, help_text="Annotators see the consensus's answer.")
    retrain_every = models.PositiveIntegerField(
        null=True, blank=True, help_text="Settled instances.", **_within(1, 10**7)
    )
    seed = models.PositiveIntegerField(default=0, **_within(0, 2**31 - 1))
    examples = models.JSONField(default=list, help_text="Pairs of a sense and an instance that is shown with it.")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                condition=~Q(split="test") | Q(suggestions=False) & ~Q(order__in=["least_consensus", "suspect"]),
                name="no_model_sways_the_test_split",
            )
        ]

    @property
    def live_items(self) -> "models.QuerySet[Item]":
        return self.items.filter(IS_LIVE)


class Item(models.Model):
    """An instance in a campaign."""

    class State(models.TextChoices):
        OPEN = "open", "Waiting for judgements"
        CONFLICT = "conflict", "Waiting for an adjudicator"
        JUDGED = "judged", "Judged once"
        AGREED = "agreed", "Agreed"
        ADJUDICATED = "adjudicated", "Adjudicated"
        LABELLED = "labelled", "Labelled in bulk, by an import or by an estimate"
        SENT_BACK = "sent_back", "Sent back"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items", db_index=False)
    instance = models.ForeignKey(Instance, models.CASCADE, related_name="items")
    lexelt = models.ForeignKey(Lexelt, models.CASCADE, related_name="+")
    origin = models.CharField(max_length=20, choices=Origin)
    position = models.PositiveIntegerField()
    everyone = models.BooleanField(default=False)
    judgements_needed = models.PositiveSmallIntegerField(help_text="How many more judgements it takes.")
    reserved = models.PositiveSmallIntegerField(default=0, help_text="How many of its leases reserve a place.")
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    seen = models.PositiveIntegerField(help_text="The gold revision when it joined the campaign.")
    revision = models.ForeignKey(Revision, models.SET_NULL, null=True, related_name="+", help_text="That settled it.")
    wrote = models.ForeignKey(
        Revision,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="In which its judgements became gold. It outlasts a decision, which may be undone.",
    )
    sent_to = models.ForeignKey(
        Campaign, models.SET_NULL, null=True, related_name="+", help_text="The second look that took its instance over."
    )
    answer = models.JSONField(null=True, help_text="The senses it is settled with, or that a check item is known by.")
    suggestion = models.ForeignKey(Sense, models.SET_NULL, null=True, related_name="+")
    confidence = models.FloatField(null=True)
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    reviewed_until = models.DateTimeField(null=True)

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "instance"], name="instance_once_a_campaign")]
        indexes = [
            models.Index(fields=["campaign", "position"], condition=Q(judgements_needed__gt=0), name="wanted_in_order"),
            models.Index(fields=["campaign", "position", "id"], condition=HAS_FREE_PLACE, name="free_in_order"),
            models.Index(
                fields=["campaign", "lexelt", "position", "id"], condition=HAS_FREE_PLACE, name="free_by_word"
            ),
            models.Index(
                fields=["campaign", "judgements_needed", "position", "id"],
                condition=HAS_FREE_PLACE & Q(everyone=False),
                name="free_by_need",
            ),
            models.Index(fields=["campaign", "lexelt"], condition=Q(reserved__gt=0), name="reserved_by_word"),
            models.Index(fields=["campaign", "state"]),
        ]


class Annotator(models.Model):
    """A person in one campaign, from when they first ask for work. Each of their requests locks this row."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="annotators", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    judged = models.PositiveIntegerField(default=0, help_text="How many of their leases are answered.")
    skipped = models.PositiveIntegerField(default=0, help_text="How many of their leases are skipped.")
    set_aside = models.BooleanField(default=False, help_text="Their judgements don't count, and they get no items.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "user"], name="annotator_once_a_campaign")]


class Lease(models.Model):
    """An item handed to a person. It keeps their place until it expires, and stays as the record that they saw it."""

    class State(models.TextChoices):
        HELD = "held"
        SKIPPED = "skipped"
        ANSWERED = "answered"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="leases", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="leases", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    expires_at = models.DateTimeField()
    reserves = models.BooleanField(default=False, help_text="Whether it is counted in its item's `reserved`.")
    suggested = models.BooleanField(default=False, help_text="Whether they have ever been sent its suggestion.")
    streak = models.PositiveIntegerField(default=1, help_text="How many of this word they have had in a row.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["item", "user"], name="one_lease_a_person")]
        indexes = [
            models.Index(fields=["campaign", "user", "state", "id"], name="leases_by_person"),
            models.Index(fields=["campaign", "expires_at"], condition=Q(reserves=True), name="reserving_by_expiry"),
        ]


class Judgement(models.Model):
    """One answer. A change adds another, and only `status`, `first` and `set_aside_at` are ever rewritten."""

    class Status(models.TextChoices):
        CURRENT = "current"
        REPLACED = "replaced"
        UNDONE = "undone"
        LATE = "late", "Came after its place had gone to someone else"
        SET_ASIDE = "set_aside", "Set aside by a manager"

    item = models.ForeignKey(Item, models.CASCADE, related_name="judgements")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    annotator = models.CharField(max_length=150, help_text="The user's name, or the one in an imported file.")
    answer = models.JSONField(help_text="The senses' keys, ascending. None of them means “not this word”.")
    status = models.CharField(max_length=10, choices=Status, default=Status.CURRENT)
    first = models.BooleanField(default=True, help_text="The person's first answer, a slip undone at once aside.")
    suggested = models.BooleanField(default=False, help_text="Whether a suggestion was shown.")
    seconds = models.FloatField(null=True)
    track_record = models.FloatField(null=True, help_text="The person's at that time, if the campaign stops early.")
    token = models.CharField(max_length=64, blank=True, help_text="The sender's name for the request.")
    created_at = models.DateTimeField(default=timezone.now)
    set_aside_at = models.DateTimeField(
        null=True, help_text="On all of a person's, whatever their status. A query for `first` must leave them out."
    )

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["item", "annotator"], condition=Q(status="current"), name="judged_once"),
            models.UniqueConstraint(fields=["item", "annotator"], condition=Q(first=True), name="one_first_answer"),
        ]


class Flag(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="flags")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    comment = models.TextField(blank=True)
    resolved = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["resolved", "-id"]
