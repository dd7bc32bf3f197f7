"""Lets an import store its rows before it commits, in a corpus that nobody sees until then."""

from contextlib import AbstractContextManager, nullcontext
from uuid import UUID

from django.db import IntegrityError, connection, transaction
from django.db.models import Exists, OuterRef

from accounts.models import User
from corpora.deletion import start_deletion
from corpora.formats.parts.errors import InputError
from corpora.gold.revisions import lock
from corpora.models import Corpus, Membership, hidden_name
from jobs.models import Unit


def stage_corpus(lease: UUID | None = None, description: str = "") -> Corpus:
    """A new, hidden corpus. Unless it is revealed while a unit holds the `lease`, it is deleted."""
    return Corpus.everything.create(state=Corpus.State.STAGED, name=hidden_name(), lease=lease, description=description)


def writing_to(corpus: Corpus) -> AbstractContextManager[object]:
    """A transaction, but for a staged corpus on SQLite: everyone would wait for it, and no one can see it half done."""
    if corpus.state == Corpus.State.STAGED and connection.vendor == "sqlite":
        return nullcontext()
    return transaction.atomic()


def reveal(corpus: Corpus, name: str, owner: User | None) -> None:
    """Give a staged corpus its name and its manager. Call it in a transaction."""
    lock(corpus.pk)  # which refuses one that has been discarded
    corpus.state, corpus.name, corpus.lease = Corpus.State.LIVE, name, None
    try:
        corpus.save(update_fields=["state", "name", "lease"])
    except IntegrityError as error:
        raise InputError(f"There is already a corpus called “{name}”. Choose another name.") from error
    if owner:
        corpus.memberships.create(user=owner, role=Membership.Role.MANAGER)


def discard_abandoned() -> None:
    """Delete the staged corpora of units that failed, were cancelled or lost their worker."""
    in_hand = Unit.objects.filter(state=Unit.State.RUNNING, lease=OuterRef("lease"), job__kind="import")
    staged = Corpus.everything.filter(state=Corpus.State.STAGED)
    for corpus in staged.filter(~Exists(in_hand)):
        with transaction.atomic():
            if staged.filter(pk=corpus.pk).update(state=Corpus.State.DELETED):
                start_deletion(corpus)
