"""Whom `serve` answers and believes."""

import socket
from types import SimpleNamespace

import pytest
import requests
from django.core.exceptions import ImproperlyConfigured

from benchmarks.deployment import free_port, wait_for
from wsdweb import public_url
from wsdweb.server import network

OUTSIDE = "https://wsd.example.org"


@pytest.mark.once
def test_a_server_on_every_interface_answers_only_to_its_own_names(installed):
    installed.environment["WSDWEB_ALLOWED_HOSTS"] = "one.example.org, other.example.org"
    installed.serve("wsdweb", "serve", "--host", "0.0.0.0", "--workers", 0)

    def ask(host, path="/health/"):
        return requests.get(installed.url + path, headers={"Host": f"{host}:8000"})

    for host in ("localhost", "127.0.0.1", socket.gethostname(), "other.example.org"):
        assert ask(host).status_code == 200, host
    page, route = ask("stranger.example.org", "/"), ask("stranger.example.org", "/api/v1/corpora/")
    assert (page.status_code, route.status_code) == (400, 400)
    assert "WSDWEB_URL" in page.text
    assert "WSDWEB_URL" in route.json()["detail"]
    assert "stranger.example.org" in installed.log.read_text()
    assert "Traceback" not in installed.log.read_text()


def test_its_own_names_are_the_machine_s_and_its_interfaces(monkeypatch):
    addresses = [(socket.AF_INET, "192.0.2.7"), (socket.AF_INET6, "fe80::7%eth0"), (-1, "00:00:5e:00:53:01")]
    interface = [SimpleNamespace(family=family, address=address) for family, address in addresses]
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {"eth0": interface})
    monkeypatch.setattr("socket.gethostname", lambda: "lab.example.org")
    assert network.host_names("::") == ["127.0.0.1", "lab.example.org", "lab", "lab.local", "192.0.2.7", "[fe80::7]"]
    assert network.host_names("192.0.2.7") == ["192.0.2.7"]


@pytest.mark.parametrize(
    ("host", "published_on", "url", "shared", "proxy"),
    [
        ("127.0.0.1", "", "", False, ""),
        ("::1", "", "http://localhost:8000", False, ""),
        ("localhost", "", OUTSIDE, True, "*"),
        ("0.0.0.0", "", "", True, ""),
        ("0.0.0.0", "", OUTSIDE, True, ""),
        ("0.0.0.0", "127.0.0.1", "http://localhost:8000", False, ""),
        ("0.0.0.0", "127.0.0.1", OUTSIDE, True, "*"),
        ("0.0.0.0", "0.0.0.0", OUTSIDE, True, ""),
    ],
)
def test_a_proxy_is_believed_only_where_nothing_else_can_connect(settings, host, published_on, url, shared, proxy):
    settings.PUBLISHED_ON, settings.PUBLIC_URL = published_on, url
    assert (network.is_shared(host), network.trusted_proxy(host)) == (shared, proxy)
    settings.TRUSTED_PROXY = "192.0.2.1"
    assert network.trusted_proxy(host) == "192.0.2.1"


@pytest.mark.once
def test_visitors_behind_a_proxy_do_not_share_a_rate_of_sign_ins(installed):
    installed.environment |= {"WSDWEB_URL": "http://wsd.example.org", "WSDWEB_ADDRESS_SIGN_IN_RATE": "1/day"}
    port = free_port()
    installed.start("wsdweb", "serve", "--workers", 0, "--port", port)
    wait_for(lambda: "wsdweb is at" in installed.log.read_text(), "the server")

    def sign_in(visitor):
        token = "x" * 32
        form = {"username": "someone", "password": "wrong", "csrfmiddlewaretoken": token}
        headers = {"X-Forwarded-For": visitor, "Cookie": f"csrftoken={token}"}
        return requests.post(f"http://127.0.0.1:{port}/sign-in/", form, headers=headers).status_code

    assert [sign_in("192.0.2.1"), sign_in("192.0.2.1"), sign_in("192.0.2.2")] == [200, 429, 200]


@pytest.mark.once
def test_a_shared_server_does_not_start_with_debug_pages(installed):
    installed.environment |= {"WSDWEB_DEBUG": "1", "WSDWEB_URL": OUTSIDE}
    server = installed.start("wsdweb", "serve", "--workers", 0, "--port", 0)
    assert server.wait(120) == 1
    assert "WSDWEB_DEBUG" in installed.log.read_text()


@pytest.mark.once
def test_an_address_that_would_break_links_is_refused(installed):
    installed.environment["WSDWEB_URL"] = "wsd.example.org"
    assert "has no scheme. Write https://wsd.example.org," in installed.run("serve", "--port", 0, check=False).stderr
    installed.environment["WSDWEB_URL"] = "https://example.org/settings"
    assert "Choose another path" in installed.run("serve", "--port", 0, "--workers", 0, check=False).stderr


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("HTTPS://Example.org:443/Lab/wsd/", ("https://example.org", "example.org", "/Lab/wsd")),
        ("http://example.org:443/", ("http://example.org:443", "example.org", "")),
        ("http://[::1]:8000/~me", ("http://[::1]:8000", "[::1]", "/~me")),
    ],
)
def test_the_address_is_read_as_a_browser_reads_it(written, read):
    assert public_url.parse(written) == read


@pytest.mark.parametrize("rest", ["/a b", "/a?b", "/a#b", "//a", "/../a", "/a%2Fb", "@other.example.org"])
def test_an_address_that_browsers_would_rewrite_is_refused(rest):
    with pytest.raises(ImproperlyConfigured, match="WSDWEB_URL is"):
        public_url.parse(f"https://example.org{rest}")


@pytest.mark.parametrize(
    ("proxy", "peer", "forwarded", "host", "seen"),
    [
        ("", "192.0.2.1", "192.0.2.7", "127.0.0.1:8000", ("192.0.2.1", "127.0.0.1:8000")),
        ("192.0.2.2", "192.0.2.1", "192.0.2.7", "localhost", ("192.0.2.1", "localhost")),
        ("*", "127.0.0.1", "", "127.0.0.1:8000", ("127.0.0.1", "127.0.0.1:8000")),
        ("*", "127.0.0.1", "192.0.2.66, 192.0.2.7", "127.0.0.1:8000", ("192.0.2.7", "wsd.example.org")),
        ("*", "127.0.0.1", "192.0.2.7:5000", "stranger.example.org", ("192.0.2.7", "stranger.example.org")),
        ("192.0.2.1", "::ffff:192.0.2.1", "[2001:db8::7]:5000", "[::1]", ("2001:db8::7", "wsd.example.org")),
    ],
)
def test_only_the_proxy_s_own_word_is_taken(settings, proxy, peer, forwarded, host, seen):
    settings.PUBLIC_URL = OUTSIDE
    environ = {"REMOTE_ADDR": peer, "HTTP_X_FORWARDED_FOR": forwarded, "HTTP_HOST": host}
    network.see_through_proxy(environ, proxy)
    assert (environ["REMOTE_ADDR"], environ["HTTP_HOST"]) == seen
