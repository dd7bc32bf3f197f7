from django.db import models


class Note(models.Model):
    """What the server keeps for a while about a form that was sent. See `frontend.submissions.notes`."""

    digest = models.CharField(max_length=64, primary_key=True)
    sealed = models.BinaryField(default=b"", help_text="Empty while its request is under way.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
