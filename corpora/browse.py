"""What the corpus pages and routes show: counts by word and sense, and a search of the instances."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from django.core.exceptions import ValidationError
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from corpora.fields import choose, group_in_query
from corpora.formats.records import LABEL_SOURCES
from corpora.gold.revisions import labels_at, rulings_at
from corpora.models import CONTEXT_TEXT, Amendment, Corpus, Instance, Label, Lexelt, Revision, Sense, prefetch_text
from corpora.text.neighbours import expressions, fixed_pieces

SOURCES = {"none": "No label", "not_this_word": "Not this word", **LABEL_SOURCES, "excluded": "Excluded"}
ORDERS = {"left": "Left neighbour", "right": "Right neighbour", "form": "Target's form"}


@dataclass(frozen=True)
class SenseCount:
    sense: Sense
    train: int
    test: int
    share: float
    """Of the word's labels outside the test split or, with none of those, of its test labels."""


@dataclass(frozen=True)
class WordSummary:
    lexelt: Lexelt
    train: int
    test: int
    unlabelled: int
    senses: list[SenseCount]

    @property
    def senses_in_use(self) -> int:
        return sum(count.sense.is_in_use for count in self.senses)

    @property
    def shares(self) -> list[tuple[Sense, float]]:
        return [(count.sense, count.share) for count in self.senses]


@lru_cache(32)
def _uses(state: Hashable, revision: int, lexelts: tuple[int, ...]) -> Counter[tuple[int, bool]]:
    """Labels by sense, and by whether they are in the test split. That reads every one, so it is kept for a `state`."""
    labels = labels_at(revision).filter(sense__lexelt__in=lexelts).values_list("sense", "instance__split")
    uses: Counter[tuple[int, bool]] = Counter()
    for sense_id, split, size in labels.annotate(Count("id")):
        uses[sense_id, split == Instance.Split.TEST] += size
    return uses


def summarise_words(corpus: Corpus, lexelts: list[Lexelt]) -> list[WordSummary]:
    instances = Instance.objects.filter(lexelt__in=lexelts).order_by().values_list("lexelt", "split")
    sizes = Counter({(lexelt, split): size for lexelt, split, size in instances.annotate(Count("id"))})
    sizes.subtract(_excluded_in([corpus]).filter(lexelt__in=lexelts).values_list("lexelt", "split"))
    for lexelt_id, size in _joined_training(corpus, [each.pk for each in lexelts if sizes[each.pk, "unlabelled"]]):
        sizes.update({(lexelt_id, "train"): size, (lexelt_id, "unlabelled"): -size})
    uses = _uses((corpus.created_at, corpus.edition), corpus.revision, tuple(each.pk for each in lexelts))
    senses: dict[int, list[Sense]] = {lexelt.pk: [] for lexelt in lexelts}
    for sense in Sense.objects.filter(lexelt__in=lexelts).exclude(origin=Sense.Origin.OUTSIDE):
        senses[sense.lexelt_id].append(sense)

    def count_senses(own: list[Sense]) -> list[SenseCount]:
        from_test = not any(uses[sense.pk, False] for sense in own)
        total = sum(uses[sense.pk, from_test] for sense in own) or 1
        return [SenseCount(s, uses[s.pk, False], uses[s.pk, True], uses[s.pk, from_test] / total) for s in own]

    return [
        WordSummary(
            lexelt,
            sizes[lexelt.pk, "train"],
            sizes[lexelt.pk, "test"],
            sizes[lexelt.pk, "unlabelled"],
            count_senses(senses[lexelt.pk]),
        )
        for lexelt in lexelts
    ]


def split_sizes(corpora: list[Corpus]) -> dict[int, Counter[str]]:
    """By corpus, its words and the instances of each split. An excluded instance counts in none."""
    states = {corpus.pk: (corpus.created_at, corpus.edition) for corpus in corpora}
    sizes = {key: counts.copy() for key, counts in _stored_sizes(tuple(states.items())).items()}
    for corpus_id, split in _excluded_in(corpora).values_list("lexelt__corpus", "split"):
        sizes[corpus_id][split] -= 1
    for corpus in (each for each in corpora if sizes[each.pk]["unlabelled"]):
        joined = sum(size for _, size in _joined_training(corpus, corpus.lexelts.all()))
        sizes[corpus.pk].update(train=joined, unlabelled=-joined)
    return sizes


@lru_cache(32)
def _stored_sizes(states: tuple[tuple[int, Hashable], ...]) -> dict[int, Counter[str]]:
    """That counts every instance, so it is kept for the corpora's `states`."""
    sizes: dict[int, Counter[str]] = {key: Counter() for key, _ in states}
    instances = Instance.objects.filter(lexelt__corpus__in=sizes).order_by().values_list("lexelt__corpus", "split")
    for corpus_id, split, size in instances.annotate(Count("id")):
        sizes[corpus_id][split] = size
    lexelts = Lexelt.objects.filter(corpus__in=sizes).order_by().values_list("corpus")
    for corpus_id, size in lexelts.annotate(Count("id")):
        sizes[corpus_id]["words"] = size
    return sizes


def count_without_gold(corpus: Corpus) -> Counter[str]:
    """By split, the training and test instances that have no sense now."""
    return _without_gold((corpus.created_at, corpus.edition), corpus.pk, corpus.revision)


