"""A throwaway installation of wsdweb, driven from outside as a user would. Benchmarks and tests share it."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import psutil
import psycopg
import requests

T = TypeVar("T")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def wait_for(condition: Callable[[], T], what: str, seconds: float = 180) -> T:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.1)
    return found


class Deployment:
    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder, self._cleanup = folder, cleanup
        ours = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
        self.environment = {name: value for name, value in os.environ.items() if name not in ours} | {
            "WSDWEB_DATA_DIR": str(folder / "state"),
            "WSDWEB_QUEUE": f"wsdweb-{uuid.uuid4().hex}",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        self.url, self.log = "", folder / "processes.log"

    def run(self, *arguments: object, check: bool = True, input: str = "") -> subprocess.CompletedProcess[str]:
        command = ["wsdweb", *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, input=input, capture_output=True, text=True
        )
        if check and done.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
        return done

    def start(self, *command: object) -> psutil.Popen:
        with self.log.open("a") as log:
            # A shell's background jobs inherit SIGINT ignored, and so would their children.
            interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
            place: dict[str, Any] = {"env": self.environment, "cwd": self.folder, "stdout": log, "stderr": log}
            process = psutil.Popen([*map(str, command)], preexec_fn=interruptible, **place)
        self._cleanup.callback(kill_with_children, process)
        return process

    def serve(self, *command: object) -> psutil.Popen:
        port, earlier = free_port(), self.log.stat().st_size if self.log.exists() else 0
        process = self.start(*(command or ("wsdweb", "serve", "--workers", 2)), "--port", port)
        self.url = f"http://127.0.0.1:{port}"
        wait_for(lambda: b":%d/ " % port in self.log.read_bytes()[earlier:] or process.poll() is not None, "the server")
        if process.poll() is not None:
            raise RuntimeError(self.log.read_text())
        return process

    def setup_link(self) -> str:
        return str(wait_for(lambda: re.findall(r"http\S+/setup/\S+", self.log.read_text()), "the link")[-1])

    def administrator_token(self) -> str:
        script = (
            "from accounts.models import User; from accounts.tokens import create_token;"
            "print(create_token(User.objects.create_superuser('operator'), 'script')[1])"
        )
        return self.run("shell", "-v0", "-c", script).stdout.strip()

    def client(self) -> "Client":
        return Client(self, self.administrator_token())

    def browser(self) -> requests.Session:
        """Signed in as the administrator that `client` made, and with a CSRF token for forms."""
        script = (
            "from django.test import Client; from accounts.models import User; client = Client();"
            "client.force_login(User.objects.get(username='operator')); print(client.cookies['sessionid'].value)"
        )
        session, token = requests.Session(), uuid.uuid4().hex
        session.cookies.update({"sessionid": self.run("shell", "-v0", "-c", script).stdout.strip(), "csrftoken": token})
        session.headers["X-CSRFToken"] = token
        return session


class Client:
    """Calls a running server's API. A refusal is an OSError with the status and the message."""

    def __init__(self, installed: Deployment, token: str) -> None:
        self._installed, self.token = installed, token

    def __call__(self, path: str, body: object = None, files: dict[str, bytes] | None = None, method: str = "") -> Any:
        parts = [("files", named) for named in (files or {}).items()]
        response = self.request(
            method or ("GET" if body is None and not files else "POST"), path, json=body, files=parts
        )
        return response.json() if response.headers.get("Content-Type") == "application/json" else response.text

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        headers = {"Authorization": f"Bearer {self.token}"}
        response = requests.request(method, f"{self._installed.url}/api/v1/{path}", headers=headers, **options)
        if not response.ok:
            raise OSError(f"{method} {path}: {response.status_code} {response.text[:1000]}")
        return response


def cpu_seconds(server: psutil.Process) -> float:
    """What the server and all its living processes have used so far."""
    return sum(sum(process.cpu_times()[:2]) for process in [server, *server.children(recursive=True)])


def largest_megabytes(server: psutil.Process) -> float:
    """The resident memory of the server's largest process."""
    return max(process.memory_info().rss for process in [server, *server.children(recursive=True)]) / 2**20


def kill_with_children(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for doomed in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                doomed.send_signal(signal.SIGKILL)
        process.wait()


@contextmanager
def deployment(
    folder: Path, postgresql: str = "", redis: str = "", copy_of: Deployment | None = None
) -> Iterator[Deployment]:
    """A new installation in `folder`. With a PostgreSQL server's URL, it gets a database of its own there.

    The database is empty, or a `copy_of` that of an idle installation of the same kind.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        made = Deployment(folder, cleanup)
        if postgresql:
            name = f"wsdweb_{uuid.uuid4().hex}"
            server = cleanup.enter_context(psycopg.connect(postgresql, autocommit=True))
            template = urlsplit(copy_of.environment["DATABASE_URL"]).path[1:] if copy_of else "template0"
            server.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE {template}")
            cleanup.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
            made.environment["DATABASE_URL"] = urlsplit(postgresql)._replace(path=f"/{name}").geturl()
        elif copy_of:
            (folder / "state").mkdir(mode=0o700)
            for path in copy_of.folder.glob("state/wsdweb.sqlite3*"):
                shutil.copy(path, folder / "state")
        if redis:
            made.environment["REDIS_URL"] = redis
        yield made
