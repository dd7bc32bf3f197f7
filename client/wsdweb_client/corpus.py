"""A corpus, and all that starts from one."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from wsdweb_client import endpoints, frames, jobs, systems, uploads
from wsdweb_client.campaign import Campaign
from wsdweb_client.connection import Connection, Record
from wsdweb_client.errors import WsdwebError, note
from wsdweb_client.run import Run


class Corpus:
    """Instances, senses and gold. Keyword `filters` and `options` are those of the REST route."""

    def __init__(self, api: Connection, details: Record) -> None:
        self._api = api
        self.id: int = details["id"]
        self.name: str = details["name"]
        self._path = f"corpora/{self.id}/"

    def __repr__(self) -> str:
        return f"<Corpus {self.id}: {self.name}>"

    @property
    def url(self) -> str:
        """Its page."""
        return f"{self._api.url}/{self._path}"

    def instances(self, split: str | None = None, limit: int | None = None, **filters: object) -> pd.DataFrame:
        """The instances with their latest gold. `context[start:end]` is the target."""
        return frames.frame(self._api.pages(f"{self._path}instances/", limit, split=split, **filters), frames.LISTED)

    def instance(self, instance: object) -> "pd.Series[Any]":
        """One instance, by its key or any row that has it."""
        found = self._api.get(f"instances/{frames.instance_key(instance)}/")
        return frames.frame([found], frames.LISTED).iloc[0].drop("history")

    def senses(self) -> pd.DataFrame:
        """Each word's senses, with their definitions and their counts in each split."""
        words = self._api.pages(f"{self._path}words/")
        found = (sense | {"lexelt": word["name"], "sense": sense["id"]} for word in words for sense in word["senses"])
        return frames.frame(found, frames.SENSES).drop(columns="id", errors="ignore")

    def tasks(self, split: str | None = None, **filters: object) -> list[Record]:
        """The instances as Label Studio's tasks, with no predictions. `add` takes its exports back."""
        return list(self._api.get(f"{self._path}export/", format="label-studio", split=split, **filters))

    def labelling_config(self) -> str:
        """The XML that sets up a Label Studio project for these tasks, and for a run's."""
        return self._api.send("GET", f"{self._path}export/", params={"format": "label-studio-config"}).text

    def add(
        self,
        *files: uploads.Source,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        per_word: int | None = None,
        **by_role: uploads.Sources,
    ) -> None:
        """Add files, folders or DataFrames, as `Client.create_corpus` takes them. `answers=` adds answer files."""
        named, roles = uploads.named_files({"": files, **by_role})
        uploads.send(self._api, named, roles, self.id, encoding=encoding, columns=columns, per_word=per_word)

    def add_system(self, name: str, answers: pd.DataFrame, *, replace: bool = False) -> None:
        """Upload a system's answers, which every run then scores and compares.

        `answers` are rows of `instances` with a `sense`, a `distribution` ({sense: probability}) or both, and
        perhaps a `confidence` and a `rationale`. A missing sense abstains. Another call may add another split.
        """
        systems.upload(self._api, self.id, name, answers, replace)

    def systems(self, **filters: object) -> pd.DataFrame:
        """Everything that answers: the uploaded systems, and those of each run."""
        found = frames.frame(self._api.pages("systems/", None, corpus=self.id, **filters), frames.SYSTEMS)
        return found.drop(columns="coverage", errors="ignore")  # `Run.scores` has it

    def delete_system(self, name: str) -> None:
        self._api.delete(f"systems/{self._uploaded_key(name)}/")

    def train(self, preset: str | None = None, *, wait: bool = True, **options: object) -> Run:
        """Train an ensemble on the latest gold."""
        run = Run(self._api, self._api.post("runs/", corpus=self.id, preset=preset, **options))
        return run.wait() if wait else run

    def combine(self, systems: Iterable[int | str], combiner: str = "vote", **options: object) -> Run:
        """Combine stored systems with no retraining. Give uploaded ones by name, and any by its `id` in `systems`."""
        keys = [self._uploaded_key(each) if isinstance(each, str) else int(each) for each in systems]
        started = self._api.post("runs/combine/", corpus=self.id, systems=keys, combiner=combiner, **options)
        return Run(self._api, started).wait()

    def _uploaded_key(self, name: str) -> int:
        if (system := systems.find_uploaded(self._api, self.id, name)) is None:
            raise WsdwebError(f"{self.name} has no uploaded system {name!r}.")
        return int(system["id"])

    def allow(self, endpoint: str, allowed: bool = True) -> None:
        """Let its text go to a language model's endpoint, which an administrator has registered, or withdraw that."""
        key = endpoints.key_of(self._api, self.id, endpoint)
        self._api.post(f"{self._path}endpoints/", endpoint=key, allowed=allowed)

    def runs(self) -> pd.DataFrame:
        """The runs, newest first, with the consensus's recall on `train` and `test`."""
        found = (run | run["scores"] for run in self._api.pages("runs/", corpus=self.id))
        return frames.frame(found, frames.RUNS).drop(columns=["config", "scores", "predates"], errors="ignore")

    def run(self, id: int | None = None) -> Run:
        """A run by its id. By default the latest that has not failed or been cancelled, once it has finished."""
        if id is not None:
            details = self._api.get(f"runs/{int(id)}/")
            if details["corpus"] != self.id:
                raise WsdwebError(f"Run {id} is not of {self.name}.")
            return Run(self._api, details)
        for details in self._api.pages("runs/", corpus=self.id):
            if details["state"] not in ("failed", "cancelled"):
                return Run(self._api, details).wait()
        raise WsdwebError(f"{self.name} has no run yet. Train one.")

    def decide(self, instance: object, senses: str | Sequence[str], reason: str = "", **options: object) -> int:
        """Give an instance, by its row or key, these senses as its gold. Returns the decision's id, for `undo`."""
        key, names = frames.instance_key(instance), [senses] if isinstance(senses, str) else list(senses)
        return int(self._api.post("decisions/", instance=key, senses=names, reason=reason, **options)["id"])

    def undo(self, decision: int) -> None:
        """Restore the gold that the instance had before the decision."""
        self._api.post(f"decisions/{int(decision)}/undo/")

    def history(self) -> pd.DataFrame:
        """Every change to the gold, with its source, author and reason."""
        return frames.frame(self._api.lines(f"{self._path}history/", format="jsonl"), frames.HISTORY)

    def start_campaign(
        self, name: str, instances: pd.DataFrame | Iterable[int] | None = None, **options: object
    ) -> Campaign:
        """Open a campaign on these instances in this order or, with none given, on those that the latest run doubts."""
        if isinstance(instances, pd.DataFrame):
            instances = instances["instance"]
        keys = None if instances is None else list(dict.fromkeys(map(frames.instance_key, instances)))
        details = self._api.post("campaigns/", corpus=self.id, name=name, instances=keys, **options)
        if keys and (passed_over := len(keys) - details["progress"]["instances"]) > 0 and "budget" not in options:
            note(f"Instances left out as settled, in another campaign or outside the options: {passed_over:,}.")
        return Campaign(self._api, details)

    def campaigns(self) -> pd.DataFrame:
        """The campaigns, newest first."""
        found = (each | each["progress"] for each in self._api.pages("campaigns/", corpus=self.id))
        return frames.frame(found, frames.CAMPAIGNS)[[*frames.CAMPAIGNS]]

    def campaign(self, id: int) -> Campaign:
        details = self._api.get(f"campaigns/{int(id)}/")
        if details["corpus"] != self.id:
            raise WsdwebError(f"Campaign {id} is not of {self.name}.")
        return Campaign(self._api, details)

    def judgements(self, **options: object) -> pd.DataFrame:
        """The judgements of all its campaigns, the changed and undone ones too."""
        return frames.frame(self._api.lines(f"{self._path}judgements/", format="jsonl", **options), frames.JUDGEMENTS)

    def labels(self, **options: object) -> pd.DataFrame:
        """Each judged instance's `votes`, and the `estimate` of each sense's probability."""
        return frames.frame(self._api.lines(f"{self._path}labels/", format="jsonl", **options), frames.LABELS)

    def release(self, name: str, licence: str, to: str | os.PathLike[str] | None = None, **options: object) -> Record:
        """Name the latest gold as a release, and save its archive as the file `to`, if that is given."""
        if to is not None and not Path(to).parent.is_dir():
            raise FileNotFoundError(f"There is no folder {Path(to).parent}.")
        started = self._api.post("releases/", corpus=self.id, name=name, licence=licence, **options)
        release = jobs.wait(self._api, f"releases/{started['id']}/", f"Release {name}")
        if to is not None:
            self.save_release(release["name"], to)
        return release

    def save_release(self, name: str, to: str | os.PathLike[str]) -> None:
        """Save a release's zip archive, having checked it against its checksum."""
        release = next((each for each in self._api.pages("releases/", corpus=self.id) if each["name"] == name), None)
        if release is None:
            raise WsdwebError(f"{self.name} has no release {name!r}.")
        archive = self._api.send("GET", f"releases/{release['id']}/archive/").content
        if hashlib.sha256(archive).hexdigest() != release["sha256"]:
            raise WsdwebError(f"The archive of {name} came damaged. Try again.")
        Path(to).write_bytes(archive)

    def delete(self) -> None:
        """Delete it for good, with its runs, campaigns and releases."""
        self._api.delete(self._path)
