"""The speed of each way to multiply on this processor, and what 8 bits do to the presets' encoders.

python -m benchmarks.arithmetic [--windows N] [--encoders NAME…]

Times are of the processor, on one thread. Loading a model is not timed.
"""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from benchmarks.measure import print_machine, print_table
from benchmarks.words import load_words
from corpora.text.arrays import Floats
from ensemble.encoders import LARGE_ENGLISH, MULTILINGUAL, SMALL_MULTILINGUAL
from ensemble.encoders.bert_backend import BertBackend
from ensemble.encoders.encoder import MOST_PIECES, SAMPLE, pool
from ensemble.encoders.families import architecture_of
from ensemble.encoders.graphs import Graph
from ensemble.encoders.models import TOKENISER, locate
from ensemble.encoders.pieces import Pieces, Splitter
from ensemble.encoders.weights import Weights
from ensemble.encoders.windows import window_of

PIECES, INPUTS, OUTPUTS = 256, 1024, 4096
"""The largest product of roberta-large."""
BLOCK = 128


def _floats(graph: Graph) -> str:
    return graph.add("MatMul", "rows", np.ones((INPUTS, OUTPUTS), np.float32))


def _bytes(weight_type: type[np.integer], graph: Graph) -> str:
    rows = graph.add("QuantizeLinear", "rows", np.float32(1), np.uint8(128))
    weight, scales = np.ones((INPUTS, OUTPUTS), weight_type), np.ones(OUTPUTS, np.float32)
    return graph.add("com.microsoft.MatMulIntegerToFloat", rows, weight, np.float32(1), scales, np.uint8(128))


def _blocks(graph: Graph) -> str:
    weight = np.ones((OUTPUTS, INPUTS // BLOCK, BLOCK // 2), np.uint8)
    scales = np.ones(OUTPUTS * INPUTS // BLOCK, np.float32)
    sizes = {"K": INPUTS, "N": OUTPUTS, "bits": 4, "block_size": BLOCK}
    return graph.add("com.microsoft.MatMulNBits", "rows", weight, scales, accuracy_level=4, **sizes)


WAYS: dict[str, Callable[[Graph], str]] = {
    "32-bit floats": _floats,
    "Unsigned by unsigned 8 bits": partial(_bytes, np.uint8),
    "Unsigned by signed 8 bits": partial(_bytes, np.int8),
    "8 bits by blocks of 4 bits": _blocks,
}


def products() -> None:
    sessions, rows = {}, np.ones((PIECES, INPUTS), np.float32)
    for way, add in WAYS.items():
        graph = Graph("rows")
        sessions[way] = graph.start(add(graph))
    seconds: dict[str, list[float]] = {way: [] for way in WAYS}
    for _ in range(9):  # by turns, so that a busy machine slows all alike
        for way, session in sessions.items():
            started = time.process_time()
            session.run(None, {"rows": rows})
            seconds[way].append(time.process_time() - started)
    speeds = [(way, [f"{PIECES * INPUTS * OUTPUTS / np.median(seconds[way]) / 1e9:.0f}"]) for way in WAYS]
    print_table("Products", ["Billions of multiplications a second"], speeds)


def _encode(backend: BertBackend, texts: Sequence[Pieces]) -> tuple[Floats, float]:
    """The targets' vectors, and the pieces a second."""
    started = time.process_time()
    found = {at: pool(states, texts[at].target)[0] for at, states in backend.states([text.ids for text in texts])}
    speed = sum(len(text.ids) for text in texts) / (time.process_time() - started)
    return np.array([found[at] for at in range(len(texts))], float), speed


def compare(name: str, count: int) -> list[str]:
    """On a seeded sample of windows. Cosines are of centred vectors, as the members' are."""
    files = locate(name)
    if not (architecture := architecture_of(files.config)):
        raise SystemExit(f"{name} is not of the BERT family.")
    words = load_words("senseval2-english" if name == LARGE_ENGLISH else "senseval2-spanish")
    contexts = random.Random(0).sample([context for word in words for context in word.contexts], count)
    splitter, weights = Splitter(files.folder / TOKENISER, MOST_PIECES), Weights(files.weight_files)
    texts = [splitter.split(window_of(context)) for context in contexts]
    exact, slow = _encode(BertBackend(weights, architecture, None), texts)
    rough, fast = _encode(BertBackend(weights, architecture, splitter.split(SAMPLE).ids), texts)
    exact, rough = exact - exact.mean(axis=0), rough - exact.mean(axis=0)
    cosines = (exact * rough).sum(axis=1) / np.linalg.norm(exact, axis=1) / np.linalg.norm(rough, axis=1)
    return [f"{slow:,.0f}", f"{fast:,.0f}", f"{cosines.mean():.4f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="The speed of each way to multiply, and the cost of 8 bits.")
    parser.add_argument("--windows", type=int, default=24, metavar="N")
    parser.add_argument("--encoders", nargs="*", default=[SMALL_MULTILINGUAL, MULTILINGUAL, LARGE_ENGLISH])
    given = parser.parse_args()
    print_machine()
    products()
    columns = ["Pieces a second, in floats", "In 8 bits", "Mean cosine of the two vectors"]
    print_table("Encoders", columns, ((f"`{name}`", compare(name, given.windows)) for name in given.encoders))
