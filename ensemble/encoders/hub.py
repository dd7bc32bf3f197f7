"""Ask the Hugging Face hub for a model's files, and say plainly why when that fails."""

import io
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple

from ensemble.encoders import PINNED_COMMITS, EncoderError

LAUNCH_SECONDS, DOWNLOAD_SECONDS = 4, 60
"""How long the hub has to answer. Someone is waiting for a launch, but not for a job."""
_TRIES = 3


class Listing(NamedTuple):
    files: list[str]
    config: dict[str, Any]
    """The little of config.json that the hub tells, such as `model_type`. A mirror may tell nothing."""


def cached_file(name: str, file: str) -> Path | None:
    """Where the file lies in the hub's cache on this machine, in a folder that is named after its commit."""
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(name, file, revision=PINNED_COMMITS.get(name))
    except ValueError as error:
        raise EncoderError(f"“{name}” is neither a folder nor the name of a Hugging Face model.") from error
    return Path(found) if isinstance(found, str) else None


def list_model(name: str, seconds: int) -> Listing:
    from huggingface_hub import model_info

    try:
        found = model_info(name, revision=PINNED_COMMITS.get(name), timeout=seconds)
    except Exception as error:  # the hub's versions use different HTTP clients, whose errors share no other base
        reason = _refusal(name, error) or "Hugging Face can't be reached."
        raise EncoderError(f"The encoder “{name}” is not on disk, and {reason}") from error
    return Listing([file.rfilename for file in found.siblings or []], found.config or {})


def fetch(name: str, file: str, commit: str | None = None, progress: Callable[[float], None] | None = None) -> Path:
    """Download a file of a commit: by default the pinned one, or else the latest. It is cached whole or not at all.

    The hub's client resumes a cut download: by itself in later versions, and in earlier ones when it is asked again.
    """
    from huggingface_hub import hf_hub_download

    interruptions: list[Exception] = []

    def report(share: float) -> None:
        try:
            if progress:
                progress(share)
        except Exception as interruption:  # such as a cancelled job's
            interruptions.append(interruption)
            raise

    revision = commit or PINNED_COMMITS.get(name)
    for _ in range(_TRIES):
        try:
            bar = _bar(report)
            return Path(hf_hub_download(name, file, revision=revision, etag_timeout=DOWNLOAD_SECONDS, tqdm_class=bar))
        except Exception as error:
            if interruptions:
                raise interruptions[0] from None
            if reason := _refusal(name, error) or _disk_fault(file, error):
                raise EncoderError(f"The encoder “{name}” was not downloaded: {reason}") from error
    raise EncoderError(
        f"The encoder “{name}” was not downloaded: the connection was cut while fetching {file}. "
        "Try again; the files that came whole are kept."
    )


def _disk_fault(file: str, error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return f"{file} can't be written ({error.strerror}). Make room, or set HF_HOME to another folder."
    return ""


def _refusal(name: str, error: BaseException) -> str:
    """What the hub's answer means, or nothing if there was no answer."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status is None:
        return _refusal(name, error.__cause__) if error.__cause__ else ""
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return "Hugging Face is limiting requests (HTTP 429). Try again in a few minutes, or set HF_TOKEN."
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return f"Hugging Face is unavailable (HTTP {status}). Try again later."
    if name in PINNED_COMMITS:
        commit = PINNED_COMMITS[name][:7]
        return f"Hugging Face did not offer its commit {commit} (HTTP {status}). Check HF_ENDPOINT and HF_TOKEN."
    # The hub answers 401 both for a private model and for one that doesn't exist.
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return f"Hugging Face did not offer it (HTTP {status}). Check the name; a private or gated one needs HF_TOKEN."
    return f"Hugging Face did not offer it (HTTP {status}). Check the name."


def _bar(progress: Callable[[float], None]) -> Any:
    """A progress bar for the hub's client that draws nothing, and reports instead."""
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, total: float | None = None, initial: float = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            before, self.n = self.n, self.n + (n or 0)
            if self.total and 100 * self.n // self.total > 100 * before // self.total:
                progress(min(1.0, self.n / self.total))

    return Reporter
