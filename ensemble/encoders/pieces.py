"""A window as an encoder's word pieces."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tokenizers import Tokenizer

from ensemble.encoders.windows import Window


@dataclass(frozen=True, slots=True)
class Pieces:
    ids: list[int]
    target: slice
    """Never empty."""


class Splitter:
    def __init__(self, file: Path, limit: int) -> None:
        """`limit` is the most pieces that the model takes, its own marks included."""
        self._tokenizer = Tokenizer.from_file(str(file))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # A text that says "[SEP]" or "</s>" is only text.
        self._tokenizer.encode_special_tokens = True
        self._encode = lru_cache(16)(self._tokenizer.encode)  # a sentence's targets come one after another
        self._limit = limit

    def split(self, window: Window) -> Pieces:
        """A window that is too long loses the pieces furthest from its target."""
        encoding = self._encode(window.text)
        ids, offsets = encoding.ids, encoding.offsets
        body = [index for index, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
        if not body:
            return Pieces(ids or [0], slice(0, 1))
        start, end = len(window.before), len(window.before) + len(window.target)
        target = [index for index in body if offsets[index][0] < end and offsets[index][1] > start]
        # A tokeniser may drop the whole target, as BERT's does a lone accent. The next piece stands in for it.
        target = target or [next((index for index in body if offsets[index][0] >= start), body[-1])]

        opening, closing = ids[: body[0]], ids[body[-1] + 1 :]
        room = self._limit - len(opening) - len(closing)
        spare = max(0, room - len(target))
        first = max(body[0], min(target[0] - spare // 2, body[-1] + 1 - room))
        last, shift = min(first + room, body[-1] + 1), len(opening) - first
        return Pieces(opening + ids[first:last] + closing, slice(target[0] + shift, min(target[-1] + 1, last) + shift))
