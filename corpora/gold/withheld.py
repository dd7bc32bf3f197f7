"""Finds the instances that joined a word's document after it had been held out for testing."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Max, Q

from corpora.models import Amendment, Instance

_MOST_FOLDERS = 10


def in_test_documents(instances: Sequence[Instance], corpus_id: int, revision: int) -> set[int]:
    """The keys of those outside the test split whose word and document were once wholly in it.

    `instances` are all those of some words, as they were at the revision. A document that its files or its manager
    divided between the splits is not held out, and neither is a word's only one, which names a source such as "BNC".
    """
    by_document = defaultdict(list)
    documents = defaultdict(set)
    for instance in instances:
        if instance.document and not instance.excluded:
            by_document[instance.lexelt_id, instance.document.rpartition("/")[2]].append(instance)
            documents[instance.lexelt_id].add(instance.document)
    divided = []
    for (word, _), namesakes in by_document.items():
        if len(documents[word]) > 1:
            for group in _by_folder(namesakes):
                in_test = [each.split == Instance.Split.TEST for each in group]
                if any(in_test) and not all(in_test):
                    divided.append(group)
    if not divided:
        return set()

    placed = _placements(corpus_id, revision, {group[0].lexelt_id for group in divided})
    withheld: set[int] = set()
    for group in divided:
        first = min(placed.get(each.pk, each.added) for each in group if each.split == Instance.Split.TEST)
        others = [each for each in group if each.split != Instance.Split.TEST]
        if all(placed.get(each.pk, each.added) > first for each in others):
            withheld.update(each.pk for each in others)
    return withheld


def shorter_names(document: str) -> list[str]:
    """The document's name, and then that name without each of its folders in turn.

    A document is named from the folder that its import's files share, so the same one may come with more or less.
    """
    parts = document.rsplit("/", _MOST_FOLDERS)
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _by_folder(namesakes: list[Instance]) -> list[list[Instance]]:
    """Instances whose documents have one file name, grouped by the document that they are really in."""
    groups: dict[str, list[Instance]] = {}
    for instance in sorted(namesakes, key=lambda each: len(each.document)):
        document = next((name for name in shorter_names(instance.document) if name in groups), instance.document)
        groups.setdefault(document, []).append(instance)
    return list(groups.values())


def _placements(corpus_id: int, revision: int, lexelts: set[int]) -> dict[int, int]:
    """For each instance that was moved or brought back, the revision that did so."""
    moves = Amendment.objects.filter(Q(before__has_key="split") | Q(before__has_key="excluded"))
    moves = moves.filter(revision__corpus=corpus_id, revision__number__lte=revision, instance__lexelt__in=lexelts)
    return dict(moves.order_by().values_list("instance").annotate(last=Max("revision__number")))
