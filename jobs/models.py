"""A job, the units that it is done in, and the workers that do them."""

from django.db import models


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=40)
    scope = models.CharField(max_length=40, blank=True, help_text="Names the jobs that are deleted together.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    stage = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    served_at = models.DateTimeField(auto_now_add=True, help_text="When a worker last took a unit.")
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def finished(self) -> bool:
        return self.state == self.State.FINISHED


class Unit(models.Model):
    class State(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    job = models.ForeignKey(Job, models.CASCADE, related_name="units")
    stage = models.PositiveSmallIntegerField()
    label = models.CharField(max_length=255)
    payload = models.JSONField(default=dict)
    weight = models.FloatField(default=1, help_text="The expected cost, against the stage's other units.")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    fraction = models.FloatField(default=0)
    activity = models.TextField(blank=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["job", "state", "-weight"])]


class Worker(models.Model):
    name = models.CharField(max_length=255, unique=True)
    slots = models.PositiveSmallIntegerField()
    seen_at = models.DateTimeField()
