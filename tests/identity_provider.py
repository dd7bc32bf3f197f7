"""An OpenID Connect provider on loopback, at which a test can sign in as anyone."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

import flask
import oidc_provider_mock
import requests
from werkzeug.serving import make_server

NAME = "Example University"


@dataclass
class Provider:
    url: str
    replies: dict = field(default_factory=dict)
    """By path, what it answers in place of the right thing."""

    def register(self, callback):
        """A client's id and secret. It sends people back to that address alone."""
        body = {"redirect_uris": [callback], "token_endpoint_auth_method": "client_secret_post"}
        made = requests.post(f"{self.url}/oauth2/clients", json=body).json()
        return made["client_id"], made["client_secret"]

    def enrol(self, subject, **claims):
        requests.put(f"{self.url}/users/{subject}", json=claims).raise_for_status()


@cache
def _application():
    """Made once, as its key takes a while. It forgets nobody, but the databases that trust it do."""
    application, replies = oidc_provider_mock.app(require_client_registration=True), {}
    application.before_request(lambda: replies.get(flask.request.path))

    @application.after_request
    def keep_to_this_host(response):
        response.headers["Content-Security-Policy"] = "default-src 'self'"  # its pages name a CDN's style sheet
        return response

    return application, replies


@contextmanager
def running_provider():
    application, replies = _application()
    server = make_server("127.0.0.1", 0, application, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    try:
        yield Provider(f"http://127.0.0.1:{server.server_port}", replies)
    finally:
        replies.clear()
        server.shutdown()
        thread.join()
        server.server_close()
