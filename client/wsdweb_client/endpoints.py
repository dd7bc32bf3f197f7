"""Finding a language model's endpoint by its name."""

from wsdweb_client.connection import Connection
from wsdweb_client.errors import Refused


def key_of(api: Connection, corpus: int, name: str) -> int:
    keys = {endpoint["name"]: int(endpoint["id"]) for endpoint in api.get(f"corpora/{corpus}/endpoints/")}
    if name not in keys:
        names = ", ".join(keys) or "none"
        raise Refused(f"There is no endpoint {name!r}. Administrators have registered: {names}.", 404)
    return keys[name]
