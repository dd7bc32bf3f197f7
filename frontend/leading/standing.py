"""Where a corpus stands: the facts that decide its next step."""

from dataclasses import dataclass, field

from django.db.models import Count, Exists, OuterRef

from accounts.models import User
from adjudication.access import assignments, everyone_in
from adjudication.judging.leases import wanted_from
from adjudication.judging.queue import count_disputed
from adjudication.judging.stalls import stalls_of
from adjudication.models import IS_LIVE, Campaign, Item
from corpora import browse
from corpora.access import visible_uploads
from corpora.gold.changes import Changes, changes_since
from corpora.models import IS_OWN_SENSE, Corpus, Instance, Release, Sense, Upload
from ensemble.models import Run
from ensemble.predictions.late import predated_by
from ensemble.predictions.results import Results
from ensemble.runs import launching
from jobs.models import Job

_MOST_CAMPAIGNS = 5
"""Of the open ones, the newest."""


@dataclass(frozen=True)
class Waiting:
    """So many of a campaign's instances."""

    campaign: Campaign
    instances: int


@dataclass(frozen=True)
class Standing:
    corpus: Corpus
    words: int
    words_without_senses: int = 0
    """Counted only until there is a run."""
    has_labels: bool = False
    """That can be learnt from."""
    can_train: bool = False
    can_be_labelled: bool = False
    """It has instances outside the test split."""
    uploaded_systems: int = 0

    upload: Upload | None = None
    """The latest, if it is under way or has failed."""
    unfinished: Run | None = None
    """The latest run, if it is under way or has failed."""
    run: Run | None = None
    """The finished run that the pages follow."""
    trained: Run | None = None
    """The latest finished run that trained its members."""
    disputed: int = 0
    """In `run`, and not yet decided."""
    changes: Changes = field(default_factory=Changes)
    """To the gold, since `trained` read it."""
    late: int = 0
    """Instances that `trained` predates."""

    conflicts: Waiting | None = None
    to_judge: Waiting | None = None
    """For the reader's own judgement."""
    unstaffed: Waiting | None = None
    """For judgements, with too few people to give them."""
    skipped: Waiting | None = None
    """Only for people who have skipped them."""
    with_annotators: Waiting | None = None
    release: Release | None = None
    """The one with the latest gold."""

    @property
    def has_unreleased_gold(self) -> bool:
        return self.corpus.revision > (self.release.revision if self.release else self.corpus.imported)


def standing_of(corpus: Corpus, user: User) -> Standing:
    """For someone who may see the corpus."""
    sizes = browse.split_sizes([corpus])[corpus.pk]
    finished = launching.runs_to_follow(corpus)
    run = next(iter(finished), None)
    trained = next((each for each in finished if each.kind == Run.Kind.TRAINING), None)
    latest = corpus.runs.select_related("job").defer("weights").first()
    upload = visible_uploads(user).filter(adds_to=corpus, job__isnull=False).first()
    has_labels = launching.has_labels(corpus, corpus.revision)
    return Standing(
        corpus,
        words=sizes["words"],
        words_without_senses=0 if run else _count_without_senses(corpus),
        has_labels=has_labels,
        can_train=has_labels or launching.can_train(corpus, corpus.revision),
        can_be_labelled=bool(sizes["train"] or sizes["unlabelled"]),
        uploaded_systems=corpus.systems.filter(run=None).count(),
        upload=upload if upload and _needs_watching(upload.job) else None,
        unfinished=latest if latest and _needs_watching(latest.job) else None,
        run=run,
        trained=trained,
        disputed=count_disputed(Results(run)) if run else 0,
        changes=changes_since(corpus, trained.revision) if trained else Changes(),
        late=sum(predated_by(trained).values()) if trained else 0,
        conflicts=_conflicts(corpus),
        release=corpus.releases.filter(job__state=Job.State.FINISHED).order_by("-revision", "-id").first(),
        **_open_campaigns(corpus, user),
    )


def _needs_watching(job: Job | None) -> bool:
    return job is not None and (job.active or job.state == Job.State.FAILED)


def _count_without_senses(corpus: Corpus) -> int:
    """A word that is only in the test split is not counted: its senses come with the key."""
    senses = Sense.objects.filter(IS_OWN_SENSE, lexelt=OuterRef("pk"))
    outside_test = Instance.objects.filter(lexelt=OuterRef("pk"), split__in=["train", "unlabelled"])
    return corpus.lexelts.filter(~Exists(senses), Exists(outside_test)).count()


def _conflicts(corpus: Corpus) -> Waiting | None:
    """Those of the oldest campaign that has any. A closed one's still wait for an adjudicator."""
    items = Item.objects.filter(IS_LIVE, campaign__in=corpus.campaigns.all(), state=Item.State.CONFLICT)
    first = items.values_list("campaign").annotate(Count("id")).order_by("campaign_id").first()
    return Waiting(corpus.campaigns.get(pk=first[0]), first[1]) if first else None


def _open_campaigns(corpus: Corpus, user: User) -> dict[str, Waiting]:
    """By field of `Standing`. Where a campaign has annotators, its managers are not called to judge."""
    found: dict[str, Waiting] = {}
    for campaign in corpus.campaigns.filter(state=Campaign.State.OPEN)[:_MOST_CAMPAIGNS]:
        waiting = campaign.live_items.filter(state=Item.State.OPEN, judgements_needed__gt=0).count()
        if not waiting:
            continue
        stalls = stalls_of(campaign)
        if stalls.people is None:  # people can still come
            found.setdefault("with_annotators", Waiting(campaign, waiting))
            continue
        people = everyone_in(campaign)
        is_called = user.pk in people or (not people and assignments(user).filter(pk=campaign.pk).exists())
        if is_called and (own := wanted_from(campaign, user).count()):
            found.setdefault("to_judge", Waiting(campaign, own))
        elif stalls.too_few_people:
            found.setdefault("unstaffed", Waiting(campaign, stalls.too_few_people))
        elif stalls.skipped:
            found.setdefault("skipped", Waiting(campaign, stalls.skipped))
        else:
            found.setdefault("with_annotators", Waiting(campaign, waiting))
    return found
