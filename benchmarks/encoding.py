"""Encoding SENSEVAL-2 English with MiniLM, beside the plain way. Needs the extra `neural`.

python -m benchmarks.encoding speed [--batches N]
python -m benchmarks.encoding accuracy [--words N]

The plain way is transformers on whole contexts, padded in batches of 32, in file order. Both ways get one thread, read
the same layers and pool them alike. Loading the models is not timed.
"""

import argparse
import random
import time
from collections.abc import Sequence

import numpy as np
import threadpoolctl
import torch
import transformers

from benchmarks.measure import print_machine, print_table
from benchmarks.words import KeyedWord, count_right, load_words, split
from corpora.text.arrays import Floats
from corpora.text.context import Context
from ensemble.encoders import SMALL_ENGLISH
from ensemble.encoders.backend import layers_read
from ensemble.encoders.encoder import load, pool
from ensemble.encoders.models import locate
from ensemble.encoders.vectors import VectorSource
from ensemble.encoders.windows import window_of
from ensemble.learning.config import CONSENSUS, make_config
from ensemble.learning.pipeline import run_in_memory
from ensemble.learning.reading import MemoryCache, encode

ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
"""The model that SMALL_ENGLISH was exported from."""
BATCH = 32
STANDARD = make_config("standard", language="en")


class PlainWay:
    def __init__(self) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(ORIGINAL)
        self._model = transformers.AutoModel.from_pretrained(ORIGINAL).eval()
        self._layers = layers_read(self._model.config.num_hidden_layers)

    def encode(self, batch: Sequence[Context]) -> list[Floats]:
        texts = [context.text for context in batch]
        given = self._tokenizer(
            texts, padding=True, truncation=True, max_length=512, return_offsets_mapping=True, return_tensors="pt"
        )
        offsets, lengths = given.pop("offset_mapping").numpy(), given["attention_mask"].sum(dim=1).tolist()
        with torch.inference_mode():
            hidden = self._model(**given, output_hidden_states=True).hidden_states
        vectors = []
        for row, context in enumerate(batch):
            start, end = context.spans[0]
            # The last piece stands in for a target that was cut off.
            target = np.flatnonzero((offsets[row, :, 0] < end) & (offsets[row, :, 1] > start)).tolist() or [-2]
            states = np.stack([hidden[layer][row, : lengths[row]].numpy() for layer in self._layers])
            vectors.append(pool(states, slice(target[0], target[-1] + 1)))
        return vectors


def speed(words: list[KeyedWord], count: int) -> None:
    # The training file, then the test file.
    contexts = [
        context
        for training in (True, False)
        for word in words
        for context, gold in zip(word.contexts, word.gold, strict=True)
        if bool(gold) == training
    ]
    batches = [contexts[start : start + BATCH] for start in range(0, len(contexts), BATCH)]
    sample = random.Random(0).sample(batches, min(count or len(batches), len(batches)))
    plain, seconds = PlainWay(), np.zeros(2)
    plain.encode(batches[0][:2])
    load(locate(SMALL_ENGLISH))
    for batch in sample:  # by turns, so that a busy machine slows both alike
        started = time.perf_counter()
        plain.encode(batch)
        between = time.perf_counter()
        encode(list(map(window_of, batch)), STANDARD, MemoryCache())
        seconds += (between - started, time.perf_counter() - between)
    size = sum(map(len, sample))
    rows = [
        (way, [f"{spent:.1f}", f"{size / spent:.1f}"])
        for way, spent in zip(("The plain way", "wsdweb"), seconds, strict=True)
    ]
    print_machine()
    print_table(f"{size:,} of {len(contexts):,} instances", ["Seconds", "Instances a second"], rows)
    print(f"\nwsdweb is {seconds[0] / seconds[1]:.1f} times as fast.")


def accuracy(words: list[KeyedWord], count: int) -> None:
    """Padding changes no vector, so here the plain way takes one context at a time, which is quicker."""
    words = random.Random(0).sample(split(words, STANDARD), min(count or len(words), len(words)))
    plain, keys = PlainWay(), VectorSource(SMALL_ENGLISH, MemoryCache())
    contexts = [context for word in words for context in word.contexts]
    theirs = MemoryCache({keys.key(window_of(each)): plain.encode([each])[0].tobytes() for each in contexts})
    rows = []
    for way, cache in (("The plain way", theirs), ("wsdweb", MemoryCache())):
        answers, cells = run_in_memory(words, STANDARD, cache), []
        for labels in ("gold", "key"):
            right = sum(
                count_right(word.senses, answers[word.name][CONSENSUS].best.tolist(), getattr(word, labels))
                for word in words
            )
            cells.append(f"{100 * right / sum(bool(each) for word in words for each in getattr(word, labels)):.2f}")
        rows.append((way, cells))
    print_table(f"`standard` on {len(words)} words, {len(contexts):,} instances", ["Cross-validated", "Test"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Encoding SENSEVAL-2 English with MiniLM, beside the plain way.")
    parser.add_argument("part", choices=["speed", "accuracy"])
    parser.add_argument("--batches", type=int, default=0, metavar="N", help="time a seeded sample of the batches")
    parser.add_argument("--words", type=int, default=0, metavar="N", help="score a seeded sample of the words")
    arguments, corpus = parser.parse_args(), load_words("senseval2-english")
    torch.set_num_threads(1)
    with threadpoolctl.threadpool_limits(1):
        if arguments.part == "speed":
            speed(corpus, arguments.batches)
        else:
            accuracy(corpus, arguments.words)
