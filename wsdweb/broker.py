"""The embedded broker: kombu's filesystem transport, with files that appear whole."""

import json
import time
import uuid
from pathlib import Path
from typing import Any

from filelock import FileLock
from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """kombu makes the file and then fills it, and a worker that reads it in between stops."""
        path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(payload))
        draft.rename(path)

    # kombu also makes an exchange's file before it locks it.

    def _queue_bind(self, exchange: str, routing_key: str, pattern: str | None, queue: str) -> None:
        with self._exchanges_lock():
            super()._queue_bind(exchange, routing_key, pattern, queue)

    def get_table(self, exchange: str) -> Any:
        with self._exchanges_lock():
            return super().get_table(exchange)

    def _exchanges_lock(self) -> FileLock:
        return FileLock(f"{self.control_folder}.lock")


class Transport(filesystem.Transport):
    Channel = Channel
