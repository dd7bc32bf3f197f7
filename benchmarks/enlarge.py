"""Makes large corpora from small ones."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.public_data import load
from corpora.formats.answers import write_answer
from corpora.formats.parts.xml_writer import xml_lines
from corpora.formats.records import InstanceRecord

SWAPPED = 0.2
_WORD = re.compile(r"[a-z]{4,}")


def write_enlarged(folder: Path, times: int, more_words: bool) -> None:
    """SENSEVAL-2 English several times over, as `train.xml`, `test.xml` and `key`.

    In each copy a fifth of the longer words are swapped at random, so that no cache or search for duplicates gains.
    """
    corpus, chance = load("senseval2-english"), random.Random(0)
    by_length = defaultdict(list)
    for word in _WORD.findall(" ".join(i.context.text for lexelt in corpus.lexelts for i in lexelt.instances)):
        by_length[len(word)].append(word)

    def copy_of(instance: InstanceRecord, number: int) -> InstanceRecord:
        kept = [*instance.context.spans, *instance.context.satellites]

        def swap(word: re.Match[str]) -> str:
            stays = chance.random() > SWAPPED or any(word.start() < end and start < word.end() for start, end in kept)
            return word[0] if stays else chance.choice(by_length[len(word[0])])

        context = replace(instance.context, text=_WORD.sub(swap, instance.context.text))
        lexelt = f"{'x' * number}{instance.lexelt}" if more_words else instance.lexelt
        return replace(instance, lexelt=lexelt, id=f"{instance.id}.{number}", context=context)

    def instances(split: str) -> Iterator[InstanceRecord]:
        for lexelt in corpus.lexelts:
            for number in range(times):
                own = (instance for instance in lexelt.instances if instance.split == split)
                yield from (copy_of(instance, number) if number else instance for instance in own)

    folder.mkdir(parents=True)
    test = list(instances("test"))
    (folder / "key").write_text("".join(write_answer(i.lexelt, i.id, i.senses) for i in test if i.senses))
    for name, records in {"train.xml": instances("train"), "test.xml": (replace(i, senses=()) for i in test)}.items():
        with (folder / name).open("w", encoding="utf-8") as file:
            file.writelines(xml_lines("en", records))


def add_predictions(count: int) -> None:
    """Runs inside an installation: gives its one run unlabelled instances, and random answers for them."""
    import numpy as np
    from django.db import connection, transaction

    from corpora.gold.history import mark_instances_changed
    from corpora.models import Instance, Lexelt
    from ensemble.learning.output import Answers
    from ensemble.models import CONSENSUS, System
    from ensemble.predictions.blocks import BlockWriter

    system, words, chance = System.objects.get(name=CONSENSUS), Lexelt.objects.all(), np.random.default_rng(0)
    columns = [connection.ops.quote_name(str(field.column)) for field in Instance._meta.fields[1:]]
    values = [{'"split"': "'unlabelled'", '"name"': "'made.' || n"}.get(column, column) for column in columns]
    insert = (
        f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %s) "
        f"INSERT INTO corpora_instance ({', '.join(columns)}) "
        f"SELECT {', '.join(values)} FROM numbers, corpora_instance WHERE id = %s"
    )
    with transaction.atomic(), connection.cursor() as cursor:
        for word in words:
            cursor.execute(insert, [count // len(words), word.instances.all()[0].pk])
            keys = np.array(word.instances.filter(split="unlabelled").values_list("id", flat=True))
            senses = np.array(word.senses.values_list("id", flat=True))
            spread = chance.dirichlet(np.ones(len(senses)), len(keys))
            writer = BlockWriter()
            writer.add(word.pk, keys, senses, {system.pk: Answers(spread, spread.argmax(1))})
            writer.store()
        mark_instances_changed(system.corpus_id)
