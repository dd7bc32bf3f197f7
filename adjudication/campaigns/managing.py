"""Planning, starting, changing and ending a campaign."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import User
from adjudication.access import everyone_in, possible_judges
from adjudication.campaigns import locks
from adjudication.campaigns.choices import examples_for
from adjudication.campaigns.selection import Selection, takes_representatives
from adjudication.campaigns.settling import most_judges, needed_at_first, settle, waiting_for_team
from adjudication.models import BY_MODEL, Campaign, Flag, Item, Judgement, Origin
from corpora.access import Role
from corpora.bulk import update_statistics
from corpora.formats.parts.errors import quote
from corpora.gold import revisions
from corpora.models import Corpus, Sense
from corpora.purging import Purge
from corpora.split_policy import MODEL_ADVICE
from ensemble.evaluation.stopping import CLEAR_LEAD
from ensemble.maps.drawing import request_maps
from ensemble.maps.few_labels import words_to_represent
from ensemble.runs.launching import finished_runs, usual_run
from jobs.models import Job

State = Campaign.State

CHANGEABLE = ("name", "guidelines", "team", "suggestions", "retrain_every")
"""The other settings fix what the judgements mean."""
MOVES = {"pause": State.PAUSED, "resume": State.OPEN, "close": State.CLOSED}
_MANY_ITEMS = 500


@dataclass(frozen=True)
class Preview:
    available: int
    """The instances that match, before the budget."""
    instances: int
    words: int
    undefined: list[str]
    """The words none of whose senses has a definition to show."""
    in_random_order: int
    words_with_few_labels: int
    """Their uses that represent clusters come first. Until such a word's map is drawn, it counts as in random order."""
    for_everyone: int
    checks: int
    people: int
    judgements: int
    """With early stopping, the fewest: as if everyone agreed."""
    most_judgements: int


def draft(corpus: Corpus, instances: Sequence[int] = (), run: int | None = None, **settings: Any) -> Campaign:
    """An unsaved campaign. With no run named, it follows the usual one, if there is one."""
    campaign = Campaign(corpus=corpus, **settings)
    campaign.run = finished_runs(corpus).filter(pk=run).first() if run else usual_run(corpus)
    if run and not campaign.run:
        raise ValidationError(f"{corpus.name} has no finished run {run}.")
    if instances:
        if "order" in settings:
            raise ValidationError("Listed instances are asked in the list's order, so leave the order out.")
        campaign.order = Origin.LISTED
    elif "order" not in settings and not MODEL_ADVICE.allows(campaign.split):
        campaign.order = Origin.RANDOM
    if unknown := set(campaign.words).difference(corpus.lexelts.values_list("name", flat=True)):
        raise ValidationError(f"{corpus.name} has no word {quote(min(unknown))}.")
    if campaign.order == Origin.SUSPECT and not campaign.run:
        raise ValidationError("Suspect gold is found by a run. Train one first, or choose another order.")
    if campaign.stop_early and campaign.judges < CLEAR_LEAD:
        raise ValidationError(f"To stop early where people agree, each instance needs at least {CLEAR_LEAD} judges.")
    if campaign.stop_early and "rule" not in settings:
        campaign.rule = Campaign.Rule.LEAD
    _check_blindness(campaign)
    return campaign


def _check_blindness(campaign: Campaign) -> None:
    by_model = campaign.order in BY_MODEL or campaign.suggestions
    if not MODEL_ADVICE.allows(campaign.split) and (by_model or campaign.retrain_every):
        raise ValidationError(
            "The test split is judged blind and in random order, with no retraining, so that no model sways its key."
        )


def _team(campaign: Campaign, names: Sequence[str]) -> list[User]:
    team = list(possible_judges(campaign.corpus).filter(username__in=names))
    if unknown := set(names) - {user.username for user in team}:
        raise ValidationError(f"{quote(min(unknown))} is not someone who may judge in {campaign.corpus.name}.")
    if 0 < len(team) < campaign.judges:
        raise ValidationError(f"A team of {len(team)} cannot give each instance {campaign.judges} judgements.")
    return team


def preview(corpus: Corpus, team: Sequence[str] = (), instances: Sequence[int] = (), **settings: Any) -> Preview:
    """What a campaign with these settings would ask, and how much work it would be. Nothing is stored."""
    campaign = draft(corpus, instances, **settings)
    people = len(_team(campaign, team)) or corpus.memberships.filter(role=Role.ANNOTATOR).count()
    selection = Selection(campaign)
    rows = selection.listed(instances) if instances else selection.ranking()
    items = selection.first_items(rows[: campaign.budget])
    asked = [item for item in items if item.origin != Origin.CHECK]
    words = {item.lexelt_id for item in asked}
    defined = Sense.objects.filter(lexelt__corpus=corpus).exclude(definition="").values("lexelt")
    shared = sum(item.everyone for item in items)
    for_everyone = shared * max(people, campaign.judges, 2)
    return Preview(
        available=len(rows),
        instances=len(asked),
        words=len(words),
        undefined=[word.name for word in corpus.lexelts.exclude(pk__in=defined) if word.pk in words],
        in_random_order=sum(item.origin == Origin.RANDOM for item in asked),
        words_with_few_labels=len(words & _words_to_map(campaign)),
        for_everyone=sum(item.everyone for item in asked),
        checks=len(items) - len(asked),
        people=people,
        judgements=for_everyone + (len(items) - shared) * needed_at_first(campaign),
        most_judgements=for_everyone + (len(items) - shared) * most_judges(campaign),
    )


