"""Stores what a record has and its corpus lacks: words, senses, instances, gold and the sense map."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from accounts.models import User
from corpora.bulk import create_rows, insert_rows
from corpora.formats.parts.errors import InputError, counted, quote
from corpora.formats.parts.names import key_spelling
from corpora.formats.records import LABEL_SOURCES, CorpusRecord, LexeltRecord, SenseMap
from corpora.formats.sensemap import link
from corpora.gold.history import amend, imported_sense_map, mark_instances_changed, sense_maps
from corpora.gold.revisions import add_revision, give_labels, lock
from corpora.importing.held_documents import held_out_documents, hold_out
from corpora.importing.instance_rows import InstanceRows
from corpora.importing.merging_labels import new_gold, note_on_retired
from corpora.importing.merging_senses import Words, sparing_edits, store_senses
from corpora.models import Corpus, FieldValue, Instance, Lexelt, Revision, Sense, SenseLink
from corpora.text.finding import form_of


@dataclass(frozen=True)
class Added:
    instances: int
    labels: int
    senses: int
    links: int
    field_values: int
    notes: list[str]
    """Where the corpus did not simply take what the files said."""

    def __str__(self) -> str:
        sizes = {
            "instance": self.instances,
            "gold label": self.labels,
            "sense": self.senses,
            "sense map link": self.links,
            "field value": self.field_values,
        }
        counts = [counted(count, noun) for noun, count in sizes.items() if count]
        return f"Added or updated: {', '.join(counts)}." if counts else "Nothing was added or updated."


def add_to_corpus(
    corpus: Corpus, record: CorpusRecord, author: User | None, rows: InstanceRows | None = None, as_listed: bool = False
) -> Added:
    """An instance that has ever had gold keeps its own, and a sense keeps what was edited in the app.

    `as_listed` keeps the order of the sense list, as for a release, whose annotators know each sense's key and colour.
    Call it in a transaction, unless the corpus is staged.
    """
    revision = lock(corpus.pk).revision + 1
    is_new = revision == 1
    words = _lexelts(corpus, record)
    sense_keys, changes = store_senses(corpus, words, is_new, as_listed)
    changes, notes = sparing_edits(corpus, changes)
    is_held_out = held_out_documents(corpus)
    stored = Instance.objects.filter(lexelt__corpus=corpus).values_list("lexelt", "split", "name", "id")
    keys = {(lexelt, split, name): key for lexelt, split, name, key in stored}
    records = {(lexelt.pk, i.split, i.id): i for lexelt, word in words for i in word.instances}
    new = [identity for identity in records if identity not in keys]
    rows = rows or InstanceRows(record, corpus)
    rows.insert(corpus, new, {lexelt.pk: word.name for lexelt, word in words}, revision)
    keys |= {(lexelt, split, name): key for lexelt, split, name, key in stored.all()}
    given = {
        keys[identity]: [sense_keys[identity[0], key_spelling(sense)] for sense in instance.senses]
        for identity, instance in records.items()
        if instance.senses or instance.is_another_word
    }
    stated = {keys[identity]: i.label_source for identity, i in records.items() if i.label_source in LABEL_SOURCES}
    gold, on_labels = new_gold(corpus, revision, given, stated)
    notes += on_labels
    if is_new or new or gold or changes:
        made = add_revision(corpus.pk, {}, Revision.Source.IMPORT, author, record.origin)
        give_labels(made, gold, stated)
        amend(made, changes)
        notes += hold_out(made, {keys[i]: records[i] for i in new if is_held_out(i[0], records[i].document)})
        notes += note_on_retired(corpus, revision)
    described = _store_fields(corpus, {keys[identity]: i.fields for identity, i in records.items() if i.fields})
    if new or described:
        mark_instances_changed(corpus.pk)
    added = Added(len(new), len(gold), len(changes), _links(corpus, record.sense_map), described, notes)
    check_sense_maps(corpus)
    corpus.refresh_from_db(fields=["revision", "imported", "edition"])
    return added


def _store_fields(corpus: Corpus, given: dict[int, dict[str, str]]) -> int:
    """Adds the values that the instances with these keys lack, and says how many."""
    known = set(FieldValue.objects.filter(instance__lexelt__corpus=corpus).order_by().values_list("instance", "name"))
    new = [(key, name, value) for key in given for name, value in given[key].items() if (key, name) not in known]
    insert_rows(FieldValue, ("instance_id", "name", "value"), new)
    return len(new)


def _lexelts(corpus: Corpus, record: CorpusRecord) -> Words:
    known = {lexelt.name: lexelt for lexelt in corpus.lexelts.all()}
    words = [(known.get(w.name) or Lexelt(corpus=corpus, name=w.name, lemma=w.lemma), w) for w in record.lexelts]
    if known and any(not lexelt.pk or (word.pos and not lexelt.pos) for lexelt, word in words):
        mark_instances_changed(corpus.pk)  # the words are cached with them
    for lexelt, word in words:
        lexelt.pos, lexelt.left_out = lexelt.pos or word.pos, sorted(set(word.left_out))
        lexelt.forms = sorted({*map(form_of, word.forms), *_marked_forms(word)} - {*word.left_out})
    Lexelt.objects.bulk_update([lexelt for lexelt, _ in words if lexelt.pk], ["pos", "forms", "left_out"], 500)
    create_rows(Lexelt, [lexelt for lexelt, _ in words if not lexelt.pk])
    return words


def _marked_forms(word: LexeltRecord) -> Iterator[str]:
    """The targets that a file marked, less the slips: phrases, and rare ones that are nothing like the lemma."""
    marked = (i.context.text[slice(*i.context.spans[0])] for i in word.instances if i.line)
    for form, count in Counter(map(form_of, marked)).items():
        if form.isalpha() and (count > 2 or form[:3] == word.lemma.lower()[:3]):
            yield form


def _links(corpus: Corpus, given: SenseMap) -> int:
    merged = imported_sense_map(corpus)
    known = set(merged.parents)
    for child, (parent, children) in given.parents.items():
        if problem := link(merged, child, parent, children):
            raise InputError(f"With the corpus's own sense map, {problem}.")
    new = [
        SenseLink(corpus=corpus, child=c, parent=p, children=n) for c, (p, n) in given.parents.items() if c not in known
    ]
    create_rows(SenseLink, new)
    return len(new)


def check_sense_maps(corpus: Corpus) -> None:
    """Parents come from several places, each of which may be sound by itself."""
    senses = Sense.objects.filter(
        lexelt__in=Sense.objects.filter(lexelt__corpus=corpus).exclude(parent=None).values("lexelt")
    )
    for lexelt, sense_map in sense_maps(corpus, senses).items():
        forest = SenseMap()
        for child, (parent, children) in sense_map.parents.items():
            if problem := link(forest, child, parent, children):
                raise InputError(
                    f"In the senses of {quote(Lexelt.objects.get(pk=lexelt).name)} there would be {problem}."
                )
