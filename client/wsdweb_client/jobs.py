"""Waiting for the server's jobs."""

import time

from tqdm.auto import tqdm

from wsdweb_client.connection import Connection, Record
from wsdweb_client.errors import JobFailed, note

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0


def wait(api: Connection, path: str, title: str, timeout: float | None = None) -> Record:
    """Poll the upload, run or release at `path` until its job ends, and return it. Interrupting leaves it running."""
    started, pause = time.monotonic(), _FIRST_PAUSE
    subject: Record = api.get(path)
    with tqdm(total=1, desc=title, bar_format=_BAR, disable=not (api.progress and _is_active(subject))) as bar:
        while _is_active(subject):
            if timeout is not None and time.monotonic() - started > timeout:
                raise TimeoutError(f"{title} has not ended after {timeout:g} s. It goes on at the server.")
            time.sleep(pause)
            pause = min(1.5 * pause, _LONGEST_PAUSE)
            subject = api.get(path)
            bar.n = subject["job"]["fraction"]
            bar.set_postfix_str(_activity(subject["job"]))
    job = subject["job"]
    if job["state"] != "finished":
        raise JobFailed(job["error"] or f"{title} was {job['state']}.")
    for failure in job["failures"]:
        note(f"{title} finished without {failure['name']}: {failure['error']}")
    return subject


def _is_active(subject: Record) -> bool:
    return subject["job"]["state"] not in ("finished", "failed", "cancelled")


def _activity(job: Record) -> str:
    if job["needs_worker"]:
        return "waiting, as the server has no worker"
    return "done" if job["state"] == "finished" else str(job["stage"])