def start(
    corpus: Corpus, author: User | None, team: Sequence[str] = (), instances: Sequence[int] = (), **settings: Any
) -> Campaign:
    """Choose a campaign's instances, or take the listed ones, and open it."""
    with transaction.atomic():
        campaign = draft(revisions.lock(corpus.pk), instances, author=author, **settings)
        people, selection = _team(campaign, team), Selection(campaign)
        ranked = selection.listed(instances) if instances else selection.ranking()
        rows = ranked[: campaign.budget]
        if not len(rows):
            raise ValidationError(_why_none_fits(selection))
        campaign.save()
        campaign.team.set(people)
        add_items(campaign, selection.first_items(rows))
        request_maps_for(campaign)
    return campaign


def request_maps_for(campaign: Campaign) -> list[Job]:
    """Have the maps drawn that its order needs. Their job reorders the corpus's campaigns as it ends."""
    words = _words_to_map(campaign)
    return request_maps(campaign.corpus, words) if words else []


def _words_to_map(campaign: Campaign) -> set[int]:
    if not takes_representatives(campaign):
        return set()
    words = words_to_represent(campaign.corpus)
    if campaign.words:
        words &= set(campaign.corpus.lexelts.filter(name__in=campaign.words).values_list("id", flat=True))
    if campaign.pos:
        words &= set(campaign.corpus.lexelts.filter(pos=campaign.pos).values_list("id", flat=True))
    return words


def _why_none_fits(selection: Selection) -> str:
    why = "No instance fits: each is settled, in another campaign or outside these choices."
    if words := len(selection.words_known_only_from_key):
        why += f" Words that only the test key gives senses, which annotators may not see: {words:,}. Add a sense list."
    return why


def add_items(campaign: Campaign, items: list[Item]) -> None:
    """Store a campaign's new items, and choose its examples again so that none gives an answer away."""
    Item.objects.bulk_create(items, 1000)
    if len(items) >= _MANY_ITEMS:
        # Or each request sorts all of them, until autovacuum comes round: in a large table, that may be never.
        transaction.on_commit(lambda: update_statistics(Item), robust=True)
    campaign.examples = examples_for(campaign)
    campaign.save(update_fields=["examples"])


def lock(campaign: Campaign) -> None:
    """Take the corpus, keep the campaign's annotators out until the transaction ends, and read its state again."""
    campaign.corpus = revisions.lock(campaign.corpus_id)
    locks.stop_annotators(Campaign.objects.filter(pk=campaign.pk))
    locks.read_state(campaign)


def require_not_closed(campaign: Campaign) -> None:
    if campaign.state == State.CLOSED:
        raise ValidationError(f"The campaign “{campaign.name}” is closed.", "conflict")


@transaction.atomic
def change(campaign: Campaign, team: Sequence[str] | None = None, **settings: Any) -> None:
    """Change a campaign's settings or team. Items that waited only for someone who has left are settled."""
    lock(campaign)
    for name, value in settings.items():
        setattr(campaign, name, value)
    _check_blindness(campaign)
    campaign.save(update_fields=settings)
    if team is not None:
        awaited = everyone_in(campaign)
        campaign.team.set(_team(campaign, team))
        if awaited - everyone_in(campaign):
            settle(campaign, list(waiting_for_team(campaign)))


@transaction.atomic
def move(campaign: Campaign, action: str) -> None:
    """Pause, resume or close a campaign.

    Closing is final. What has fewer judgements than were asked for then goes to the adjudicator.
    """
    lock(campaign)
    if campaign.state != MOVES[action]:
        require_not_closed(campaign)
        campaign.state = MOVES[action]
        campaign.save(update_fields=["state"])
        if campaign.state == State.CLOSED:
            begun = campaign.items.filter(state=Item.State.OPEN, judgements__isnull=False)
            settle(campaign, list(begun.distinct()))


def was_worked_in(campaign: Campaign) -> bool:
    """Whether deleting it would lose what people did here. Imported judgements can be imported again."""
    made_here = Judgement.objects.filter(item__campaign=campaign, user__isnull=False)
    joined = Campaign.objects.filter(pk=campaign.pk, open_link__participants__isnull=False)  # they may be owed pay
    return made_here.exists() or joined.exists() or Flag.objects.filter(item__campaign=campaign).exists()


@transaction.atomic
def delete(campaign: Campaign) -> None:
    lock(campaign)
    if was_worked_in(campaign):
        raise ValidationError("People have worked in this campaign, so it can be closed but not deleted.", "conflict")
    Purge(waits=True).delete(Campaign.objects.filter(pk=campaign.pk))
