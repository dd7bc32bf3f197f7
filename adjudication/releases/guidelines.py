"""Guidelines that come as files. A first line `# Name` names their campaign, as in a release."""

import re
from collections.abc import Callable

from adjudication.models import Campaign, Origin
from corpora.formats.source import Source
from corpora.models import Upload
from jobs.kinds import Assignment


def import_guidelines(upload: Upload, sources: list[Source], task: Assignment) -> Callable[[], list[str]]:
    """Read guidelines, and return the step that gives them to their campaigns, or to new closed ones."""
    corpus, texts = upload.corpus, dict(map(_read, sources))
    assert corpus

    def store() -> list[str]:
        for name, text in texts.items():
            named = corpus.campaigns.filter(name=name)
            if named.filter(guidelines=text).exists():
                continue
            filled_in = named.filter(guidelines="").update(guidelines=text)
            if not filled_in:
                closed = {"order": Origin.IMPORTED, "state": Campaign.State.CLOSED}
                corpus.campaigns.create(name=name, guidelines=text, author=upload.owner, **closed)
        return []

    return store


def _read(source: Source) -> tuple[str, str]:
    most = Campaign._meta.get_field("guidelines").max_length or 0
    titled = re.fullmatch(r"# (.+)\n+([\s\S]*)", source.text)
    name, text = titled.groups() if titled else (source.stem, source.text)
    if len(text.strip()) > most:
        raise source.error(f"guidelines have at most {most:,} characters", source.line_at(most))
    return name.strip()[:100], text.strip()
