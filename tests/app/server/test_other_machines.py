"""What Windows and macOS do differently, acted out here."""

import mimetypes
import os
import socket
from types import SimpleNamespace

import ifaddr
import pytest
from starlette.testclient import TestClient

from microgpt.errors import InputError
from microgpt_talk.server import network, worker
from microgpt_talk.store.library import Library

import talks

ROOM, OTHER = "192.0.2.7", "192.0.2.9"


@pytest.mark.parametrize(
    ("other", "default_route"),
    [
        ("docker0", None),
        ("Hyper-V Virtual Ethernet Adapter", None),
        ("VirtualBox Host-Only Ethernet Adapter", None),
        ("VMware Virtual Ethernet Adapter for VMnet8", None),
        ("An adapter that nobody has heard of", ROOM),
        ("utun3", OTHER),
    ],
)
def test_the_rooms_address_comes_first(monkeypatch, other, default_route):
    addresses = [("lo", "127.0.0.1"), (other, OTHER), ("Wi-Fi", ROOM), ("Wi-Fi", ("::1", 0, 0))]
    adapters = [SimpleNamespace(nice_name=n, ips=[SimpleNamespace(ip=ip)]) for n, ip in addresses]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    monkeypatch.setattr(network, "default_route_address", lambda: default_route)
    assert network.local_addresses() == [ROOM, OTHER]


def test_the_route_gives_the_address_that_leads_there(monkeypatch):
    monkeypatch.setattr(network, "ELSEWHERE", (network.LOOPBACK, 9))
    assert network.default_route_address() == network.LOOPBACK


def test_a_port_in_use_is_refused_where_the_system_would_allow_it(monkeypatch):
    with network.listen(network.LOOPBACK, 0) as first:
        monkeypatch.setattr(socket, "create_server", lambda address: pytest.fail("It was bound."))
        with pytest.raises(InputError, match="already in use"):
            network.listen(network.EVERY_INTERFACE, first.getsockname()[1])


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/static/css/theme.css", "text/css"),
        ("/static/icon.svg", "image/svg+xml"),
        ("/static/js/transport.js", "text/javascript"),
        ("/fonts/mono/IBMPlexMono-Regular.ttf", "font/ttf"),
    ],
)
def test_files_have_our_types_whatever_the_registry_says(path, media_type):
    mimetypes.add_type("text/plain", "." + path.rpartition(".")[2])
    client = TestClient(talks.app_for(Library()), "http://localhost", client=("127.0.0.1", 1))
    assert client.get(path).headers["content-type"].partition(";")[0] == media_type


def test_a_worker_keeps_accelerate_to_one_thread(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr("signal.signal", lambda *arguments: None)
    worker.settle_in()
    assert os.environ["VECLIB_MAXIMUM_THREADS"] == "1"


def test_the_styles_ask_nothing_that_an_older_iphone_lacks():
    for path in (talks.TESTS.parent / "static" / "css").glob("*.css"):
        css = path.read_text("utf-8")
        assert "light-dark(" not in css, path.name
        assert css.count(" user-select") == css.count("-webkit-user-select"), path.name
