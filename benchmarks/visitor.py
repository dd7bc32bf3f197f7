"""A signed-in visitor who times a running server's pages."""

import time

import numpy as np
import requests

from benchmarks.deployment import Deployment

_SESSION = """
from django.test import Client; from accounts.models import User
client = Client(); client.force_login(User.objects.get(username="operator")); print(client.cookies["sessionid"].value)
"""


class Visitor:
    """Signs in as the administrator that `Deployment.client` makes."""

    def __init__(self, installed: Deployment) -> None:
        self._url, self._browser = installed.url, requests.Session()
        self._browser.cookies["sessionid"] = installed.run("shell", "-v0", "-c", _SESSION).stdout.strip()

    def seconds_for(self, path: str) -> float:
        started = time.perf_counter()
        response = self._browser.get(self._url + path, allow_redirects=False)
        if response.status_code != 200:
            raise RuntimeError(f"{path} answered {response.status_code}.")
        return time.perf_counter() - started


def percentile(seconds: list[float], share: int = 95) -> str:
    """In milliseconds."""
    return f"{1000 * np.percentile(seconds, share):,.0f}"
