"""A PostgreSQL and a Redis of the tests' own, which they are free to kill."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from benchmarks.deployment import free_port, wait_for


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (debian[-1] if debian else pytest.skip(f"needs the program {name}"))


class Redis:
    def __init__(self, cleanup):
        self._port, self._folder = free_port(), cleanup.enter_context(tempfile.TemporaryDirectory())
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self.start()
        cleanup.callback(self.kill)

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self._process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)
        self.pid = self._process.pid
        wait_for(self._listens, "Redis")

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def kill(self):
        self._process.kill()
        self._process.wait()


class PostgreSQL:
    def __init__(self, cleanup, password=""):
        self._port, self._folder = free_port(), cleanup.enter_context(tempfile.TemporaryDirectory())
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self.url = f"postgres://wsdweb@127.0.0.1:{self._port}/postgres"
        Path(self._folder, "password").write_text(f"{password}\n")
        access = ["--auth=scram-sha-256", "--pwfile=password"] if password else ["--auth=trust"]
        self._run("initdb", "--username=wsdweb", *access, "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()
        cleanup.callback(self._run, "pg_ctl", "stop", "--mode=immediate", check=False)

    def start(self):
        self._run("pg_ctl", "start", "--log=log", f"--options=-h 127.0.0.1 -p {self._port} -k ''")

    def kill(self):
        """With no checkpoint, so it starts again as it would after a crash."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, name, *arguments, check=True):
        command = [program(name), *arguments, "-D", "data"]
        subprocess.run(command, cwd=self._folder, user=self._user, check=check, stdout=subprocess.DEVNULL)
