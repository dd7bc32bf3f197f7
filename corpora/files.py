"""Bytes in Django's file storage: a folder, or an S3 bucket."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from jobs import leftovers
from jobs.kinds import Outage


@contextmanager
def _storage() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:  # each backend has errors of its own
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise Outage("The file storage is full. Delete old runs or make room, and then try again.") from error
        raise Outage(f"The file storage cannot be used: {getattr(error, 'strerror', None) or error}") from error


def _keep_room(size: int) -> None:
    """Files never take the last of a disk: the database may be on it, and must still record judgements."""
    if isinstance(default_storage, FileSystemStorage):
        settings.MEDIA_ROOT.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(settings.MEDIA_ROOT).free - size < settings.RESERVED_BYTES:
            raise OSError(errno.ENOSPC, "only the reserve is left")


def check() -> None:
    """Raises an outage if the storage is unreachable or full."""
    with _storage():
        _keep_room(0)
        with suppress(FileNotFoundError):
            default_storage.listdir("uploads")


def save(path: str, data: bytes) -> str:
    """Returns the name that the storage chose. Record that in a row: a file that no row names may be half-written."""
    with _storage():
        _keep_room(len(data))
        name = default_storage.save(path, ContentFile(data))
    leftovers.note(partial(delete, name))
    return name


def load(path: str) -> bytes:
    with _storage(), default_storage.open(path) as file:
        return bytes(file.read())


def delete(path: str) -> None:
    default_storage.delete(path)


def _listing(folder: str) -> tuple[list[str], list[str]]:
    try:
        with _storage():
            folders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []
    prefix = f"{folder}/" if folder else ""
    return [prefix + name for name in sorted(folders)], [prefix + name for name in sorted(names)]


def walk(folder: str = "") -> Iterator[str]:
    folders, paths = _listing(folder)
    yield from paths
    for inner in folders:
        yield from walk(inner)


def delete_folder(folder: str) -> None:
    folders, paths = _listing(folder)
    for inner in folders:
        delete_folder(inner)
    for path in paths:
        delete(path)
    with suppress(OSError):  # a worker may just have written there
        delete(folder)
