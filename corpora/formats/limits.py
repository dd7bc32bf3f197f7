"""How much input is accepted. docs/formats.md states the same figures."""

MAX_UNPACKED_BYTES = 1 << 30
MAX_FILES = 5_000
MAX_ARCHIVE_DEPTH = 3
MAX_CONTEXT_LENGTH = 100_000
MAX_NAME_LENGTH = 255
MAX_SENSES_PER_WORD = 1_000
