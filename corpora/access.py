"""Who may see and change a corpus. Every page and route asks here."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404

from corpora.models import Corpus, Instance, Membership, Sense, Upload, UploadedFile

Role = Membership.Role
_RANKS: list[str] = [Role.VIEWER, Role.ADJUDICATOR, Role.MANAGER]
"""Each can do all that those before it can. An annotator stands apart, and sees only their own work."""
JUDGING_ROLES = [Role.ANNOTATOR, Role.ADJUDICATOR, Role.MANAGER]


def visible_corpora(user: Any) -> QuerySet[Corpus]:
    """The corpora whose text, gold and predictions the user may see."""
    if user.is_superuser:
        return Corpus.objects.all()
    return Corpus.objects.filter(memberships__user=user.pk, memberships__role__in=_RANKS)


def role_in(user: Any, corpus: Corpus) -> str:
    if user.is_superuser:
        return Role.MANAGER
    return corpus.memberships.filter(user=user.pk).values_list("role", flat=True).first() or ""


def includes(role: str, needed: str) -> bool:
    return role in (JUDGING_ROLES if needed == Role.ANNOTATOR else _RANKS[_RANKS.index(needed) :])


def require(user: Any, corpus: Corpus, needed: str) -> None:
    if not includes(role_in(user, corpus), needed):
        raise PermissionDenied(f"This needs the role of {needed} in {corpus.name}. Ask one of its managers.")


def corpus_for(user: Any, corpus_id: int, needed: str = Role.VIEWER) -> Corpus:
    """To someone outside it, a corpus does not exist."""
    corpus = get_object_or_404(visible_corpora(user), pk=corpus_id)
    require(user, corpus, needed)
    return corpus


def instance_for(user: Any, instance_id: int | str, needed: str = Role.VIEWER) -> Instance:
    instances = Instance.objects.filter(lexelt__corpus__in=visible_corpora(user)).select_related("lexelt__corpus")
    instance = get_object_or_404(instances, pk=instance_id)
    if needed != Role.VIEWER:
        require(user, instance.lexelt.corpus, needed)
    return instance


def visible_senses(user: Any) -> QuerySet[Sense]:
    senses = Sense.objects.filter(lexelt__corpus__in=visible_corpora(user)).exclude(origin=Sense.Origin.OUTSIDE)
    return senses.select_related("lexelt__corpus")


def visible_uploads(user: Any) -> QuerySet[Upload]:
    """Not those whose files are still being stored, or never were as the server died."""
    received = Exists(UploadedFile.objects.filter(upload=OuterRef("pk")))
    uploads = Upload.objects.filter(received).exclude(corpus__state=Corpus.State.DELETED)
    uploads = uploads.select_related("job", "corpus", "adds_to")
    if user.is_superuser:
        return uploads
    managed = Corpus.objects.filter(memberships__user=user.pk, memberships__role=Role.MANAGER)
    return uploads.filter(Q(adds_to=None) | Q(adds_to__in=managed), owner=user.pk)
