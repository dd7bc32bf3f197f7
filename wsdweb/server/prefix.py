"""Serving under the path of WSDWEB_URL, behind a proxy that may or may not take that path off."""

from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.handlers.wsgi import WSGIHandler
from django.urls import is_valid_path


class PrefixedHandler(WSGIHandler):
    def __call__(self, environ: Any, start_response: Any) -> Any:
        environ["PATH_INFO"] = without_prefix(environ.get("PATH_INFO", "/"))
        return super().__call__(environ, start_response)


def without_prefix(path: str) -> str:
    """The path as the routes have it. Under `/corpora`, `/corpora/3/` is a route already, and is left alone."""
    prefix = settings.FORCE_SCRIPT_NAME
    if prefix and f"{path}/".startswith(f"{prefix}/") and not is_valid_path(path):
        return path.removeprefix(prefix) or "/"
    return path


def refuse_if_ambiguous() -> None:
    """Under `/settings`, a request for `/settings/` could mean the front page or the settings."""
    prefix = settings.FORCE_SCRIPT_NAME
    if prefix and (is_valid_path(f"{prefix}/") or is_valid_path(f"{prefix}/sign-in/") or prefix == "/static"):
        raise ImproperlyConfigured(f"WSDWEB_URL ends in {prefix}, which wsdweb itself uses. Choose another path.")
