"""The socket that the server listens on, and the addresses at which a room can reach it."""

import errno
import os
import socket
from ipaddress import IPv4Address

from microgpt.errors import InputError

LOOPBACK, EVERY_INTERFACE = "127.0.0.1", "0.0.0.0"
# No phone can reach these networks. On Windows, an adapter's name is its description.
TUNNELS = ("tun", "wg", "ppp", "tailscale", "vpn", "wireguard", "tap-windows")
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "virtual", "hyper-v", "vmware")
ELSEWHERE = ("192.0.2.1", 9)  # an address kept for examples, so no machine has it


def local_addresses() -> list[str]:
    """This machine's IPv4 addresses, the likeliest to reach the room first."""
    import ifaddr

    outward = default_route_address()

    def doubts(name: str, address: IPv4Address) -> tuple[bool, ...]:
        # A VPN takes the default route, and still leads away from the room.
        is_tunnel, is_virtual = (any(x in name.lower() for x in xs) for xs in (TUNNELS, VIRTUAL))
        return is_tunnel, str(address) != outward, is_virtual, address.is_link_local

    found = [
        (adapter.nice_name, IPv4Address(ip.ip))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str)
    ]
    found.sort(key=lambda entry: doubts(*entry))
    return [str(address) for _, address in found if not address.is_loopback]


def default_route_address() -> str | None:
    """Connecting a UDP socket sends nothing: it only has the system choose a route."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        return None if probe.connect_ex(ELSEWHERE) else str(probe.getsockname()[0])


def listen(host: str, port: int) -> socket.socket:
    try:
        # macOS lets one server take a port on loopback while another has it on every interface.
        if port and _is_answering(port):
            raise OSError(errno.EADDRINUSE, os.strerror(errno.EADDRINUSE))
        listener = socket.create_server((host, port))
    except OSError as error:
        reason = "it is already in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise InputError(f"Cannot use port {port}: {reason}. Pick another with --port.") from error
    # asyncio leaves Nagle's algorithm on for a socket made this way: 40 ms on every reply.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_answering(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(0.05)  # Windows takes seconds to refuse
        return probe.connect_ex((LOOPBACK, port)) == 0
