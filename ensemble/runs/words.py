"""Hands stored words to the learner, a batch at a time."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from cachetools import LRUCache, cached
from django.db.models import Count, Q

from corpora.gold.history import as_of, splits_before_moves
from corpora.gold.revisions import labels_at
from corpora.gold.withheld import in_test_documents
from corpora.inventories import ListedSense, listed_senses
from corpora.models import Instance, Lexelt, Sense
from corpora.split_policy import LEARNING
from ensemble.evaluation.folds import NO_FOLD, deal, document_folds
from ensemble.learning.config import DEFAULT_PRESET, PRESETS
from ensemble.learning.splitting import in_folds, with_folds
from ensemble.learning.word import Entry, Relatives, Word
from ensemble.models import Run
from ensemble.predictions.blocks import KEY, Keys, folds_by_instance
from jobs.kinds import Planned

_BATCHES = 80
"""About as many as a large corpus is cut into. One with fewer words has a batch for each."""
_MOST_INSTANCES = 4000
"""In a batch of several words."""
_COST_OF_A_WORD = 3
"""In instances."""


@dataclass(frozen=True)
class LoadedWord:
    lexelt: int
    instances: Keys
    """The key of each of the word's instances."""
    word: Word
    left_out: int = 0
    """How many labels are not trained on, for being too close to the test split."""


def plan_batches(run: Run) -> list[Planned]:
    """The corpus's words, in batches of about equal cost."""
    found = Lexelt.objects.filter(corpus=run.corpus_id).annotate(size=Count("instances")).order_by("id")
    words = [(key, name, size + _COST_OF_A_WORD) for key, name, size in found.values_list("id", "name", "size")]
    limit = min(sum(cost for *_, cost in words) / _BATCHES, _MOST_INSTANCES) if len(words) > _BATCHES else 0
    planned = []
    for batch in _cut(words, limit):
        keys, names, costs = zip(*batch, strict=True)
        label = names[0] if len(batch) == 1 else f"{names[0]} and {len(batch) - 1:,} more"
        planned.append(Planned(label, {"lexelts": keys}, sum(costs)))
    return planned


def _cut(words: Iterable[tuple[int, str, int]], limit: float) -> Iterator[list[tuple[int, str, int]]]:
    batch: list[tuple[int, str, int]] = []
    total = 0
    for word in words:
        if batch and total + word[2] > limit:
            yield batch
            batch, total = [], 0
        batch.append(word)
        total += word[2]
    if batch:
        yield batch


def load_words(run: Run, lexelts: Collection[int]) -> list[LoadedWord]:
    """The words as they were at the run's revision, with folds drawn. A test instance's gold is never passed on."""
    seed = run.config.get("seed", 0)
    by_document = folds_of_documents(run)
    instances = _instances(run, Q(lexelt__in=lexelts))
    held_out = in_test_documents([each for own in instances.values() for each in own], run.corpus_id, run.revision)
    loaded = []
    for found in _without_folds(run, lexelts, instances):
        own = instances[found.lexelt]
        # Instances that came later or were excluded since must not move the others' folds.
        dealt = [_id(each) for each in own if each.split == Instance.Split.TRAIN and each.added <= run.revision]
        given = deal(dealt, seed)
        given |= {_id(each): by_document[each.document] for each in own if each.document in by_document}
        word = with_folds(found.word, seed, given, {_id(each) for each in own if each.pk in held_out})
        left_out = sum(map(bool, found.word.gold)) - sum(map(bool, word.gold))
        loaded.append(replace(found, word=word, left_out=left_out))
    return loaded


def load_trained(run: Run, lexelts: Collection[int], whole: bool = False) -> list[LoadedWord]:
    """The instances that the run trained the words on, in the folds that it used. `whole` adds all their others."""
    fold_of: dict[int, int] = {}
    for keys, folds in run.words.filter(lexelt__in=lexelts).values_list("instances", "folds"):
        fold_of |= folds_by_instance(keys, folds)
    labelled = labels_at(run.revision).filter(instance__lexelt__in=lexelts).values("instance")
    instances = _instances(run, Q(lexelt__in=lexelts) if whole else Q(pk__in=labelled))
    return [
        replace(each, word=in_folds(each.word, [fold_of.get(key, NO_FOLD) for key in each.instances.tolist()]))
        for each in _without_folds(run, lexelts, instances)
    ]


def load_instances(run: Run, keys: Collection[int]) -> list[LoadedWord]:
    """Only these instances of their words, with no folds."""
    instances = _instances(run, Q(pk__in=keys))
    return list(_without_folds(run, [*instances], instances))


