"""A local server that answers as the Hugging Face hub does, and fails when it is told to."""

import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_LISTING = re.compile(r"/api/models/(?P<name>[^/]+/[^/?]+)(?:/revision/(?P<revision>\w+))?(?:\?.*)?")
_FILE = re.compile(r"/(?P<name>[^/]+/[^/]+)/resolve/(?P<revision>\w+)/(?P<file>.+)")


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.commits = {}
        """By model and then by commit, the files. The last commit is `main`."""
        self.statuses = {}
        """By a file's name, or "" for the listing, the status to fail with."""
        self.cuts = {}
        """By a file's name, how many bytes each of its next responses sends before the connection is cut."""
        self.downloads = []
        """Each file that was asked for, with the offset."""

    def publish(self, name, files, commit="a" * 40):
        self.commits.setdefault(name, {})[commit] = files


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = _LISTING.fullmatch(self.path) or _FILE.fullmatch(self.path)
        commits = self.server.commits.get(asked["name"], {}) if asked else {}
        if not commits:
            return self.send_error(404)
        commit = list(commits)[-1] if asked["revision"] in (None, "main") else asked["revision"]
        files, file = commits.get(commit), asked.groupdict().get("file", "")
        if file in self.server.statuses:
            return self.send_error(self.server.statuses[file])
        if not files or (file and file not in files):
            return self.send_error(404)
        listing = {"id": asked["name"], "sha": commit, "siblings": [{"rfilename": name} for name in files]}
        listing["config"] = json.loads(files["config.json"])
        return self._send(file, files[file] if file else json.dumps(listing).encode(), commit)

    do_HEAD = do_GET

    def _send(self, file, body, commit):
        start = int(re.search(r"\d+", self.headers.get("Range", "0"))[0])
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(body) - start)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", commit)
        self.end_headers()
        if self.command == "GET":
            self.server.downloads.append((file, start))
            cuts = self.server.cuts.get(file)
            self.wfile.write(body[start:][: cuts.pop(0) if cuts else None])

    def log_message(self, *_):
        pass
