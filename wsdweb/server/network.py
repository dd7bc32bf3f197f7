"""Who can reach the server, and by which names. `serve` takes its defaults from that."""

import ipaddress
import socket
from urllib.parse import urlsplit

import psutil
from django.conf import settings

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


def _only_this_machine_connects(listening_on: str) -> bool:
    """In a container the server listens everywhere, and what counts is where its port is published."""
    return _is_loopback(settings.PUBLISHED_ON or listening_on)


def _has_outside_address() -> bool:
    name = urlsplit(settings.PUBLIC_URL).hostname
    return name is not None and not _is_loopback(name)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _own_addresses() -> list[str]:
    return [
        address.address.partition("%")[0]  # without an IPv6 address's zone
        for interface in psutil.net_if_addrs().values()
        for address in interface
        if address.family in (socket.AF_INET, socket.AF_INET6)
    ]


def _as_in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
