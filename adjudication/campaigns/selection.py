"""Which instances a campaign asks about, and in what order."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef

from adjudication.campaigns.settling import ALWAYS_ONE_MORE, needed_at_first
from adjudication.campaigns.suspects import suspicion_of
from adjudication.models import Campaign, Item, Lease, Origin
from corpora.documents import reading_places
from corpora.gold.revisions import reached_by
from corpora.models import SHARED_SENSES, Revision, Sense
from corpora.split_policy import MODEL_ADVICE, SHOWING_GOLD, only_in_test_key
from corpora.text.arrays import Floats
from corpora.vocabulary import vocabulary_of
from ensemble.evaluation.ranking import LEAST_CONSENSUS, doubt, mixed_order
from ensemble.maps.few_labels import representatives_first, turns_of, with_enough_gold
from ensemble.predictions import arrays, cache, fields
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.blocks import Keys
from ensemble.predictions.results import Results


def doubt_of(results: Results, measure: str = LEAST_CONSENSUS) -> Floats:
    """For each row, how much the run doubts its answer."""
    final = results.column(results.consensus)
    return doubt(results.choices(results.group().values()), final.confidence, final.margin, measure)


def worth_following(results: Results) -> Mask:
    """The rows that a run's doubts may order: it answers them, and learned from enough of their word's gold."""
    if results.run.kind != "training":
        return results.learned
    return results.learned & with_enough_gold(results.corpus, results.run.revision)


def takes_representatives(campaign: Campaign) -> bool:
    """Whether it asks first about uses that represent a word's clusters, while the word has few labels."""
    return campaign.order == Origin.LEAST_CONSENSUS and MODEL_ADVICE.allows(campaign.split)


def unavailable_to(campaign: Campaign, released: Collection[int] = ()) -> set[int]:
    """The instances that are settled, were shown as examples, or wait in another campaign that hasn't released them."""
    return {*_settled(campaign), *_shown_as_examples(campaign), *_asked_elsewhere(campaign).difference(released)}


def _shown_as_examples(campaign: Campaign) -> list[int]:
    """Annotators have read their gold, so they cannot be judged blind."""
    begun = campaign.corpus.campaigns.filter(Exists(Lease.objects.filter(campaign=OuterRef("pk"))))
    return [key for shown in (campaign.examples, *begun.values_list("examples", flat=True)) for _, key in shown]


def _settled(campaign: Campaign) -> list[int]:
    """Those that people have labelled, here or for a release. An estimate or a lone judge's can be suspect."""
    sources = [Revision.Source.AGREED, Revision.Source.ADJUDICATED]
    if campaign.order != Origin.SUSPECT:
        sources += [Revision.Source.JUDGED, Revision.Source.ESTIMATED, Revision.Source.BULK]
    return reached_by(campaign.corpus, sources)


def _asked_elsewhere(campaign: Campaign) -> set[int]:
    others = campaign.corpus.campaigns.exclude(state=Campaign.State.CLOSED).exclude(pk=campaign.pk or 0)
    waiting = Item.objects.filter(campaign__in=others, state__in=[Item.State.OPEN, Item.State.CONFLICT])
    return set(waiting.values_list("instance", flat=True))


