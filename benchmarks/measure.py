"""Timing a command and its processes, and printing the figures as Markdown."""

import os
import platform
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import psutil
import requests

from benchmarks.deployment import Deployment
from benchmarks.public_data import UNSTATED_LANGUAGES, paths


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The resident memory of the largest process, sampled ten times a second."""

    @property
    def cells(self) -> list[str]:
        return [f"{self.seconds:.1f}", f"{self.megabytes:,.0f}"]


def cost_of(installed: Deployment, *command: object) -> Cost:
    started, largest = time.perf_counter(), 0
    process = installed.start(*command)
    while True:
        with suppress(psutil.NoSuchProcess):
            largest = max(largest, *(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.1):
                raise RuntimeError(f"{command} failed:\n{installed.log.read_text()[-2000:]}")
            return Cost(time.perf_counter() - started, largest / 2**20)


def import_flags(folder: str) -> list[object]:
    """The arguments of `import_corpus` for a public corpus."""
    language = ["--language", UNSTATED_LANGUAGES[folder]] if folder in UNSTATED_LANGUAGES else []
    return [*language, *(part for role, found in paths(folder).items() for part in (f"--{role}", *found))]


def seconds_for(browser: requests.Session, url: str) -> float:
    started = time.perf_counter()
    if (status := browser.get(url, allow_redirects=False).status_code) != 200:
        raise RuntimeError(f"{url} answered {status}.")
    return time.perf_counter() - started


def percentile(seconds: list[float], share: int = 95) -> str:
    """In milliseconds."""
    return f"{1000 * np.percentile(seconds, share):,.0f}"


def print_machine() -> None:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}.")


def print_table(title: str, columns: Iterable[str], rows: Iterable[tuple[str, Sequence[str]]]) -> None:
    header = ["", *columns]
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---{'|---:' * (len(header) - 1)}|")
    for label, cells in rows:
        print(f"| {' | '.join([label, *cells])} |", flush=True)
