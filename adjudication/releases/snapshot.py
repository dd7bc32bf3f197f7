"""A corpus as it stood at a release's revision."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from adjudication.models import Campaign
from adjudication.releases.exports import distinct_names, judgement_records
from corpora.exports import published
from corpora.formats.parts.names import key_spelling
from corpora.formats.records import LABEL_SOURCES, SenseMap, SenseRecord
from corpora.gold.history import as_of, imported_sense_map, sense_maps
from corpora.models import SHARED_SENSES, Instance, Lexelt, Release, Sense, SourceCard

ANOTHER_WORD = "another word"


class Snapshot:
    """The instances, senses, campaigns and judgements that go into a release's archive."""

    def __init__(self, release: Release) -> None:
        self.release, self.corpus = release, release.corpus
        own, *later = self.corpus.revisions.filter(number__gte=release.revision).order_by("number")[:2]
        self.until = own.created_at if later and later[0].created_at < release.created_at else release.created_at
        """Judgements and campaigns from after this are no part of it."""
        self.counts: Counter[tuple[str, str, str]] = Counter()
        """By word, split and label source, which is empty for no label and ANOTHER_WORD for “not this word”."""
        self._splits: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.instances: set[int] = set()
        for instance, record in published(self.corpus, None, release.revision):
            self.instances.add(instance.pk)
            source = ANOTHER_WORD if record.is_another_word else record.label_source
            self.counts[record.lexelt, record.split, source] += 1
            self._splits[record.lexelt, record.id].append(record.split)
        present = Instance.objects.filter(lexelt__corpus=self.corpus, added__lte=release.revision)
        self.excluded = present.count() - self.counts.total()
        self.imported_sense_map = imported_sense_map(self.corpus)

    def size(self, split: str, labelled: bool = False) -> int:
        return sum(
            n
            for (_, own, source), n in self.counts.items()
            if own == split and (source in LABEL_SOURCES or not labelled)
        )

    @cached_property
    def senses(self) -> dict[Lexelt, list[Sense]]:
        """The senses of every word that has senses or instances, even if its instances are all excluded."""
        by_word = defaultdict(list)
        present = {word for word, _, _ in self.counts}
        for sense in as_of(Sense.objects.filter(lexelt__corpus=self.corpus), self.corpus.pk, self.release.revision):
            # A word gets its U or P when someone first needs it, which is no change to its inventory.
            implied = sense.name in SHARED_SENSES and sense.origin == Sense.Origin.GOLD
            if sense.origin != Sense.Origin.OUTSIDE and not implied:
                by_word[sense.lexelt_id].append(sense)
        return {
            word: by_word[word.pk] for word in self.corpus.lexelts.all() if word.name in present or by_word[word.pk]
        }

    @cached_property
    def campaigns(self) -> dict[str, Campaign]:
        """The campaigns begun by then, oldest first, by the names that their judgements carry."""
        titles = distinct_names(self.corpus)
        earlier = self.corpus.campaigns.filter(created_at__lte=self.until)
        return {titles[campaign.pk]: campaign for campaign in earlier.order_by("id")}

    @cached_property
    def source_cards(self) -> dict[str, SourceCard]:
        """The imported releases' cards, by file name. That is the same in every archive, as cards name each other."""
        cards = self.corpus.source_cards.filter(revision__lte=self.release.revision)
        return {f"sources/{hashlib.sha256(card.text.encode()).hexdigest()[:8]}.md": card for card in cards}

    def judgements(self) -> Iterator[dict[str, Any]]:
        """The judgements' records, each with the split that its instance has in the release."""
        for record in judgement_records(self.corpus, public=True, with_excluded=True, until=self.until):
            if splits := self._splits.get((record["lexelt"], record["id"])):
                yield record if record["split"] in splits else record | {"split": splits[0]}

    def sense_records(self) -> list[SenseRecord]:
        """The rows of the sense list. A parent that is not one of the word's senses is left to the sense map."""
        records = []
        for word, senses in self.senses.items():
            names = {key_spelling(sense.name): sense.name for sense in senses}
            for sense in senses:
                parent, _ = self.sense_maps[word].parents.get(key_spelling(sense.name), ("", 0))
                is_first = sense is senses[0]  # a word's forms are stated once
                record = SenseRecord(
                    word.lemma,
                    word.pos,
                    sense.name,
                    sense.definition,
                    tuple(sense.examples),
                    parent=names.get(parent, ""),
                    forms=tuple(word.forms) if is_first else (),
                    retired=sense.retired,
                    left_out=tuple(word.left_out) if is_first else (),
                    merged=sense.merged,
                    rank=sense.rank,
                    from_labels=sense.origin == Sense.Origin.GOLD,
                    lexelt=word.name,
                )
                records.append(record)
        return records

    @cached_property
    def sense_maps(self) -> dict[Lexelt, SenseMap]:
        """Each word's own links."""
        whole = sense_maps(self.corpus, (sense for senses in self.senses.values() for sense in senses))
        return {
            word: SenseMap({name: whole[word.pk].parents[name] for name in self._linked(senses, whole.get(word.pk))})
            for word, senses in self.senses.items()
        }

    @staticmethod
    def _linked(senses: list[Sense], whole: SenseMap | None) -> list[str]:
        names = [key_spelling(sense.name) for sense in senses]
        above = [ancestor for name in names for ancestor, _ in whole.ancestors(name)] if whole else []
        return [name for name in names + above if whole and name in whole.parents]

    def shared_sense_map(self) -> SenseMap | None:
        """SENSEVAL's one map for all words. There is none where words use the same id with different parents."""
        links: dict[str, tuple[str, int] | None] = {}
        for word, senses in self.senses.items():
            own = self.sense_maps[word].parents
            for name in {*own, *(key_spelling(sense.name) for sense in senses)}:
                if links.setdefault(name, own.get(name)) != own.get(name):
                    return None
        return SenseMap({name: link for name, link in links.items() if link})
