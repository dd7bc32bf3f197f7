"""Practice and the qualification: items whose gold is known, which a participant answers before any real work."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.core.exceptions import ValidationError

from adjudication.answers import Inventory, keys_of
from adjudication.campaigns import managing
from adjudication.campaigns.selection import Selection
from adjudication.crowd.models import Attempt, Exercise, OpenLink, Participant
from adjudication.models import Campaign, Item, Origin
from corpora.gold.revisions import gold_of, reached_by
from corpora.models import SHARED_SENSES, Revision, Sense
from corpora.split_policy import SHOWING_GOLD

Kind = Exercise.Kind


@dataclass(frozen=True)
class Question:
    exercise: Exercise
    gold: list[Sense]
    """As it is today, so that a corrected label is marked rightly. With none, the exercise is passed over."""


def draw_exercises(link: OpenLink) -> None:
    """Choose as many exercises as the link's settings lack. The caller holds the corpus's lock."""
    drawn = Counter(link.exercises.values_list("kind", flat=True))
    kinds = [kind for kind in Kind for _ in range(getattr(link, kind) - drawn[kind])]
    if not kinds:
        return
    campaign = link.campaign
    items = _new_checks(campaign, len(kinds))
    # If the corpus has no more, the campaign gives up check items of its own that nobody has seen.
    unseen = campaign.live_items.filter(origin=Origin.CHECK, exercise=None, leases=None)
    given_up = list(unseen[: len(kinds) - len(items)])
    if len(items) + len(given_up) < len(kinds):
        raise ValidationError(
            f"Practice and the qualification need {drawn.total() + len(kinds):,} instances with known answers, and "
            f"there are {drawn.total() + len(items) + len(given_up):,}. They must be labelled uses of the campaign's "
            "words, outside the test split, that no campaign asks about. Ask for fewer, or label some more first."
        )
    managing.add_items(campaign, items)
    Item.objects.filter(pk__in=[item.pk for item in given_up]).update(judgements_needed=0)
    chosen = zip([*items, *given_up], kinds, strict=True)
    Exercise.objects.bulk_create(Exercise(link=link, item=item, kind=kind) for item, kind in chosen)


def _new_checks(campaign: Campaign, count: int) -> list[Item]:
    """Unsaved check items that need no judgement. Senses take turns, so that always giving one sense cannot pass."""
    selection = Selection(campaign)
    by_model = set(reached_by(campaign.corpus, [Revision.Source.MODEL]))
    senses = Sense.objects.filter(lexelt__corpus=campaign.corpus)
    unfair = set((senses.filter(name__in=SHARED_SENSES) | senses.filter(retired=True)).values_list("id", flat=True))
    rows = np.random.default_rng([campaign.seed, 2]).permutation(selection.spare_checks())
    by_turn: dict[int, list[int]] = defaultdict(list)
    turns: Counter[tuple[int, ...]] = Counter()
    for row in rows.tolist():
        gold = tuple(selection.gold.senses(row))
        if unfair.isdisjoint(gold) and selection.rows.instances[row] not in by_model:
            by_turn[turns[gold]].append(row)
            turns[gold] += 1
    chosen = [row for turn in sorted(by_turn) for row in by_turn[turn]][:count]
    items = selection.items(np.array(chosen, np.int64))
    for row, item in zip(chosen, items, strict=True):
        item.origin, item.everyone, item.judgements_needed = Origin.CHECK, True, 0
        item.answer = list(selection.gold.senses(row))
    return items


def questions_of(link: OpenLink, kind: str) -> list[Question]:
    """The link's exercises of one kind, with their answers."""
    drawn = link.exercises.filter(kind=kind).select_related("item__instance", "item__lexelt")
    exercises = list(drawn[: getattr(link, kind)])
    instances = [exercise.item.instance for exercise in exercises]
    usable = [instance for instance in instances if not instance.excluded and SHOWING_GOLD.allows(instance.split)]
    gold = gold_of(usable, link.campaign.corpus.revision)
    return [Question(exercise, gold.get(exercise.item.instance_id, [])) for exercise in exercises]


def questions_left(participant: Participant, kind: str) -> list[Question]:
    """Those that the person has yet to answer. Each person has an order of their own, so a list of keys is no help."""
    questions = questions_of(participant.link, kind)
    random.Random(participant.pk).shuffle(questions)
    answered = set(participant.attempts.values_list("exercise", flat=True))
    return [question for question in questions if question.gold and question.exercise.pk not in answered]


def mark(participant: Participant, question: Question, senses: Sequence[str]) -> Attempt:
    """Record an answer. As with any check item, it is right if it has a sense and no sense but the gold's."""
    exercise = question.exercise
    answer = keys_of(Inventory(exercise.item.lexelt, blind=True).senses(senses))
    right = bool(answer) and set(answer) <= set(keys_of(question.gold))
    feedback_due = exercise.kind == Kind.PRACTICE
    return participant.attempts.create(exercise=exercise, answer=answer, right=right, feedback_due=feedback_due)


def has_passed(participant: Participant) -> bool:
    marks = list(participant.attempts.filter(exercise__kind=Kind.QUALIFICATION).values_list("right", flat=True))
    return 100 * sum(marks) >= participant.link.pass_mark * len(marks)