@lru_cache(32)
def _without_gold(state: Hashable, corpus_id: int, revision: int) -> Counter[str]:
    """That reads every instance, so it is kept for a `state`."""
    has_gold = Exists(labels_at(revision).filter(instance=OuterRef("pk")))
    found = Instance.objects.filter(~has_gold, lexelt__corpus=corpus_id, split__in=["train", "test"], excluded=False)
    return Counter(dict(found.order_by().values_list("split").annotate(Count("id"))))


def count_excluded(corpus: Corpus) -> int:
    return _excluded_in([corpus]).count()


def _excluded_in(corpora: list[Corpus]) -> QuerySet[Instance]:
    """Those that are excluded now. It looks among those that ever were, which is quicker than among all."""
    exclusions = Amendment.objects.filter(revision__corpus__in=corpora, before__has_key="excluded")
    return Instance.objects.filter(pk__in=exclusions.values("instance"), excluded=True).order_by()


def split_of(instance: Instance, has_gold: bool) -> str:
    """An unlabelled instance joins training when it gets gold. An excluded one is where its return would put it."""
    if instance.split != Instance.Split.UNLABELLED:
        return instance.split
    if instance.excluded:
        has_gold = Instance.objects.filter(_had_gold_when_excluded(), pk=instance.pk).exists()
    return Instance.Split.TRAIN if has_gold else Instance.Split.UNLABELLED


def _had_gold_when_excluded() -> Exists:
    given = Label.objects.filter(instance=OuterRef("instance")).exclude(revision__source=Revision.Source.INSTANCES)
    labels = Label.objects.filter(instance=OuterRef("pk"), sense__isnull=False)
    return Exists(labels.filter(~Exists(given.filter(number__gt=OuterRef("number")))))


def _has_gold(corpus: Corpus, **conditions: str) -> Exists:
    return Exists(labels_at(corpus.revision).filter(instance=OuterRef("pk"), **conditions))


def _is_another_word(corpus: Corpus) -> Exists:
    """Someone ruled that it has no sense."""
    return Exists(rulings_at(corpus.revision).filter(instance=OuterRef("pk"), sense=None))


def _joined_training(corpus: Corpus, lexelts: Iterable[Lexelt | int]) -> list[tuple[int, int]]:
    """By word, the instances that came unlabelled and have gold now."""
    found = Instance.objects.filter(_has_gold(corpus), lexelt__in=lexelts, split="unlabelled")
    return list(found.order_by().values_list("lexelt").annotate(Count("id")))


def find_instances(
    corpus: Corpus,
    word: str = "",
    pos: str = "",
    split: str = "",
    sense: str = "",
    source: str = "",
    search: str = "",
    pattern: str = "",
    sort: str = "",
    field: str = "",
    by: str = "",
) -> QuerySet[Instance]:
    """`source` is one of `SOURCES`, and `sort` one of `ORDERS`.

    A `split` has no excluded instances, unless the `source` asks for those. `by` lists them a group at a time, each
    with the place of its `group`.
    """
    wanted = {"lexelt__name": word, "lexelt__pos": pos}
    found = Instance.objects.filter(lexelt__corpus=corpus, **{name: value for name, value in wanted.items() if value})
    if pattern := pattern.strip():
        found = found.filter(*_matching(pattern))
    if split:
        joined = Q(_had_gold_when_excluded() if source == "excluded" else _has_gold(corpus), split="unlabelled")
        found = found.filter(excluded=source == "excluded")
        found = found.filter(Q(split=split) | joined if split == "train" else Q(split=split) & ~joined)
    if field:
        found = found.filter(choose(corpus, field).in_query())
    if sense:
        found = found.filter(_has_gold(corpus, sense__name=sense))
    if source == "excluded":
        found = found.filter(excluded=True)
    elif source == "none":
        found = found.filter(~_has_gold(corpus), ~_is_another_word(corpus), excluded=False)
    elif source == "not_this_word":
        found = found.filter(_is_another_word(corpus), excluded=False)
    elif source:
        found = found.filter(_has_gold(corpus, source=source))
    if search := search.strip():
        # SQLite's LIKE ignores case only in ASCII, and is the faster where that is enough.
        lookup, wording = ("icontains", search) if search.isascii() else ("iregex", re.escape(search))
        has_it = Q((f"wording__{lookup}", wording))
        if not word:  # most of a corpus is ruled out a passage at a time; a word has fewer contexts than that
            has_it = Q(passage__in=corpus.passages.filter(Q((f"text__{lookup}", wording)))) & has_it
        found = found.alias(wording=CONTEXT_TEXT).filter(has_it | Q(name=search))
    order = {"left": ["before"], "right": ["after"], "form": ["form", "after"]}.get(sort, [])
    if by:
        found, order = found.annotate(group=group_in_query(corpus, by)), ["group", *order]
    return found.select_related("lexelt").prefetch_related(prefetch_text()).order_by(*order, "id")


def _matching(pattern: str) -> list[Q]:
    """The quick conditions come first, as SQLite tries them in order and calls Python for each expression."""
    try:
        pieces, parts = fixed_pieces(pattern)._asdict(), expressions(pattern)._asdict()
    except ValueError as error:
        raise ValidationError(str(error)) from error
    quick = [Q((f"{field}__contains", piece)) for field, piece in pieces.items() if piece]
    return quick + [Q((f"{field}__regex", expression)) for field, expression in parts.items() if expression != "^"]
