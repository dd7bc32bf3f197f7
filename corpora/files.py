"""Bytes in Django's file storage."""

from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage


def save(path: str, data: bytes) -> str:
    """Returns the name that the storage chose. Record that in a row: a file that no row names may be half-written."""
    return default_storage.save(path, ContentFile(data))


def load(path: str) -> bytes:
    with default_storage.open(path) as file:
        return bytes(file.read())


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for name in folders:
            delete_folder(f"{folder}/{name}")
        for name in files:
            default_storage.delete(f"{folder}/{name}")
    with suppress(OSError):  # a worker may just have written there
        default_storage.delete(folder)
