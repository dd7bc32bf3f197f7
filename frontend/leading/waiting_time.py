"""An estimate of a run's time in words, no more exact than it deserves."""

from corpora.formats.parts.errors import counted
from ensemble.encoders import DOWNLOAD_SIZES
from ensemble.runs.training_time import Estimate


def describe(estimate: Estimate) -> str:
    """As in "About 2 minutes, after a download of 23 MB (judged from 3 runs here)"."""
    download = ""
    if estimate.downloads:
        sizes = [DOWNLOAD_SIZES.get(name) for name in estimate.downloads]
        download = f", after a download of {sizes[0]}" if len(sizes) == 1 and sizes[0] else ", after a download"
    source = f"{counted(estimate.earlier_runs, 'run')} here" if estimate.earlier_runs else "the corpus's size"
    return f"{roughly(estimate.seconds)}{download} (judged from {source})"


def roughly(seconds: float) -> str:
    minutes = seconds / 60
    if seconds < 8:
        return "A few seconds"
    if seconds < 45:
        return f"About {_nearest(seconds, 10)} seconds"
    if minutes < 1.5:
        return "About a minute"
    if minutes < 55:
        return f"About {_nearest(minutes, 1 if minutes < 10 else 5)} minutes"
    return "About an hour" if minutes < 90 else f"About {_nearest(minutes / 60, 1)} hours"


def _nearest(value: float, step: int) -> int:
    return step * round(value / step)
