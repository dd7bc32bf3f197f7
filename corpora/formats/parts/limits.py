"""How much input is accepted. docs/deployment.md states the same figures."""

import os


def _setting(name: str, default: int) -> int:
    """Read here, as `wsdweb score` runs without Django's settings."""
    written = os.environ.get(name) or str(default)
    if not written.isdecimal() or not int(written):
        raise SystemExit(f"{name} is “{written}”, where something like {default} was expected.")
    return int(written)


MAX_UPLOAD_BYTES = _setting("WSDWEB_MAX_UPLOAD_MB", 1024) << 20
MAX_UNPACKED_BYTES = _setting("WSDWEB_MAX_UNPACKED_MB", 1024) << 20
MAX_FILE_BYTES = _setting("WSDWEB_MAX_FILE_MB", 256) << 20
MAX_FILES = _setting("WSDWEB_MAX_FILES", 5_000)
MAX_ARCHIVE_DEPTH = 3
MAX_CONTEXT_LENGTH = 100_000
MAX_CARD_LENGTH = 1_000_000
MAX_NAME_LENGTH = 255
MAX_ANNOTATOR_LENGTH = 150
MAX_RATIONALE_LENGTH = 20_000
MAX_FIELDS = 50
MAX_FIELD_NAME_LENGTH = 60
MAX_SENSES_PER_WORD = 1_000
MAX_LEMMA_WORDS = 10
MAX_TYPED_WORDS_LENGTH = 100_000
MAX_SENTENCE_WORDS = 2_000
MAX_OCCURRENCES = 1_000_000
MAX_SHEET_BYTES = 200 << 20
MAX_SHEET_ROWS = 1 << 20
MAX_SHEET_CELLS = 100_000_000
MAX_JSON_KEYS = 1000

UPLOAD_TOO_LARGE = (
    f"An upload is at most {MAX_UPLOAD_BYTES >> 20:,} MiB. "
    "Put the files in a zip archive, or send some now and add the others to the corpus later."
)
