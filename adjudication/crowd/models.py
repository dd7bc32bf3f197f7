"""A campaign's open link, the people who came by it, and the exercises that they did before judging."""

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator, URLValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from adjudication.models import Campaign, Item

MOST_PEOPLE = 10_000
MOST_EXERCISES = 100
LONGEST_ID = 100

_PARAMETER = RegexValidator(r"\A[\w.-]+\Z", "A parameter's name has only letters, digits and _ . -")
_ADDRESS = URLValidator(["https", "http"], message="Enter an address that starts with https:// or http://.")


class OpenLink(models.Model):
    """One address by which many people join a campaign, and the steps that they go through."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="open_link")
    # Unlike a one-time link's, it is not hashed: it is handed to a crowd, and a manager needs to copy it again.
    secret = models.CharField(max_length=64, blank=True, help_text="Empty once the link is withdrawn.")
    cap = models.PositiveIntegerField(
        default=50,
        validators=[MinValueValidator(1), MaxValueValidator(MOST_PEOPLE)],
        help_text="The most people who may join.",
    )
    expires_at = models.DateTimeField(help_text="Nobody joins after it. Those who have joined carry on.")
    parameter = models.CharField(
        max_length=60,
        blank=True,
        default="PROLIFIC_PID",
        validators=[_PARAMETER],
        help_text="The query parameter that holds a person's id.",
    )
    id_prompt = models.CharField(
        max_length=100,
        blank=True,
        default="Your name or ID",
        help_text="What a person is asked for if their link has no id. Empty: they stay anonymous.",
    )
    consent = models.TextField(blank=True, max_length=20_000, help_text="Markdown, to be agreed to before joining.")
    practice = models.PositiveSmallIntegerField(
        default=0, validators=[MaxValueValidator(MOST_EXERCISES)], help_text="Items with feedback."
    )
    qualification = models.PositiveSmallIntegerField(
        default=0, validators=[MaxValueValidator(MOST_EXERCISES)], help_text="Check items to pass before judging."
    )
    pass_mark = models.PositiveSmallIntegerField(
        default=70,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="The percentage of those that must be right.",
    )
    quota = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(10**6)],
        help_text="How many answers each person gives. Empty: until the work runs out.",
    )
    completed_code = models.CharField(max_length=100, blank=True)
    completed_url = models.CharField(max_length=1000, blank=True, validators=[_ADDRESS])
    failed_code = models.CharField(max_length=100, blank=True)
    failed_url = models.CharField(max_length=1000, blank=True, validators=[_ADDRESS])
    no_work_code = models.CharField(max_length=100, blank=True)
    no_work_url = models.CharField(max_length=1000, blank=True, validators=[_ADDRESS])

    @property
    def withdrawn(self) -> bool:
        return not self.secret


class Participant(models.Model):
    """Someone who came by an open link. Their work is recorded under a guest user, whose name says nothing of them."""

    class Status(models.TextChoices):
        PRACTICE = "practice", "Practising"
        QUALIFICATION = "qualification", "Qualifying"
        JUDGING = "judging", "Judging"
        COMPLETED = "completed", "Completed"
        FAILED = "failed", "Did not qualify"
        NO_WORK = "no_work", "Found no work"

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    link = models.ForeignKey(OpenLink, models.CASCADE, related_name="participants")
    external_id = models.CharField(max_length=LONGEST_ID, blank=True, help_text="From their link, or as they typed it.")
    digest = models.CharField(max_length=64, unique=True, help_text="Of their return code.")
    status = models.CharField(max_length=20, choices=Status, default=Status.PRACTICE)
    removed = models.BooleanField(default=False)
    consent = models.TextField(blank=True, help_text="The text that they agreed to as they joined.")
    joined_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    code = models.CharField(max_length=100, blank=True, help_text="The one that they were given as they finished.")

    class Meta:
        ordering = ["user_id"]
        constraints = [
            models.UniqueConstraint(fields=["link", "external_id"], condition=~Q(external_id=""), name="id_once_a_link")
        ]


class Exercise(models.Model):
    """A check item that is kept for practice or for the qualification, and is never handed out as work."""

    class Kind(models.TextChoices):
        PRACTICE = "practice"
        QUALIFICATION = "qualification"

    link = models.ForeignKey(OpenLink, models.CASCADE, related_name="exercises")
    item = models.OneToOneField(Item, models.CASCADE, related_name="exercise")
    kind = models.CharField(max_length=20, choices=Kind)

    class Meta:
        ordering = ["id"]


class Attempt(models.Model):
    """A participant's one answer to an exercise."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="attempts", db_index=False)
    exercise = models.ForeignKey(Exercise, models.CASCADE, related_name="attempts")
    answer = models.JSONField(help_text="As a judgement's.")
    right = models.BooleanField()
    feedback_due = models.BooleanField(help_text="In practice, until the person goes on from the feedback.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["participant", "exercise"], name="one_attempt_a_person")]
