from django.db import models

from corpora.models import Instance, Revision
from ensemble.models import Run


class Decision(models.Model):
    """A person's ruling on one instance. The senses, author and reason are those of its revision."""

    revision = models.OneToOneField(Revision, models.CASCADE, related_name="+")
    instance = models.ForeignKey(Instance, models.CASCADE, related_name="decisions")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+", help_text="Whose queue it came from.")
    undone_by = models.OneToOneField(Revision, models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["-id"]

    @property
    def senses(self) -> list[str]:
        return [label.sense.name for label in self.revision.labels.all() if label.sense]
