"""Under the path of WSDWEB_URL, nothing leads outside it. tests/browser/test_behind_a_proxy.py has the real thing."""

import re
from pathlib import Path

import pytest
from django.urls import clear_script_prefix, set_script_prefix

from tests.world import discarded, routes, text_of
from wsdweb.server.prefix import without_prefix

PREFIX = "/lab/wsd"


@pytest.fixture
def _under_a_path(settings):
    settings.FORCE_SCRIPT_NAME, settings.STATIC_URL = PREFIX, f"{PREFIX}/static/"
    settings.PUBLIC_URL = f"http://testserver{PREFIX}"
    set_script_prefix(PREFIX)  # the test client leaves this to us
    yield
    clear_script_prefix()


@pytest.mark.once
@pytest.mark.usefixtures("_under_a_path")
def test_every_link_and_redirect_stays_under_the_path(world):
    addresses = {}
    for route in (route for route in routes() if route not in ("/api/v1/schema/", "/api/v1/docs/")):
        for path in world.paths(route):
            role = "annotator" if path.startswith("/assignments/") else "administrator"
            for method in ("get", "post"):
                with discarded():
                    response = getattr(world.client(role), method)(path)
                    text = f'{text_of(response)} "{response.get("Location")}"'
                # An attribute, a string in JSON, or a whole address.
                found = re.findall(r'(?:[=:\[, ]"|http://testserver)(/[\w/-]*)', text)
                addresses |= dict.fromkeys(found, f"{method} {path}")
    assert len(addresses) > 100
    strays = {address: where for address, where in addresses.items() if not address.startswith(f"{PREFIX}/")}
    assert strays == {}
    assert [address for address in addresses if address.count(PREFIX) > 1] == []


def test_no_script_names_a_route_from_the_root():
    scripts = [*(Path(__file__).parents[3] / "frontend" / "static" / "frontend").glob("*.js")]
    assert len(scripts) > 5
    assert [script.name for script in scripts if re.search(r"""["'`]/[a-z-]+/""", script.read_text())] == []


@pytest.mark.parametrize(
    ("prefix", "asked", "routed"),
    [
        ("/wsd", "/wsd/runs/3/", "/runs/3/"),
        ("/wsd", "/runs/3/", "/runs/3/"),
        ("/wsd", "/wsd", "/"),
        ("/wsd", "/wsdx/runs/3/", "/wsdx/runs/3/"),
        ("/runs", "/runs/runs/3/", "/runs/3/"),
        ("/runs", "/runs/3/", "/runs/3/"),
    ],
)
def test_the_proxy_may_strip_the_path_or_leave_it(settings, prefix, asked, routed):
    settings.FORCE_SCRIPT_NAME = prefix
    assert without_prefix(asked) == routed
