"""Replies that have been paid for. They stay until their corpus goes, so that no prompt is paid for twice."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import asdict

from ensemble.language_models.prompts import Prompt
from ensemble.language_models.replies import Outcome, Reading
from ensemble.models import Endpoint, KeptReply

_BATCH = 900


def prompt_key(endpoint: Endpoint, prompt: Prompt) -> str:
    """The address counts as part of the model's name, as many servers answer to any name."""
    return hashlib.sha256(json.dumps([endpoint.url, endpoint.model, prompt.text, prompt.senses]).encode()).hexdigest()


def recall(corpus_id: int, keys: Collection[str], reply_tokens: int) -> dict[str, Reading]:
    """By key. A reply that was cut is worth asking for again only with more room."""
    listed, found = list(keys), {}
    for start in range(0, len(listed), _BATCH):
        for kept in KeptReply.objects.filter(corpus=corpus_id, key__in=listed[start : start + _BATCH]):
            reading = Reading(**kept.reading)
            if reading.outcome != Outcome.CUT or kept.reply_tokens >= reply_tokens:
                found[kept.key] = reading
    return found


def keep(corpus_id: int, readings: Mapping[str, Reading], reply_tokens: int) -> None:
    rows = [
        KeptReply(corpus_id=corpus_id, key=key, reading=asdict(reading), reply_tokens=reply_tokens)
        for key, reading in sorted(readings.items())
    ]
    KeptReply.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["corpus", "key"], update_fields=["reading", "reply_tokens"]
    )
