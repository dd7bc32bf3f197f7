"""The one way of having instances judged again, and of calling that off."""

from collections.abc import Collection, Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import User
from adjudication.answers import check_comment
from adjudication.campaigns.locks import stop_corpus
from adjudication.campaigns.managing import add_items
from adjudication.campaigns.settling import needed_at_first, settle_anew, state_after
from adjudication.models import Campaign, Decision, Flag, Item, Origin
from corpora.access import Role, require
from corpora.formats.parts.errors import counted
from corpora.gold import revisions
from corpora.models import Corpus, Instance, Revision
from corpora.split_policy import MODEL_ADVICE

_INHERITED = ("judges", "stop_early", "rule", "review_changes", "retrain_every")


@transaction.atomic
def send_back(
    user: User, corpus: Corpus, instances: Collection[int], reason: str = "", clear_gold: bool = False, remark: str = ""
) -> list[Campaign]:
    """Put the instances before the annotators afresh, blind, and with no fewer judges than any of them had.

    Earlier judgements stay on record, and other campaigns stop asking about them. They join an open campaign of
    instances that were sent back, or start one; the test split's have one apart. `clear_gold` is for labels that no
    longer mean anything, as when their sense is split. Excluded instances are passed over.

    The `reason` goes into the campaign's name, which annotators see. A `remark` is kept as a flag, which they don't.
    """
    corpus = stop_corpus(corpus.pk)
    require(user, corpus, Role.ADJUDICATOR)
    check_comment(reason)
    check_comment(remark)
    found = list(Instance.objects.filter(lexelt__corpus=corpus, pk__in=instances).only("lexelt", "split", "excluded"))
    if not found or len(found) != len(set(instances)):
        raise ValidationError(f"Choose one or more instances, all of {corpus.name}.")
    found = [instance for instance in found if not instance.excluded]
    if not found:
        raise ValidationError("An excluded instance cannot be judged. Bring it back first.")
    if clear_gold and (labelled := revisions.gold_of(found, corpus.revision)):
        cleared: dict[int, list[int]] = {instance: [] for instance in labelled}
        why = f"Sent back for judgement. {reason}".strip()
        corpus.revision = revisions.add_revision(corpus.pk, cleared, Revision.Source.UNDO, user, why).number
    test = [instance for instance in found if not MODEL_ADVICE.allows(instance.split)]
    others = [instance for instance in found if MODEL_ADVICE.allows(instance.split)]
    looks = [_requeue(user, corpus, split, own, reason) for split, own in (("", others), ("test", test)) if own]
    if remark:
        items = Item.objects.filter(campaign__in=looks, instance__in=found)
        Flag.objects.bulk_create(Flag(item=item, user=user, comment=remark) for item in items)
    return looks


@transaction.atomic
def undo_send_back(user: User, campaign: Campaign, instance: int) -> None:
    """Return an instance to the campaign that it was sent back from, unless someone has already judged it afresh."""
    require(user, stop_corpus(campaign.corpus_id), Role.ADJUDICATOR)
    item = campaign.items.filter(instance=instance, sent_to__isnull=False).first()
    if item is None:
        return  # a repeated request finds it back
    look = waiting_for_second_look([instance]).filter(campaign=item.sent_to, judgements=None).first()
    if look is None:
        raise ValidationError("Its second look has begun, so it stays there.", "conflict")
    call_off([look.pk])


def waiting_for_second_look(instances: Collection[int]) -> QuerySet[Item]:
    unsettled = [Item.State.OPEN, Item.State.CONFLICT]
    return Item.objects.filter(instance__in=instances, origin=Origin.SENT_BACK, state__in=unsettled)


def call_off(second_looks: Collection[int]) -> None:
    """Withdraw these items, and return their instances to the campaigns that had them.

    What anyone has said in the second look stays on record. One that is left with no instance is removed. The caller
    has stopped the corpus's annotators.
    """
    looks = Item.objects.filter(pk__in=second_looks)
    campaigns = set(looks.values_list("campaign", flat=True))
    took_it_over = looks.filter(instance=OuterRef("instance"), campaign=OuterRef("sent_to"))
    earlier = list(
        Item.objects.filter(Exists(took_it_over), sent_to__in=campaigns).select_related("campaign", "revision")
    )
    looks.filter(leases=None, judgements=None).delete()
    looks.update(state=Item.State.SENT_BACK, judgements_needed=0)
    standing = Decision.objects.filter(instance__in=[item.instance_id for item in earlier], undone_by=None)
    decided = set(standing.values_list("instance", "revision"))
    for item in earlier:
        item.sent_to = None
        if item.revision and (item.instance_id, item.revision_id) in decided:
            item.state = state_after(item.revision)
        elif item.campaign.order == Origin.IMPORTED and item.answer is not None and not item.revision:
            item.state = Item.State.LABELLED
        else:
            item.state = Item.State.OPEN
    Item.objects.bulk_update(earlier, ["state", "sent_to"], 500)
    settle_anew(earlier)
    Campaign.objects.filter(pk__in=campaigns, items=None).delete()


def terms_of(campaigns: Iterable[Campaign]) -> str:
    """A sentence on each second look's judges and guidelines, as whoever sent the instances did not choose them."""
    return " ".join(
        f"“{each.name}” has {counted(each.judges, 'judge')} for each instance, "
        f"and {'earlier' if each.guidelines else 'no'} guidelines."
        for each in campaigns
    )


def _requeue(user: User, corpus: Corpus, split: str, instances: list[Instance], reason: str) -> Campaign:
    earlier = Item.objects.filter(instance__in=instances).exclude(origin=Origin.CHECK)
    every = corpus.campaigns.order_by("-judges", "-id")
    theirs = every.filter(pk__in=earlier.values("campaign"))
    like = theirs.exclude(order=Origin.IMPORTED).first() or every.exclude(order=Origin.IMPORTED).first() or Campaign()
    guided = theirs.exclude(guidelines="").order_by("id").last() or every.exclude(guidelines="").order_by("id").last()
    terms = {name: getattr(like, name) for name in _INHERITED}
    if split:
        terms["retrain_every"] = None
    terms["guidelines"] = guided.guidelines if guided else ""
    title = "Second look at the test split" if split else "Second look"
    if reason:
        title += f": {reason}"
    title = " ".join(title[:100].split())
    identity = {"name": title, "order": Origin.SENT_BACK, "split": split, "state": Campaign.State.OPEN}
    campaign = corpus.campaigns.filter(**identity).exclude(pk__in=earlier.values("campaign")).first()
    if campaign is None:
        campaign = corpus.campaigns.create(author=user, **identity, **terms)
        campaign.team.set(like.team.all() if like.pk else [])
    earlier.exclude(state=Item.State.SENT_BACK).update(
        state=Item.State.SENT_BACK, judgements_needed=0, sent_to=campaign
    )
    items = [
        Item(
            campaign=campaign,
            instance=instance,
            lexelt_id=instance.lexelt_id,
            origin=Origin.SENT_BACK,
            position=position,
            judgements_needed=needed_at_first(campaign),
            seen=corpus.revision,
        )
        for position, instance in enumerate(instances, campaign.items.count())
    ]
    add_items(campaign, items)
    return campaign
