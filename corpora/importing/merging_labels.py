"""Joins an import's labels to the gold that its corpus has."""

from collections import Counter
from collections.abc import Mapping

from django.db.models import Q

from corpora.formats.parts.errors import first_few
from corpora.gold.history import after_merges, merged_senses
from corpora.gold.revisions import labels_at
from corpora.models import Corpus, Instance, Label, Revision, Sense

Gold = dict[int, list[int]]
"""Each instance's senses, all by key."""


def new_gold(
    corpus: Corpus, revision: int, given: Mapping[int, list[int]], stated: Mapping[int, str]
) -> tuple[Gold, list[str]]:
    """The labels of instances that never had any, with notes on those that were changed or left out.

    A label that was accepted from a model gives way to a file's, unless the `stated` source of that is a model too.
    """
    ever = set(Label.objects.filter(revision__corpus=corpus).values_list("instance", flat=True))
    ever -= {key for key in _awaiting_their_key(corpus) if given.get(key)}
    ever -= {key for key in _labelled_only_by_models(corpus) if stated.get(key) != Revision.Source.MODEL}
    standing: set[int] = set()
    if ever:
        standing = set(labels_at(revision).filter(revision__corpus=corpus).values_list("instance", flat=True))
    merged = merged_senses(Sense.objects.filter(lexelt__corpus=corpus))
    gold = {key: after_merges(senses, merged) for key, senses in given.items() if key not in ever}
    notes = []
    if renamed := Counter(sense for key in gold for sense in given[key] if sense in merged):
        notes.append(f"Labels of merged senses, stored as the sense that each became: {_tally(renamed)}.")
    if cleared := [key for key, senses in given.items() if senses and key in ever and key not in standing]:
        names = first_few([*Instance.objects.filter(pk__in=cleared[:4]).values_list("name", flat=True)], 3)
        notes.append(f"Labels not taken, as their instance's gold was cleared here: {len(cleared):,} ({names}).")
    return gold, notes


def _labelled_only_by_models(corpus: Corpus) -> set[int]:
    """Instances that have or had a model's label, and never a person's."""
    labels = Label.objects.filter(revision__corpus=corpus)
    by_people = labels.exclude(source=Revision.Source.MODEL).exclude(sense=None, source=Revision.Source.IMPORT)
    by_models = labels.filter(source=Revision.Source.MODEL, instance__excluded=False)
    return set(by_models.exclude(instance__in=by_people.values("instance")).values_list("instance", flat=True))


def _awaiting_their_key(corpus: Corpus) -> set[int]:
    """Test instances that are “not this word” only because an import found no answer for them."""
    labels = Label.objects.filter(revision__corpus=corpus, instance__split=Instance.Split.TEST)
    inferred = Q(sense=None, revision__source=Revision.Source.IMPORT)
    ruled = labels.exclude(inferred).values("instance")
    return set(labels.filter(inferred).exclude(instance__in=ruled).values_list("instance", flat=True))


def note_on_retired(corpus: Corpus, revision: int) -> list[str]:
    """Note gold that names a retired sense. An import takes none away, though retiring in the app would."""
    retired = Sense.objects.filter(lexelt__corpus=corpus, retired=True).values_list("id", flat=True)
    uses = Counter(labels_at(revision).filter(sense__in=list(retired)).values_list("sense", flat=True))
    if not uses:
        return []
    advice = (
        "No run predicts those senses. Filter the concordance by each, and label its lines or send them for judgement."
    )
    return [f"Gold labels that name a retired sense: {_tally(uses)}. {advice}"]


def _tally(uses: Counter[int]) -> str:
    senses = Sense.objects.filter(pk__in=list(uses)[:11]).select_related("lexelt")
    return first_few([f"{sense.lexelt.name} {sense.name} ({uses[sense.pk]:,})" for sense in senses])
