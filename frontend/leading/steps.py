"""The one next step for a corpus. `next_step` decides it, from a `Standing` alone."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.urls import reverse

from corpora.access import Role, includes
from corpora.formats.parts.errors import counted
from ensemble.models import Run
from frontend.leading.standing import Standing
from jobs.models import Job

WORTH_RETRAINING = 20
"""Changed labels. With fewer, going on with the review comes first."""
_FEW_WORDS = 0.1
"""The share of a corpus's words that may lack senses without holding up its first run."""


@dataclass(frozen=True)
class Step:
    name: str
    role: str
    """The least that can take it."""
    state: str
    """Where the corpus stands, as a heading."""
    action: str
    """The button's words."""
    url: str
    advice: str = ""


def next_step(standing: Standing, role: str) -> Step:
    """The most pressing step that the role can take. If all are for others, it says whose turn it is."""
    steps = [*_trouble(standing), *_asked_of_people(standing), *_in_progress(standing)]
    steps += _from_a_run(standing, standing.run) if standing.run else _before_a_run(standing)
    steps += _last(standing)
    if own := next((step for step in steps if includes(role, step.role)), None):
        return own
    if not steps:
        return _reading(standing, "Nothing is waiting", "No instance is disputed, and there is no new gold to release.")
    who = "a manager" if steps[0].role == Role.MANAGER else "an adjudicator"
    return _reading(standing, steps[0].state, f"The next step is for {who}.")


def _url(name: str, key: int, query: str = "") -> str:
    return reverse(name, args=[key]) + query


def _trouble(standing: Standing) -> Iterator[Step]:
    upload, run = standing.upload, standing.unfinished
    if upload and upload.job and upload.job.state == Job.State.FAILED:
        advice = "You can try again, or discard them."
        yield Step(
            "failed", Role.MANAGER, "The last files failed to import", "See why", _url("upload", upload.pk), advice
        )
    if run and run.job.state == Job.State.FAILED:
        advice = "You can retry it from where it stopped, or delete it."
        yield Step("failed", Role.MANAGER, f"Run {run.pk} failed", "See why", _url("run", run.pk), advice)


def _asked_of_people(standing: Standing) -> Iterator[Step]:
    if waiting := standing.conflicts:
        yield Step(
            "conflicts",
            Role.ADJUDICATOR,
            f"{waiting.campaign.name} has {counted(waiting.instances, 'conflict')}",
            f"Settle {_the(waiting.instances, 'conflict')}",
            _url("conflicts", waiting.campaign.pk),
            "These judgements become gold only by an adjudicator's decision.",
        )
    if waiting := standing.to_judge:
        yield Step(
            "judge",
            Role.ADJUDICATOR,
            f"{waiting.campaign.name} waits for your judgement",
            f"Judge {counted(waiting.instances, 'instance')}",
            _url("judge", waiting.campaign.pk),
            "You see each sentence and its word's senses, and answer with one key.",
        )


def _in_progress(standing: Standing) -> Iterator[Step]:
    upload, run = standing.upload, standing.unfinished
    advice = "It goes on if you close this page."
    if upload and upload.job and upload.job.active:
        yield Step(
            "wait", Role.MANAGER, "Files are being added", "Follow the import", _url("upload", upload.pk), advice
        )
    if run and run.job.active:
        state = "is waiting to start" if run.job.state == Job.State.QUEUED else "is under way"
        yield Step("wait", Role.VIEWER, f"Run {run.pk} {state}", f"Follow run {run.pk}", _url("run", run.pk), advice)


def _before_a_run(standing: Standing) -> Iterator[Step]:
    key, lacking = standing.corpus.pk, standing.words_without_senses
    if standing.uploaded_systems and not standing.has_labels:
        state = f"The answers of {counted(standing.uploaded_systems, 'system')} are here"
        advice = "A combination scores each system, and shows where they disagree."
        yield Step("combine", Role.MANAGER, state, "Combine the systems", _url("systems", key, "#combine"), advice)
        return
    if lacking > _FEW_WORDS * standing.words:
        state = "No word has senses yet"
        if lacking < standing.words:
            state = f"{lacking:,} of its {standing.words:,} words {'has' if lacking == 1 else 'have'} no senses yet"
        advice = "Name them on a word's map, where like uses lie together. Or a manager can add a sense list, below."
        yield Step("senses", Role.ADJUDICATOR, state, "Add senses", _url("map", key), advice)
        return
    yield from _with_a_campaign(standing)
    if standing.can_train:
        yield _training(standing)
    elif standing.can_be_labelled:
        yield _labelling(standing)
    else:
        advice = "Add training instances or definitions to train an ensemble, or systems' answers to compare them."
        yield Step(
            "files", Role.MANAGER, "There is only a test set", "Add files", _url("corpus", key, "#files"), advice
        )


