"""What the commands that import files share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from accounts.models import User
from corpora import deletion
from corpora.commands import CorpusCommand
from corpora.formats.parts.archives import Unpacker, unpack_paths
from corpora.formats.parts.registry import ROLES, Proposal
from corpora.formats.parts.remembered_columns import with_remembered
from corpora.formats.records import SPLITS
from corpora.formats.source import Source
from corpora.importing import staging, uploads
from corpora.models import Corpus, Upload
from jobs.lifecycle import without_broker
from jobs.models import Job
from jobs.runner import drain


class ImportCommand(CorpusCommand):
    def import_files(
        self,
        paths: Mapping[str, list[Path]],
        owner: User | None,
        adds_to: Corpus | None,
        choices: uploads.Choices | None = None,
        columns: dict[str, str] | None = None,
        confirm: Callable[[Upload, uploads.Choices], Job] = uploads.confirm,
        processes: int = 1,
    ) -> tuple[Corpus, list[str]]:
        """`paths` are by role; an empty role is worked out. Returns the corpus, and the names of its new files."""
        choices, unpacker = choices or uploads.Choices(), Unpacker()
        sources: list[tuple[Source, Proposal]] = []
        for role, given in paths.items():
            own = [Source(*file, choices.encoding or "", columns or {}) for file in unpack_paths(given, unpacker)]
            proposals = (self._in_role(each, role, adds_to) for each in own) if role else self._propose(own, adds_to)
            sources += zip(own, proposals, strict=True)
        upload = uploads.create(owner, sources, adds_to)
        if columns:
            tables = upload.files.filter(role__in=SPLITS)
            choices = replace(choices, columns={file.pk: columns for file in tables})
        names = [source.name for source, _ in sources]
        sources, own = [], []  # the job reads them again
        try:
            with without_broker():
                self.finish(confirm(upload, choices), processes)
            upload = Upload.objects.select_related("corpus").get(pk=upload.pk)
        finally:
            uploads.discard(Upload.objects.get(pk=upload.pk))
            _tidy_up()
        for note in upload.notes:
            self.stderr.write(note)
        assert upload.corpus
        return upload.corpus, names

    def _in_role(self, source: Source, role: str, adds_to: Corpus | None) -> Proposal:
        if not adds_to or role not in SPLITS:
            return Proposal(role)
        columns = dict(with_remembered(replace(source), adds_to.table_columns).columns)
        if recalled := [f"{field}={name}" for field, name in columns.items() if field not in source.columns]:
            self.stderr.write(f"{source.name}: columns as last chosen: {' '.join(recalled)}")
        return Proposal(role, columns=columns)

    def _propose(self, sources: list[Source], adds_to: Corpus | None) -> Iterator[Proposal]:
        proposals = uploads.proposals_for(sources, adds_to)
        for source, found in zip(sources, proposals, strict=True):
            self.stderr.write(f"{source.name}: {ROLES[found.role].lower()}. {found.problem or found.summary}")
            yield found


def _tidy_up() -> None:
    """Remove what the import staged and did not use, as there may be no worker to do it."""
    with without_broker():
        staging.discard_abandoned()
        for job in Job.objects.filter(kind=deletion.KIND, state=Job.State.QUEUED):
            drain(job.pk)
