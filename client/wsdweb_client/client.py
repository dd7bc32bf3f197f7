"""The object to start from."""

from collections.abc import Mapping

import pandas as pd

from wsdweb_client import frames, uploads
from wsdweb_client.connection import Connection
from wsdweb_client.corpus import Corpus
from wsdweb_client.errors import Refused


class Client:
    """A wsdweb server, with the rights of a token that is made under Settings there.

    `timeout` is the seconds to wait for a reply, and `progress` shows a bar for each job.
    """

    def __init__(self, url: str, token: str, *, timeout: float = 300, progress: bool = True) -> None:
        self.api = Connection(url, token, timeout, progress)
        """For any other route: `get`, `post`, `pages`, `lines` and `delete`."""

    def __repr__(self) -> str:
        return f"<Client of {self.api.url}>"

    def corpora(self) -> pd.DataFrame:
        """The corpora that you are a member of."""
        return frames.frame(self.api.pages("corpora/"), frames.CORPORA)

    def corpus(self, name: str | int) -> Corpus:
        """A corpus, by its name or its id."""
        if not isinstance(name, str):
            return Corpus(self.api, self.api.get(f"corpora/{int(name)}/"))
        corpora = list(self.api.pages("corpora/"))
        found = [each for each in corpora if each["name"] == name]
        if not found:
            names = ", ".join(each["name"] for each in corpora) or "none"
            raise Refused(f"You are in no corpus called {name!r}. Yours are: {names}.", 404)
        if len(found) > 1:
            ids = ", ".join(str(each["id"]) for each in found)
            raise Refused(f"Several corpora are called {name!r}. Give the id of one: {ids}.", 409)
        return Corpus(self.api, found[0])

    def create_corpus(
        self,
        name: str,
        *files: uploads.Source,
        language: str | None = None,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        per_word: int | None = None,
        **by_role: uploads.Sources,
    ) -> Corpus:
        """Import files, folders, archives or DataFrames as a new corpus.

        The server works out what each of `files` is. To say so yourself, give it by its role: `train=`, `test=`,
        `unlabelled=`, `text=`, `key=`, `inventory=`, `sensemap=` and so on. A DataFrame of instances needs `lexelt`
        and `context`, or `columns` to say which those are.
        """
        named, roles = uploads.named_files({"": files, **by_role})
        choices = {"language": language, "encoding": encoding, "columns": columns, "per_word": per_word}
        upload = uploads.send(self.api, named, roles, corpus=None, name=name, **choices)
        return self.corpus(upload["corpus"])
