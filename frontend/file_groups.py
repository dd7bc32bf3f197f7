"""Puts an upload's like files on one row of its page, so that SemCor's 352 are three choices."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from posixpath import dirname

from corpora.models import UploadedFile

_LISTED_SINGLY = 20
"""An upload of no more files than this has a row for each."""


@dataclass(frozen=True)
class FileGroup:
    files: list[UploadedFile]

    @property
    def first(self) -> UploadedFile:
        """Its menus stand for those of them all."""
        return self.files[0]

    @property
    def folder(self) -> str:
        return dirname(self.first.name)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def preview(self) -> str:
        """Only text beyond ASCII shows a wrong encoding."""
        return next((file.preview for file in self.files if not file.preview.isascii()), self.first.preview)


def group_files(files: list[UploadedFile], singly: bool = False) -> list[FileGroup]:
    """Files go together if they share a folder and are read alike. One with a problem stands alone."""
    groups: dict[Hashable, list[UploadedFile]] = defaultdict(list)
    for file in files:
        is_alone = singly or file.problem or len(files) <= _LISTED_SINGLY
        reading = (file.role, file.format, *file.header, *sorted(file.columns.items()))
        groups[file.pk if is_alone else (dirname(file.name), reading)].append(file)
    return [FileGroup(alike) for alike in groups.values()]
