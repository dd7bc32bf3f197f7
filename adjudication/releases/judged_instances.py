"""Finds the instance that an imported judgement is about."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from corpora.batches import instance_batches
from corpora.formats.judgement_table import JudgementRecord
from corpora.formats.parts.errors import quote
from corpora.formats.parts.names import NearMisses, key_spelling, loose_spelling
from corpora.models import Corpus, Instance, Lexelt, prefetch_text
from corpora.text.context import Context, Span, overlap


class _Stored(NamedTuple):
    key: int
    lexelt: int
    split: str
    name: str
    target: Span | None = None


class JudgedInstances:
    """A table names an instance by its id. A tool numbers its tasks itself, so there the text and target count."""

    def __init__(self, corpus: Corpus, lexelts: Mapping[int, Lexelt]) -> None:
        self._corpus, self._lexelts = corpus, lexelts

    def find(self, record: JudgementRecord) -> tuple[int, int]:
        """The keys of a record's instance and word. The split only tells equal ids apart, as it can change."""
        found = self._with_context(record, record.context) if record.context else self._with_id(record)
        found = [each for each in found if each.split == record.split] or found
        what = f"{quote(record.id)} of {quote(record.lexelt)}" if record.lexelt else quote(record.id)
        if not found and record.context:
            advice = "add the file as training data to bring in its instances too"
            raise record.row.error(f"no instance of the corpus has the text and target of {what}; {advice}")
        if not found:
            raise record.row.error(f"the corpus has no instances {what}")
        if len(found) > 1:
            advice = "add instance_id and lexelt columns" if record.context else "add lexelt and split columns"
            raise record.row.error(f"the corpus has {len(found)} instances {what}; {advice} to tell them apart")
        return found[0].key, found[0].lexelt

    def _with_id(self, record: JudgementRecord) -> list[_Stored]:
        found = self._by_id.get(key_spelling(record.id)) or self._by_id.get(self._ids.meant_by(record.id), [])
        return self._of_word(record, found)

    def _with_context(self, record: JudgementRecord, context: Context) -> list[_Stored]:
        """Its id decides between twins, and still finds an instance whose target has since been corrected."""
        in_text = self._of_word(record, self._by_text.get(hash(context.text), []))
        at_target = [each for each in in_text if each.target == context.spans[0]]
        named = [each for each in at_target or in_text if key_spelling(each.name) == key_spelling(record.id)]
        if not at_target and not record.lexelt:  # a tool's id is its text's, which may have other targets
            return [each for each in named if each.target and overlap(each.target, context.spans[0])]
        return named or at_target

    def _of_word(self, record: JudgementRecord, found: list[_Stored]) -> list[_Stored]:
        if not (word := loose_spelling(record.lexelt)):
            return found
        words = [(each, self._lexelts[each.lexelt]) for each in found]
        return [each for each, own in words if word in (loose_spelling(own.name), loose_spelling(own.lemma))]

    @cached_property
    def _by_id(self) -> dict[str, list[_Stored]]:
        found = defaultdict(list)
        for row in Instance.objects.filter(lexelt__corpus=self._corpus).values_list("id", "lexelt", "split", "name"):
            found[key_spelling(row[-1])].append(_Stored(*row))
        return found

    @cached_property
    def _ids(self) -> NearMisses:
        return NearMisses(self._by_id)

    @cached_property
    def _by_text(self) -> dict[int, list[_Stored]]:
        """By hash, so that a large corpus's contexts are not all in memory."""
        found = defaultdict(list)
        for batch in instance_batches(self._corpus):
            for each in batch.prefetch_related(prefetch_text()):
                found[hash(each.text)].append(
                    _Stored(each.pk, each.lexelt_id, each.split, each.name, tuple(each.spans[0]))
                )
        return found
