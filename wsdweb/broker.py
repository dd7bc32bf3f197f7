"""The embedded broker: kombu's filesystem transport, with messages that appear whole."""

import json
import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """kombu makes the file and then fills it, and a worker that reads it in between stops."""
        path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(payload))
        draft.rename(path)


class Transport(filesystem.Transport):
    Channel = Channel
