"""Giving labels back, when a merge or a retirement is undone or an excluded instance returns."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from adjudication.campaigns.sending_back import waiting_for_second_look
from adjudication.models import Item, Judgement, Origin
from corpora.gold.history import after_merges, merged_senses
from corpora.gold.restoring import History, Restorer, histories_of, until, until_lost
from corpora.models import Corpus, Instance, Label, Sense

_UNSETTLED = (Item.State.OPEN, Item.State.CONFLICT)


@dataclass
class GivenBack:
    """The labels that a change brings back, and those that it cannot, all by instance key."""

    labels: dict[int, list[int]] = field(default_factory=dict)
    sources: dict[int, str] = field(default_factory=dict)
    barred: set[int] = field(default_factory=set)
    """Those whose label has a sense that stands retired, and so can't come back."""
    relabelled: set[int] = field(default_factory=set)
    """Those that have been labelled anew meanwhile, and keep that label."""
    lost_in: dict[int, int] = field(default_factory=dict)
    """The revision that took away each of the labels that are missing, and not only renamed."""

    def give(self, key: int, senses: list[int], history: History, earlier: History) -> None:
        self.labels[key], self.sources[key] = senses, earlier[-1].source
        if since := history[len(earlier) :]:
            self.lost_in[key] = since[0].number

    def needless_looks(self) -> list[int]:
        """The items of second looks that were begun only because those labels were lost."""
        waiting = waiting_for_second_look(self.lost_in.keys()).values_list("id", "instance", "seen")
        return [item for item, instance, seen in waiting if seen >= self.lost_in[instance]]


def with_sense(corpus: Corpus, sense: Sense) -> GivenBack:
    """The labels that return if a retired or merged sense does. An excluded instance gets its own when it returns."""
    senses = Sense.objects.filter(lexelt=sense.lexelt_id)
    merged = merged_senses(senses, undone=sense.pk)
    retired = set(senses.filter(retired=True).exclude(pk=sense.pk).values_list("id", flat=True))
    names = [sense.pk, *(key for key, into in merged.items() if into == sense.pk)]
    ever = Label.objects.filter(sense__in=names, instance__excluded=False).values_list("instance", flat=True)
    retired_in = retirement_of(sense)
    restorer, back = Restorer(corpus.pk, [sense.lexelt_id], merged), GivenBack()
    for key, history in histories_of(ever).items():
        earlier = until_lost(history)
        label = restorer.senses(earlier)
        if sense.pk not in label:
            if sense.pk in restorer.senses(until(history, retired_in - 1)):
                back.relabelled.add(key)
        elif retired.intersection(label):
            back.barred.add(key)
        elif set(label) != set(history[-1].senses):
            back.give(key, label, history, earlier)
    return back


def retirement_of(sense: Sense) -> int:
    """The number of the revision that retired it, or 1 if it was imported so."""
    numbers = sense.amendments.filter(before__has_key="retired").values_list("revision__number", flat=True)
    return max(numbers, default=1)


def on_return(corpus: Corpus, instances: Collection[Instance]) -> GivenBack:
    """The labels that excluded instances come back with."""
    lexelts = {instance.lexelt_id for instance in instances}
    senses = Sense.objects.filter(lexelt__in=lexelts)
    retired = set(senses.filter(retired=True).values_list("id", flat=True))
    restorer, back = Restorer(corpus.pk, lexelts, merged_senses(senses)), GivenBack()
    for key, history in histories_of(instance.pk for instance in instances).items():
        earlier = until_lost(history)
        label = restorer.senses(earlier)
        if retired.intersection(label):
            back.labels[key] = []
            back.barred.add(key)
        else:
            back.give(key, label, history, earlier)
    return back


def judged_with(senses: Collection[Sense], states: Collection[str] = _UNSETTLED) -> set[int]:
    """The instances that someone gave one of the senses, or one merged into it, in an item of one of those states."""
    keys = {sense.pk for sense in senses}
    lexelts = {sense.lexelt_id for sense in senses}
    merged = merged_senses(Sense.objects.filter(lexelt__in=lexelts))
    current = Judgement.objects.filter(
        item__lexelt__in=lexelts,
        item__state__in=states,
        item__instance__excluded=False,
        status=Judgement.Status.CURRENT,
    )
    answers = current.exclude(item__origin=Origin.CHECK).values_list("item__instance", "answer")
    return {instance for instance, answer in answers if keys.intersection([*answer, *after_merges(answer, merged)])}


def resting_on_judgements(items: QuerySet[Item]) -> QuerySet[Item]:
    """The items whose outcome a change to their senses or instance can alter."""
    judged = Q(state=Item.State.CONFLICT) | Q(wrote__isnull=False)
    return items.filter(judged, instance__excluded=False)
