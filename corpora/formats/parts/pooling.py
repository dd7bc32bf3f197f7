"""Makes one instance of the annotations of a target, and gives it the senses that its annotators agree on."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

from corpora.formats.contract import ReadFile
from corpora.formats.parts.names import NOT_THIS_WORD, made_id
from corpora.formats.records import InstanceRecord, Marking, Vote
from corpora.formats.source import Source


def pool_rows(source: Source, rows: list[InstanceRecord]) -> list[InstanceRecord]:
    """The instances of one file, from a row for each annotation."""
    instances = _joined(rows)
    for instance in instances:
        marking = _marking(instance)
        marking.votes = _last_votes(source, marking.votes)
        _settle(instance, is_judged=any(vote.annotator for vote in marking.votes))
    _tell_targets_apart(instances)
    return instances


def pool_files(files: list[ReadFile]) -> None:
    """Join the instances that several files have, as where a tool writes a file for each annotator."""
    own = [file for file in files if file.format.judgements]
    rows = [instance for file in own for instance in file.contents.instances]
    counts = [count_judgements(file.contents.instances, named_only=False) for file in own]
    voters: dict[Hashable, set[int]] = defaultdict(set)
    for number, file in enumerate(own):
        for instance in filter(judgements_of, file.contents.instances):
            voters[_target(instance)].add(number)
    for number in {number for numbers in voters.values() if len(numbers) > 1 for number in numbers}:
        own[number].contents.judgements = counts[number]
    instances = _joined(rows)
    kept = set(map(id, instances))
    for file in own:
        file.contents.instances = [instance for instance in file.contents.instances if id(instance) in kept]
        for instance in file.contents.instances:
            is_judged = any(own[number].contents.judgements for number in voters[_target(instance)])
            _settle(instance, is_judged)
        disputed = sum(len(judgements_of(each)) > 1 and not each.label_source for each in file.contents.instances)
        if disputed:
            file.contents.notes.append(
                f"instances that get no gold from it, as their annotators disagree: {disputed:,}."
            )
    _tell_targets_apart(instances)


def judgements_of(instance: InstanceRecord) -> list[Vote]:
    """Its votes, but for that of a curator who has no name."""
    return [vote for vote in _marking(instance).votes if vote.annotator or not vote.is_final]


def count_judgements(instances: Iterable[InstanceRecord], named_only: bool) -> int:
    return sum(bool(vote.annotator) or not named_only for each in instances for vote in judgements_of(each))


def _marking(instance: InstanceRecord) -> Marking:
    assert instance.marking
    return instance.marking


def _text(instance: InstanceRecord) -> Hashable:
    word = "" if instance.word_from_target else instance.lexelt
    return instance.split == "test", word, _marking(instance).text_id, instance.context.text


def _target(instance: InstanceRecord) -> Hashable:
    return _text(instance), instance.context.spans


def _joined(rows: list[InstanceRecord]) -> list[InstanceRecord]:
    """The first row of each target, with the votes of them all."""
    firsts: dict[Hashable, InstanceRecord] = {}
    for row in rows:
        if (first := firsts.setdefault(_target(row), row)) is not row:
            _marking(first).votes += _marking(row).votes
            if row.split == "train":
                first.split = "train"  # the first annotator may have labelled nothing
    return list(firsts.values())


def _last_votes(source: Source, votes: list[Vote]) -> list[Vote]:
    """One for each annotator."""
    last: dict[tuple[str, bool], Vote] = {}
    for vote in sorted(votes, key=lambda vote: vote.occasion):
        voter = vote.annotator, vote.is_final
        earlier = last.get(voter, vote)
        if earlier.occasion == vote.occasion:
            last[voter] = replace(earlier, senses=tuple(dict.fromkeys(earlier.senses + vote.senses)))
        elif vote.annotator or set(earlier.senses) == set(vote.senses):
            last[voter] = vote
        else:
            raise source.error(f"this sentence and target have other senses in line {earlier.line}", vote.line)
    return list(last.values())


def _settle(instance: InstanceRecord, is_judged: bool) -> None:
    """`is_judged` says that the votes will be stored as judgements, and so the label can say how it was reached."""
    votes = _marking(instance).votes
    final = [vote for vote in votes if vote.is_final]
    answers = {frozenset(vote.senses) for vote in final or votes}
    if len(answers) != 1:
        instance.senses, instance.label_source = (), ""
        return
    senses = (final or votes)[0].senses
    instance.senses = () if senses == (NOT_THIS_WORD,) else senses
    if final:
        instance.label_source = "adjudicated"
    elif is_judged or not instance.senses:
        instance.label_source = "agreed" if len(votes) > 1 else "judged"


def _tell_targets_apart(instances: list[InstanceRecord]) -> None:
    """A text's id is its instance's if it has only one. Otherwise it names their document."""
    by_text = defaultdict(list)
    for instance in instances:
        by_text[_text(instance)].append(instance)
    for instance in (instance for own in by_text.values() if len(own) > 1 for instance in own):
        instance.id = made_id(instance.lexelt, instance.context)
        instance.document = instance.document or _marking(instance).text_id
