"""Taking back a sense that was named together with its first labels, when those are undone."""

from django.db.models import Exists, OuterRef

from accounts.models import User
from adjudication.models import Decision, Item, Judgement
from corpora.gold import revisions
from corpora.gold.history import amend
from corpora.models import Revision, Sense


def take_back_new_sense(user: User, undone: Revision) -> None:
    """The sense leaves the list, unless anything else has come to rest on it. The caller holds the corpus's lock."""
    sense = Sense.objects.filter(pk__in=Decision.objects.filter(revision=undone).values("new_sense")).first()
    if sense is None or _is_relied_on(sense, undone):
        return
    reason = f"{sense.lexelt.name}: took back {sense.name}."
    revision = revisions.add_revision(undone.corpus_id, {}, Revision.Source.SENSES, user, reason)
    # This is where a new sense starts, so runs in between keep it, and its name is free again.
    amend(revision, [(sense, {"origin": Sense.Origin.OUTSIDE, "definition": "", "rank": None})])
    Item.objects.filter(suggestion=sense).update(suggestion=None, confidence=None)


def _is_relied_on(sense: Sense, named_with: Revision) -> bool:
    """Whether it has been edited, built on, chosen by a judge, or given in a label that stands or could come back."""
    own_decision = Decision.objects.filter(revision=OuterRef("revision"), instance=OuterRef("instance"))
    labels = sense.labels.filter(~Exists(own_decision.exclude(undone_by=None)))
    answers = Judgement.objects.filter(item__lexelt=sense.lexelt_id).values_list("answer", flat=True)
    return (
        labels.exclude(revision__source=Revision.Source.UNDO).exists()
        or sense.amendments.filter(revision__number__gt=named_with.number).exists()
        or sense.lexelt.senses.filter(parent=sense.name).exists()
        or any(sense.pk in answer for answer in answers)
    )