class Selection:
    """A campaign's view of its corpus as it is now. The campaign need not be saved."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign, self.corpus = campaign, campaign.corpus
        self.rows = arrays.rows_of(self.corpus)
        self.gold = arrays.gold_at(self.corpus, self.corpus.revision)
        self.results = Results(campaign.run, "latest") if campaign.run else None
        self._labelled: Mask = self.gold.set_of != NONE
        self._chance = np.random.default_rng(campaign.seed).random(len(self.rows.instances))
        self._ranked = self._rankable()

    def ranking(self, released: Collection[int] = (), claimed: Collection[int] = ()) -> Keys:
        """The rows that it could ask about, the most deserving first, whatever its budget.

        Other campaigns are about to give up the `released` instances, and to take the `claimed` ones.
        """
        taken = unavailable_to(self.campaign, released).union(claimed)
        rows = np.flatnonzero(self._candidates() & ~self._among(taken))
        worth: Floats = self._chance
        if self.results and self._ranked[rows].any():
            measure = suspicion_of if self.campaign.order == Origin.SUSPECT else doubt_of
            worth = measure(self.results)
        order = rows[mixed_order(worth[rows], self._ranked[rows], self._chance[rows])]
        return representatives_first(order, self._turns)

    def listed(self, instances: Sequence[int]) -> Keys:
        """The rows of those of these instances that it could ask about, in the order given."""
        keys = np.array(list(dict.fromkeys(instances)))
        if len(unknown := keys[~np.isin(keys, self.rows.instances)]):
            raise ValidationError(f"{self.corpus.name} has no instance {unknown[0]}.")
        rows = self.rows.of(keys)
        if tested := int((~MODEL_ADVICE.mask(self.rows.splits[rows])).sum()):
            raise ValidationError(
                f"Listed instances in the test split: {tested:,}. Leave them out: it is judged in random order, "
                "so that no model sways its key."
            )
        return rows[(self._candidates() & ~self._among(unavailable_to(self.campaign)))[rows]]

    def first_items(self, rows: Keys) -> list[Item]:
        """The items for a new campaign: these rows, a random share of them for everyone, and the check items."""
        random, items = np.random.default_rng([self.campaign.seed, 1]), self.items(rows)
        for place in random.permutation(len(items))[: round(self.campaign.overlap * len(items))].tolist():
            items[place].everyone, items[place].judgements_needed = True, ALWAYS_ONE_MORE
        places = defaultdict(list)
        for item in items:
            places[item.lexelt_id].append(item.position)
        known = random.permutation(np.flatnonzero(self._known(rows)))[: self.campaign.checks]
        for row, check in zip(known.tolist(), self.items(known), strict=True):
            check.origin, check.everyone, check.judgements_needed = Origin.CHECK, True, ALWAYS_ONE_MORE
            check.answer = list(self.gold.senses(row))
            if not self.campaign.reading_order:
                check.position = int(random.choice(places[check.lexelt_id]))
            items.append(check)
        # Keys are given in this order, and must not tell the check items from the others.
        return [items[place] for place in random.permutation(len(items)).tolist()]

    def spare_checks(self) -> Keys:
        """The rows that would make fair checks for the saved campaign, and that it does not have."""
        asked = np.array(self.campaign.items.values_list("instance", flat=True), np.int64)
        return np.flatnonzero(self._known(self.rows.of(asked)) & ~self.rows.excluded)

    def items(self, rows: Keys) -> list[Item]:
        """An unsaved item for each row, in that order, with the run's suggestion where it may have one."""
        results, items = self.results, []
        for position, row in zip(self._positions(rows), rows.tolist(), strict=True):
            item = Item(
                campaign=self.campaign,
                instance_id=int(self.rows.instances[row]),
                lexelt_id=int(self.rows.lexelts[row]),
                origin=self._origin(row),
                position=position,
                judgements_needed=needed_at_first(self.campaign),
                seen=self.corpus.revision,
            )
            if results and results.learned[row] and MODEL_ADVICE.allows(self.campaign.split):
                final = results.column(results.consensus)
                item.suggestion_id, item.confidence = int(final.best[row]), float(final.confidence[row])
            items.append(item)
        return items

    def _positions(self, rows: Keys) -> Sequence[int]:
        """In reading order, each is a place in the whole corpus, so that items which join later fall into line."""
        if not self.campaign.reading_order:
            return range(len(rows))
        # Finding them reads every instance, and a plan is previewed at each change.
        places = cache.get_or_compute(("reading places", arrays.identity(self.corpus)), self._reading_places)
        return [int(place) for place in places[rows]]

    def _reading_places(self) -> Keys:
        """By row."""
        places = reading_places(self.corpus)
        return np.array([places[key] for key in self.rows.instances.tolist()], np.int64)

    def _candidates(self) -> Mask:
        campaign, splits = self.campaign, self.rows.splits
        joined = (splits == "unlabelled") & self._labelled
        wanted: Mask = {
            "": MODEL_ADVICE.mask(splits),
            "train": (splits == "train") | joined,
            "unlabelled": (splits == "unlabelled") & ~joined,
            "test": splits == "test",
        }[campaign.split]
        wanted = wanted & ~self.rows.excluded
        if campaign.field:
            wanted = wanted & fields.matching(self.corpus, campaign.field)
        if campaign.words:
            named = self.corpus.lexelts.filter(name__in=campaign.words).values_list("id", flat=True)
            wanted = wanted & np.isin(self.rows.lexelts, list(named))
        if campaign.pos:
            of_pos = vocabulary_of(self.corpus).keys_by_pos.get(campaign.pos, [])
            wanted = wanted & np.isin(self.rows.lexelts, of_pos)
        if campaign.order == Origin.SUSPECT:
            wanted = wanted & self._labelled & self._ranked
        return wanted & ~np.isin(self.rows.lexelts, list(self.words_known_only_from_key))

    @cached_property
    def words_known_only_from_key(self) -> set[int]:
        """In a campaign on the test split, those that would have no sense left to offer."""
        if SHOWING_GOLD.allows(self.campaign.split):
            return set()
        senses = Sense.objects.filter(lexelt__corpus=self.corpus, retired=False).exclude(origin=Sense.Origin.OUTSIDE)
        hidden = only_in_test_key(senses)
        shown = senses.exclude(pk__in=hidden).exclude(name__in=SHARED_SENSES)
        return set(hidden.exclude(lexelt__in=shown.values("lexelt")).values_list("lexelt", flat=True))

    def _among(self, instances: Collection[int]) -> Mask:
        return np.isin(self.rows.instances, list(instances))

    def _rankable(self) -> Mask:
        if self.campaign.order == Origin.LISTED:
            return np.ones(len(self._chance), bool)
        if not self.results or self.campaign.order == Origin.RANDOM:
            return np.zeros(len(self._chance), bool)
        return self.results.learned if self.campaign.order == Origin.SUSPECT else worth_following(self.results)

    @cached_property
    def _turns(self) -> Floats:
        """As `turns_of`, for the words that the run cannot rank yet."""
        if not takes_representatives(self.campaign):
            return np.full(len(self._chance), np.nan)
        return np.where(self._ranked, np.nan, turns_of(self.corpus))

    def _origin(self, row: int) -> str:
        if self._ranked[row]:
            return self.campaign.order
        return Origin.REPRESENTATIVE if np.isfinite(self._turns[row]) else Origin.RANDOM

    def _known(self, chosen: Keys) -> Mask:
        """Instances of the chosen rows' words that would make fair checks: the consensus, if any, backs their gold."""
        known = self._labelled & SHOWING_GOLD.mask(self.rows.splits)
        known &= np.isin(self.rows.lexelts, self.rows.lexelts[chosen])
        known[chosen] = False
        if self.results:
            known &= self.results.credit(self.results.consensus).right
        return np.asarray(known & ~self._among(_asked_elsewhere(self.campaign)))
