"""The site under a path of a host that has other sites, as at a university."""

import re
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright
from wsdweb_client import Client

from benchmarks.deployment import free_port, wait_for
from tests.browser.steps import click, press

PREFIX = "/Lab/wsd"


@contextmanager
def proxy(to_port, strips):
    """Gives its port, and the requests that missed the path. As Apache does, it puts the server's address in Host."""
    strays = []

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            if not self.path.startswith(f"{PREFIX}/"):
                strays.append(self.path)
                return self.send_error(404)
            headers = dict(self.headers) | {"Host": f"127.0.0.1:{to_port}", "X-Forwarded-For": "192.0.2.7"}
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(HTTPConnection("127.0.0.1", to_port)) as server:
                server.request(self.command, self.path.removeprefix(PREFIX) if strips else self.path, body, headers)
                response = server.getresponse()
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name.lower() != "transfer-encoding":
                        self.send_header(name, value)
                self.end_headers()
                return self.wfile.write(response.read())

        do_GET = do_POST = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        yield listening.server_port, strays
        listening.shutdown()


@pytest.mark.parametrize("strips", [True, False])
def test_people_and_programs_work_under_a_path(installed, chromium, strips):
    port = free_port()
    with proxy(port, strips) as (public_port, strays), sync_playwright() as playwright:
        origin = f"http://localhost:{public_port}"
        site = origin + PREFIX
        installed.environment |= {"WSDWEB_URL": site, "WSDWEB_TRUSTED_PROXY": "127.0.0.1"}
        installed.start("wsdweb", "serve", "--workers", 0, "--port", port)
        expect.set_options(timeout=60_000)
        page, faults = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
        neighbours = [{"name": name, "value": "x" * 32, "url": origin} for name in ("sessionid", "csrftoken")]
        page.context.add_cookies(neighbours)

        page.goto(installed.setup_link())
        page.get_by_label("Username").fill("newcomer")
        page.get_by_label("Password", exact=True).fill("a long password")
        page.get_by_label("Password confirmation").fill("a long password")
        click(page, "Create account")
        click(page, "Load the sample")
        expect(page).to_have_url(re.compile(f"^{site}/corpora/"))
        ours = [cookie for cookie in page.context.cookies() if cookie["value"] != "x" * 32]
        assert {cookie["path"] for cookie in ours} == {PREFIX}

        installed.url = site
        call = installed.client()
        assert len(Client(site, call.token).corpus("Sample").instances(split="test")) == 80
        corpus = call("corpora/")["results"][0]["id"]
        assert call(f"corpora/{corpus}/instances/?page_size=1")["next"].startswith(f"{site}/api/v1/corpora/")
        assert call(f"corpora/{corpus}/invitations/", {"role": "viewer"})["link"].startswith(f"{site}/join/")

        campaign = call("campaigns/", {"corpus": corpus, "order": "random", "judges": 1})["id"]
        page.goto(f"{site}/assignments/{campaign}/")
        expect(page.locator(".stage .sentence")).to_be_visible()
        press(page, "Enter 1")  # the first closes the instructions
        expect(page.locator("#done")).to_have_text("1")
        wait_for(lambda: call(f"judgements/?campaign={campaign}")["count"], "the judgement", 60)

        page.goto(f"{site}/api/v1/docs/")
        expect(page.locator(".servers select")).to_have_value(PREFIX)
        assert (faults, [path for path in strays if path != "/favicon.ico"]) == ([], [])
    assert "Traceback" not in installed.log.read_text()
