"""A run: its results as DataFrames, and ways to build on it."""

from typing import Self

import pandas as pd

from wsdweb_client import endpoints, frames, jobs, members, systems
from wsdweb_client.connection import Connection, Record, given
from wsdweb_client.errors import note


class Run:
    """A trained ensemble, or a combination of systems. Keyword `filters` are those of the REST route."""

    def __init__(self, api: Connection, details: Record) -> None:
        self._api = api
        self.details = details
        """The server's record, as it was when last read: its `config`, `revision`, `state` and more."""
        self.id: int = details["id"]
        self._path = f"runs/{self.id}/"

    def __repr__(self) -> str:
        config = self.details["config"]
        return f"<Run {self.id}: {config.get('preset') or config.get('label')}, {self.details['state']}>"

    @property
    def url(self) -> str:
        """Its page."""
        return f"{self._api.url}/{self._path}"

    def wait(self, timeout: float | None = None) -> Self:
        """Wait until it has finished. Raises `JobFailed` if it fails or is cancelled."""
        self.details = jobs.wait(self._api, self._path, f"Run {self.id}", timeout)
        return self

    def scores(self, **filters: object) -> pd.DataFrame:
        """Every system's scores on each split, as fractions. Those on `train` are cross-validated."""
        return frames.frame(self._api.get(f"{self._path}scores/", **filters), frames.SCORES)

    def predictions(self, system: str = "consensus", split: str = "all", **filters: object) -> pd.DataFrame:
        """A system's answer for every instance. `sense` is missing where it abstained."""
        if filters:
            chosen = None if split == "all" else split
            records = self._api.pages(f"{self._path}predictions/", None, system=system, split=chosen, **filters)
            return frames.frame(records, frames.PREDICTIONS)
        lines = self._api.lines(f"{self._path}export/", system=system, split=split, format="jsonl")
        return frames.frame(lines, frames.PREDICTIONS)

    def disagreements(self, system: str | None = None, limit: int | None = None, **filters: object) -> pd.DataFrame:
        """Where a member dissents or a given `system` differs from the consensus, least consensus first."""
        if system not in (None, "consensus"):
            filters = {"system": system, "other": "consensus"} | filters
        return frames.frame(self._api.pages(f"{self._path}disagreements/", limit, **filters), frames.CASES)

    def tasks(self, limit: int | None = None, **filters: object) -> list[Record]:
        """The disagreements outside the test split, as Label Studio's tasks. `min_dissenters=0` gives all instances."""
        return list(self._api.get(f"{self._path}tasks/", limit=limit, **filters))

    def queue(self, limit: int | None = None, **filters: object) -> pd.DataFrame:
        """The undecided instances, in the order that an adjudicator should see them."""
        return frames.frame(self._api.pages(f"{self._path}queue/", limit, **filters), frames.CASES)

    def suspects(self, limit: int | None = None, **filters: object) -> pd.DataFrame:
        """Labelled instances, the likeliest wrong label first."""
        return frames.frame(self._api.pages(f"{self._path}suspects/", limit, **filters), frames.SUSPECTS)

    def answers(self, instance: object) -> pd.DataFrame:
        """What each system said of one instance, which is given as its row or its key."""
        found = self._api.get(f"{self._path}instances/{frames.instance_key(instance)}/")
        return frames.frame(found["systems"], frames.ANSWERS)

    def report(self, name: str, **filters: object) -> dict[str, pd.DataFrame]:
        """The tables of a report such as `leaderboard`, `agreement` or `weights`, by key."""
        return frames.tables(self._api.get(f"{self._path}reports/{name}/", **filters))

    def soft_scores(self, **filters: object) -> dict[str, pd.DataFrame]:
        """Every system's scores against the judges' distributions: a table for `votes`, and one for `estimate`."""
        return frames.tables(self._api.get(f"{self._path}soft-scores/", **filters))

    def tag(self, text: str, **options: object) -> pd.DataFrame:
        """Tag new text, which is not stored. Targets may be marked as `[[word]]`."""
        body = given({"text": text, **options})
        reply = self._api.send("POST", f"{self._path}predict/", json=body, changes_nothing=True).json()
        if reply["note"]:
            note(reply["note"])
        tags = [tag | {"context": reply["text"], "spans": [tag["span"]]} for tag in reply["tags"]]
        return frames.frame(tags, frames.TAGS).drop(columns=["form", "span"], errors="ignore")

    def dataset(self) -> pd.DataFrame:
        """What its members were given. Only the instances that they trained on have `gold`, and a `fold` of 1 to 5."""
        return frames.frame(self._api.lines(f"{self._path}dataset/"), frames.DATASET)

    def add_member(
        self,
        name: str,
        model: members.ModelOrMaker,
        *,
        per_word: bool = True,
        inner: bool = True,
        combiner: str | None = None,
        replace: bool = False,
    ) -> "Run":
        """Train a model here on this run's folds, and return a new run that has it among the members.

        `model` has `fit` and `predict_proba` (see `members.Model`), or is a function that makes such an object.
        A fresh copy is fitted 16 times for each word or, without `per_word`, for all words together. Without
        `inner` it is fitted 6 times, and the new run's cross-validated score may be a little high.
        The `combiner` is by default that of this run's consensus.
        """
        corpus = self.details["corpus"]
        systems.check_name(name)
        if not replace and systems.find_uploaded(self._api, corpus, name):
            raise ValueError(f"The corpus already has a system {name!r}. Choose another name, or pass replace=True.")
        dataset = self.wait().dataset()
        if dataset["fold"].isna().all():
            advice = "Upload its answers with `corpus.add_system`, and combine them with `corpus.combine`."
            raise ValueError(f"Run {self.id} had no labels, so there is nothing to fit a model on. {advice}")
        answers = members.cross_validate(model, dataset, per_word, inner, self._api.progress)
        added = systems.upload(self._api, corpus, name, answers, replace)
        joined = self._api.post(f"{self._path}join/", systems=[added["id"]], combiner=combiner)
        return Run(self._api, joined).wait()

    def estimate(self, endpoint: str, **options: object) -> Record:
        """The requests and tokens that `ask` would take, and an `example` of the prompts. Nothing is sent there."""
        found: Record = self._api.post("inquiries/estimate/", **self._inquiry(endpoint, options))
        return found

    def ask(self, endpoint: str, *, wait: bool = True, **options: object) -> "Run":
        """Ask a language model where this run is least sure, and return a new run that weighs its answers in.

        `endpoint` is the name of one that the corpus allows: see `Corpus.allow`.
        """
        if "trial" in options:
            raise ValueError("A trial makes no run. Start one from the run's page, or give a small `max_requests`.")
        inquiry = self._api.post("inquiries/", **self._inquiry(endpoint, options))
        run = Run(self._api, self._api.get(f"runs/{inquiry['run']}/"))
        if not wait:
            return run
        run.wait()
        if self._api.get(f"inquiries/{inquiry['id']}/")["capped"]:
            note(f"The cap stopped run {run.id} before it had asked about every chosen instance.")
        return run

    def _inquiry(self, endpoint: str, options: Record) -> Record:
        return {"run": self.id, "endpoint": endpoints.key_of(self._api, self.details["corpus"], endpoint), **options}

    def retrain(self, wait: bool = True) -> "Run":
        """A new run with this one's configuration and the latest gold."""
        run = Run(self._api, self._api.post(f"{self._path}retrain/"))
        return run.wait() if wait else run

    def cancel(self) -> None:
        self.details = self._api.post(f"{self._path}cancel/")

    def delete(self) -> None:
        self._api.delete(self._path)