@cached(LRUCache(4), key=lambda run: (run.pk, run.created_at), lock=threading.Lock())
def folds_of_documents(run: Run) -> dict[str, int]:
    """The fold of each document. Empty if the run deals instances to folds instead."""
    if not PRESETS[run.config.get("preset", DEFAULT_PRESET)].folds_by_document:
        return {}
    moved_since = splits_before_moves(run.corpus_id, run.revision).values("instance")
    instances = Instance.objects.filter(lexelt__corpus=run.corpus_id, added__lte=run.revision)
    training = instances.filter(LEARNING.where("split") | Q(pk__in=moved_since))
    sizes = training.order_by().values_list("lexelt", "document").annotate(size=Count("id"))
    return document_folds({(word, document): size for word, document, size in sizes}, run.config.get("seed", 0))


@cached(LRUCache(4), key=lambda run: (run.pk, run.created_at), lock=threading.Lock())
def training_size(run: Run) -> int:
    """The instances that the run's corpus had in its training split."""
    instances = Instance.objects.filter(lexelt__corpus=run.corpus_id, added__lte=run.revision)
    return instances.filter(split=Instance.Split.TRAIN).count()


def _instances(run: Run, chosen: Q) -> dict[int, list[Instance]]:
    by_word = defaultdict(list)
    found = Instance.objects.filter(chosen).defer("form", "before", "after").prefetch_related("passage")
    for instance in as_of(found, run.corpus_id, run.revision):
        by_word[instance.lexelt_id].append(instance)
    return by_word


def _without_folds(run: Run, lexelts: Collection[int], instances: dict[int, list[Instance]]) -> Iterator[LoadedWord]:
    senses: dict[int, list[Sense]] = defaultdict(list)
    names = {}
    for sense in as_of(Sense.objects.filter(lexelt__in=lexelts), run.corpus_id, run.revision):
        if not sense.retired:
            senses[sense.lexelt_id].append(sense)
            names[sense.pk] = sense.name
    gold = defaultdict(list)
    labels = labels_at(run.revision).filter(instance__lexelt__in=lexelts)
    for instance, sense_key in labels.order_by("id").values_list("instance", "sense"):
        if sense_key in names:
            gold[instance].append(names[sense_key])

    words = list(Lexelt.objects.filter(pk__in=lexelts).only("name", "lemma", "pos"))
    with_choice = [(word.lemma, word.pos) for word in words if len(senses[word.pk]) > 1]
    listed = listed_senses(run.corpus_id, with_choice) if run.config.get("encoders") else {}
    for lexelt in words:
        own = [each for each in instances[lexelt.pk] if not each.excluded]
        training = tuple(tuple(gold[each.pk]) if LEARNING.allows(each.split) else () for each in own)
        entry = _entry(lexelt, run.corpus.language, senses[lexelt.pk], set().union(*training))
        entry = replace(entry, relatives=_relatives(listed.get((lexelt.lemma, lexelt.pos), ())))
        word = Word(entry, tuple(map(_id, own)), tuple(map(run.context_of, own)), training)
        yield LoadedWord(lexelt.pk, np.array([each.pk for each in own], KEY), word)


def _entry(lexelt: Lexelt, language: str, senses: Sequence[Sense], labelled: set[str]) -> Entry:
    # Never by `position`, which follows the counts of all the labels.
    ordered = sorted(senses, key=lambda sense: (sense.rank is None, sense.rank or 0, sense.name))
    inventory = tuple(sense.name for sense in ordered if sense.origin == Sense.Origin.INVENTORY)
    known = labelled.union(inventory)
    glosses = {
        sense.name: (sense.definition, tuple(sense.examples))
        for sense in ordered
        if sense.name in known and (sense.definition or sense.examples)
    }
    return Entry(lexelt.name, lexelt.lemma, lexelt.pos, language, inventory, glosses)


def listed_entries(run: Run, words: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Entry]:
    """By lemma and part of speech, those of the words that the corpus's wordnets have."""
    entries = {}
    for (lemma, pos), senses in listed_senses(run.corpus_id, words).items():
        glosses = {
            sense.key: (sense.definition, sense.examples) for sense in senses if sense.definition or sense.examples
        }
        inventory = tuple(sense.key for sense in senses)
        name = f"{lemma}.{pos}"
        entries[lemma, pos] = Entry(name, lemma, pos, run.corpus.language, inventory, glosses, _relatives(senses))
    return entries


def _relatives(senses: Iterable[ListedSense]) -> Relatives:
    return {
        sense.key: (sense.synonyms, tuple(lemma for above in sense.hypernyms for lemma in above.lemmas[:2]))
        for sense in senses
    }


def _id(instance: Instance) -> str:
    return f"{instance.split}:{instance.name}"


def sense_keys(lexelts: Collection[int]) -> dict[int, dict[str, int]]:
    """By word and name."""
    keys: dict[int, dict[str, int]] = defaultdict(dict)
    for lexelt, name, key in Sense.objects.filter(lexelt__in=lexelts).order_by().values_list("lexelt", "name", "id"):
        keys[lexelt][name] = key
    return keys


def as_keys(names: Iterable[str], keys: dict[str, int]) -> Keys:
    return np.array([keys[name] for name in names], KEY)
