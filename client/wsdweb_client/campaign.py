"""A campaign, as its manager sees it."""

import pandas as pd

from wsdweb_client import frames
from wsdweb_client.connection import Connection, Record


class Campaign:
    """Instances that annotators are asked to judge."""

    def __init__(self, api: Connection, details: Record) -> None:
        self._api = api
        self.details = details
        """The server's record, as it was when last read."""
        self.id: int = details["id"]
        self._path = f"campaigns/{self.id}/"

    def __repr__(self) -> str:
        return f"<Campaign {self.id}: {self.details['name']}, {self.details['progress']['instances']:,} instances>"

    @property
    def url(self) -> str:
        """Its page."""
        return f"{self._api.url}/{self._path}"

    def progress(self) -> Record:
        """Its counts now: `instances`, `states`, `judgements` and `flags`."""
        self.details = self._api.get(self._path)
        return dict(self.details["progress"])

    def items(self, limit: int | None = None, **filters: object) -> pd.DataFrame:
        """The judged instances with their judgements, or those of a `state` such as `open` or `conflict`."""
        found = frames.frame(self._api.pages(f"{self._path}items/", limit, **filters), frames.ITEMS)
        return found.drop(columns="classifiers", errors="ignore")  # `Run.answers` has those

    def judgements(self) -> pd.DataFrame:
        """Every judgement, the changed and undone ones too."""
        return frames.frame(self._api.lines(f"{self._path}export/", format="jsonl"), frames.JUDGEMENTS)

    def agreement(self, **filters: object) -> dict[str, pd.DataFrame]:
        """The tables on how its annotators agree, by key."""
        return frames.tables(self._api.get(f"{self._path}agreement/", **filters))

    def pause(self) -> None:
        self.details = self._api.post(f"{self._path}pause/")

    def resume(self) -> None:
        self.details = self._api.post(f"{self._path}resume/")

    def close(self) -> None:
        """End the judging for good. Conflicts can still be decided."""
        self.details = self._api.post(f"{self._path}close/")