def _labelling(standing: Standing) -> Step:
    advice = "A campaign asks first about the uses that an ensemble would learn most from."
    url = _url("new-campaign", standing.corpus.pk)
    return Step("label", Role.MANAGER, "Nothing has a label yet", "Start a campaign", url, advice)


def _training(standing: Standing) -> Step:
    source = "the labels" if standing.has_labels else "the definitions"
    advice = f"An ensemble learns from {source}, answers every instance, and shows where its classifiers disagree."
    return Step("train", Role.MANAGER, "Ready to train", "Train", _url("corpus", standing.corpus.pk), advice)


def _from_a_run(standing: Standing, run: Run) -> Iterator[Step]:
    trained, changed = standing.trained, standing.changes.total
    is_busy = standing.unfinished is not None and standing.unfinished.job.active
    if not trained and standing.has_labels and not is_busy:
        yield _training(standing)
    if trained and not is_busy and (changed >= WORTH_RETRAINING or (changed and not standing.disputed)):
        yield _retraining(standing, trained)
    if trained and standing.late:
        state = f"Run {trained.pk} has not seen {counted(standing.late, 'new instance')}"
        yield Step("late", Role.MANAGER, state, "Have them answered", _url("run", trained.pk, "#late"))
    yield from _with_a_campaign(standing)
    if not trained and run.visible_scores:
        state = f"Run {run.pk} scores {counted(standing.uploaded_systems, 'uploaded system')}"
        advice = "See how each does, which differences are significant, and where they disagree."
        yield Step("compare", Role.VIEWER, state, "Compare the systems", _url("run", run.pk), advice)
    if standing.disputed:
        state = f"The members of run {run.pk} disagree on {counted(standing.disputed, 'instance')}"
        advice = "The likeliest errors come first. Each decision becomes gold, which the next run learns from."
        yield Step("review", Role.ADJUDICATOR, state, *review_link(run, standing.disputed), advice)
    elif standing.can_be_labelled and not standing.has_labels:
        yield _labelling(standing)


def review_link(run: Run, disputed: int) -> tuple[str, str]:
    """The words and the address of the way to a run's undecided disputes."""
    return f"Review {_the(disputed, 'disputed instance')}", _url("queue", run.pk, "?min_dissenters=1")


def _retraining(standing: Standing, trained: Run) -> Step:
    changes = standing.changes
    what = counted(changes.total, "changed label") if changes.others else counted(changes.decisions, "new decision")
    return Step(
        "retrain",
        Role.MANAGER,
        f"The gold has changed since run {trained.pk}",
        f"Retrain on {what}",
        reverse("run-action", args=[trained.pk, "retrain"]),
        "The new run has the same settings, so the two can be compared.",
    )


def _with_a_campaign(standing: Standing) -> Iterator[Step]:
    if waiting := standing.unstaffed:
        yield Step(
            "invite",
            Role.MANAGER,
            f"{waiting.campaign.name} needs more people",
            "Invite annotators",
            _url("corpus-members", standing.corpus.pk),
            f"Too few are left to settle {counted(waiting.instances, 'instance')}.",
        )
    if waiting := standing.skipped:
        yield Step(
            "skipped",
            Role.MANAGER,
            f"{waiting.campaign.name} is held up by {counted(waiting.instances, 'skipped instance')}",
            "See who skipped",
            _url("campaign", waiting.campaign.pk),
            "Only people who skipped them are left to judge them.",
        )
    if waiting := standing.with_annotators:
        yield Step(
            "follow",
            Role.VIEWER,
            f"{waiting.campaign.name} has {counted(waiting.instances, 'instance')} left to judge",
            "Follow the campaign",
            _url("campaign", waiting.campaign.pk),
            "Any conflict between its annotators will be shown here.",
        )


def _last(standing: Standing) -> Iterator[Step]:
    if standing.has_unreleased_gold:
        since = f"release {standing.release.name}" if standing.release else "the import"
        advice = "A release is one archive that never changes, with a data card, for others to cite."
        url = _url("releases", standing.corpus.pk)
        yield Step("release", Role.MANAGER, f"The gold has changed since {since}", "Make a release", url, advice)


def _reading(standing: Standing, state: str, advice: str) -> Step:
    if standing.run:
        return Step("read", Role.VIEWER, state, "See the results", _url("run", standing.run.pk), advice)
    return Step("read", Role.VIEWER, state, "Read the instances", _url("concordance", standing.corpus.pk), advice)


def _the(count: int, noun: str) -> str:
    return f"the {noun}" if count == 1 else f"the {counted(count, noun)}"
