"""How soon a large word's map opens, how well clusters follow senses, and how often a missing sense is pointed out.

python -m benchmarks.maps [speed] [senses] [--cache FILE]

The large word is 5,000 of the uses of “line” and “interest”. Vectors are kept in a file, so only the first run encodes.
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from benchmarks.deployment import cpu_seconds, deployment, wait_for
from benchmarks.few_labels import CORPORA
from benchmarks.kept import DEFAULT_FILE, DiskCache
from benchmarks.measure import print_machine, print_table, seconds_for
from benchmarks.words import KeyedWord, load_words
from corpora.formats.parts.writers import json_line
from ensemble.clusters.missing_senses import fit_no_sense
from ensemble.clusters.word_map import WordMap, draw_map
from ensemble.encoders.vectors import VectorSource
from ensemble.encoders.windows import window_to_encode
from ensemble.learning.config import make_config

USES = 5000
LABELS = 10
_OPENINGS = 7
_FILL_CACHE = """
import sqlite3
from ensemble.models import Vector
kept = sqlite3.connect({path!r}).execute("SELECT key, value FROM kept WHERE key NOT LIKE '%-%'")
Vector.objects.bulk_create([Vector(key, 1, value) for key, value in kept], 250)
"""


def source_for(language: str, cache: Path) -> VectorSource:
    return VectorSource(make_config("standard", language=language).encoders[0], DiskCache(cache))


def report_speed(cache: Path) -> None:
    contexts = [context for word in load_words("line-interest") for context in word.contexts][:USES]
    source_for("en", cache).vectors(list(map(window_to_encode, contexts)))
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        lines = (json_line({"lexelt": "word.n", "context": each.text, "spans": each.spans}) for each in contexts)
        Path(folder, "uses.jsonl").write_text("".join(lines), encoding="utf-8")
        installed.run("import_corpus", "large", "--language", "en", "--unlabelled", "uses.jsonl")
        installed.run("shell", "-c", _FILL_CACHE.format(path=str(cache.resolve())))
        server = installed.serve("wsdweb", "serve", "--workers", 1)
        api, browser = installed.client(), installed.browser()
        started = time.perf_counter()
        api("corpora/1/clusters/", {"word": "word.n"})
        wait_for(lambda: api("corpora/1/clusters/?word=word.n")["status"] == "ready", "the map")
        print(f"Drawn from kept vectors in {time.perf_counter() - started:.1f} s.")
        paths = {"The map": "corpora/1/map/", "A cluster": "corpora/1/map/?cluster=1"}
        paths["The API"] = "api/v1/corpora/1/clusters/?word=word.n"
        rows = [
            (name, _cost(server, lambda: seconds_for(browser, f"{installed.url}/{path}")))  # noqa: B023
            for name, path in paths.items()
        ]
        print_table(f"A word of {len(contexts):,} uses, in ms", ["First", "Median", "The server's CPU"], rows)


def _cost(server: psutil.Process, fetch: Callable[[], float]) -> list[str]:
    before = cpu_seconds(server)
    seconds = [fetch() for _ in range(_OPENINGS)]
    used = (cpu_seconds(server) - before) / _OPENINGS
    return [f"{1000 * each:,.0f}" for each in (seconds[0], median(seconds), used)]


def report_senses(cache: Path) -> None:
    """Each sense that is the commonest of some cluster is left out of the list in turn."""
    rows = []
    for corpus, language in {**CORPORA, "line-interest": "en"}.items():
        source, counts = source_for(language, cache), Counter[str]()
        for word in load_words(corpus):
            counts += _count(word, source)
        ratios = [("in the commonest", "uses"), ("in their cluster's", "uses")]
        ratios += [
            (f"{kind} {by} flagged", f"{kind} {by}") for by in ("defined", "labelled") for kind in ("gone", "listed")
        ]
        cells = [f"{100 * counts[part] / counts[whole]:.0f}" if counts[whole] else "–" for part, whole in ratios]
        rows.append((corpus, cells))
    columns = ["In the word's commonest sense", "In their cluster's"]
    columns += [f"{by}: {kind}" for by in ("Definitions", f"{LABELS} labels") for kind in ("found", "false alarms")]
    print_table("Training uses, and clusters pointed out as a missing sense, in percent", columns, rows)


def _count(word: KeyedWord, source: VectorSource) -> Counter[str]:
    uses = [
        (window_to_encode(context), gold[0]) for context, gold in zip(word.contexts, word.gold, strict=True) if gold
    ]
    word_map = draw_map(word.entry, [window for window, _ in uses], source.vectors)
    senses = np.array([sense for _, sense in uses])
    commonest = [Counter(senses[word_map.clusters == each]).most_common(1)[0] for each in np.unique(word_map.clusters)]
    counts = Counter({"uses": len(senses), "in the commonest": max(Counter(senses).values())})
    counts["in their cluster's"] = sum(size for _, size in commonest)
    main = np.array([sense for sense, _ in commonest])
    for gone in ["", *sorted(set(main) - {"U", "P"})]:
        kind, judged = ("gone", main == gone) if gone else ("listed", ~np.isin(main, ["U", "P"]))
        for by, flagged in _flags(word_map, senses, gone).items():
            counts.update({f"{kind} {by}": int(judged.sum()), f"{kind} {by} flagged": int(flagged[judged].sum())})
    return counts


def _flags(word_map: WordMap, senses: np.ndarray, gone: str) -> dict[str, np.ndarray]:
    """From the other senses' definitions alone, and from a few of their labels alone."""
    none, flags = np.zeros(0, int), {}
    if defined := set(word_map.defined) - {gone}:
        flags["defined"] = fit_no_sense(word_map, defined, {}, none)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isin(senses, [gone, "U"])))[:LABELS]
    if labelled := {str(sense): rows[senses[rows] == sense] for sense in senses[rows]}:
        undefined = replace(word_map, defined=[], fits=word_map.fits[:, :0])
        flags["labelled"] = fit_no_sense(undefined, labelled.keys(), labelled, none)
    return flags


if __name__ == "__main__":
    reports = {"speed": report_speed, "senses": report_senses}
    parser = argparse.ArgumentParser(description="The speed of a map, and how well its clusters follow senses.")
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(reports), help=", ".join(reports))
    parser.add_argument("--cache", type=Path, default=DEFAULT_FILE, help="default: %(default)s")
    given = parser.parse_args()
    print_machine()
    for part in given.parts:
        reports[part](given.cache)
