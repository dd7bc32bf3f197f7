"""Who can reach the server, and by which names. `serve` takes its defaults from that."""

import ipaddress
import socket
from typing import Any
from urllib.parse import urlsplit

import psutil
from django.conf import settings
from django.http.request import split_domain_port

_EVERY_INTERFACE = ("0.0.0.0", "::")


def host_names(listening_on: str) -> list[str]:
    """The values of the Host header that mean this server, the one to print first.

    Any other is refused, or a web page could point its own name at this machine and read the answers.
    """
    if listening_on not in _EVERY_INTERFACE:
        return [_as_in_url(listening_on)]
    machine = socket.gethostname()
    short_name = machine.partition(".")[0]
    return ["127.0.0.1", machine, short_name, f"{short_name}.local", *map(_as_in_url, _own_addresses())]


def is_shared(listening_on: str) -> bool:
    """Whether people on other machines can reach the server, directly or through a proxy."""
    return not _only_this_machine_connects(listening_on) or _has_outside_address()


def trusted_proxy(listening_on: str) -> str:
    """The peer whose X-Forwarded-For is believed: an address, `*` for any, or nothing."""
    if settings.TRUSTED_PROXY:
        return str(settings.TRUSTED_PROXY)
    # People use an outside address that leads to a port they cannot connect to, so every peer is the proxy.
    if _has_outside_address() and _only_this_machine_connects(listening_on):
        return "*"
    return ""


def see_through_proxy(environ: dict[str, Any], proxy: str) -> None:
    """Make a request that came through the trusted proxy look as its visitor sent it."""
    # The proxy adds the last address. Any before it are the visitor's own claim.
    visitor = environ.pop("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
    environ["REMOTE_ADDR"] = _plain_address(environ["REMOTE_ADDR"])
    if not visitor or not proxy or proxy not in ("*", environ["REMOTE_ADDR"]):
        return
    environ["REMOTE_ADDR"] = _plain_address(visitor)
    # By default Apache and nginx put the address that they connect to in Host, and links would be made from that.
    name, _ = split_domain_port(environ.get("HTTP_HOST", ""))
    if settings.PUBLIC_URL and (name == "localhost" or _parsed(name)):
        environ["HTTP_HOST"] = urlsplit(settings.PUBLIC_URL).netloc


def _plain_address(written: str) -> str:
    """Without the port that some proxies add, and without the IPv6 form in which `::` shows IPv4 peers."""
    address = _parsed(written) or _parsed(written.rpartition(":")[0])
    return str(getattr(address, "ipv4_mapped", None) or address or written)


def _parsed(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.removeprefix("[").removesuffix("]"))
    except ValueError:
        return None


def _only_this_machine_connects(listening_on: str) -> bool:
    """In a container the server listens everywhere, and what counts is where its port is published."""
    return _is_loopback(settings.PUBLISHED_ON or listening_on)


def _has_outside_address() -> bool:
    name = urlsplit(settings.PUBLIC_URL).hostname
    return name is not None and not _is_loopback(name)


def _is_loopback(host: str) -> bool:
    address = _parsed(host)
    return address.is_loopback if address else host == "localhost"


def _own_addresses() -> list[str]:
    return [
        address.address.partition("%")[0]  # without an IPv6 address's zone
        for interface in psutil.net_if_addrs().values()
        for address in interface
        if address.family in (socket.AF_INET, socket.AF_INET6)
    ]


def _as_in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
