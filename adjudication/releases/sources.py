"""The data cards that come with imported releases. Later releases pass them on."""

from collections.abc import Callable

from corpora.formats.parts.limits import MAX_CARD_LENGTH
from corpora.formats.source import Source
from corpora.models import Upload
from jobs.kinds import Assignment


def import_cards(upload: Upload, sources: list[Source], task: Assignment) -> Callable[[], list[str]]:
    """Check the data cards of an upload, and return the step that stores them."""
    corpus = upload.corpus
    assert corpus
    for source in sources:
        if len(source.text) > MAX_CARD_LENGTH:
            raise source.error(
                f"a data card has at most {MAX_CARD_LENGTH:,} characters", source.line_at(MAX_CARD_LENGTH)
            )

    def store() -> list[str]:
        for source in sources:
            corpus.source_cards.get_or_create(text=source.text, defaults={"revision": corpus.revision})
        return []

    return store
