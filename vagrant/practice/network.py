"""A board's cable: two network namespaces joined by a veth pair. The host's network is untouched."""

from __future__ import annotations

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from .system import CLONE_NEWNET, libc, run

BOARD_ADDRESS, CONTROLLER_ADDRESS = "192.0.2.2", "192.0.2.1"
BOARD_MAC, CONTROLLER_MAC, NOBODYS_MAC = (f"02:00:00:00:00:0{n}" for n in (2, 1, 9))


def current_namespace() -> int:
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


class Network:
    # The board's own servers listen here, in the namespace `board`.
    server_address = "127.0.0.1"

    def __init__(self) -> None:
        self.host = current_namespace()
        self.board, self.controller = self.new_namespace(), self.new_namespace()
        self.board_path = f"/proc/{os.getpid()}/fd/{self.board}"
        self.lay_cable()

    def lay_cable(self) -> None:
        peer = f"peer name eth0 address {BOARD_MAC} netns {self.board_path}"
        self.ip(self.controller, f"link add eth0 address {CONTROLLER_MAC} type veth {peer}")
        for end, address in ((self.board, BOARD_ADDRESS), (self.controller, CONTROLLER_ADDRESS)):
            self.ip(end, f"address add {address}/24 dev eth0\nlink set eth0 up\nlink set lo up")

    def new_namespace(self) -> int:
        libc("unshare", CLONE_NEWNET)
        namespace = current_namespace()
        libc("setns", self.host, CLONE_NEWNET)
        return namespace

    @contextmanager
    def inside(self, namespace: int) -> Iterator[None]:
        """Moves this thread alone; its sockets and children keep the namespace they began in."""
        libc("setns", namespace, CLONE_NEWNET)
        try:
            yield
        finally:
            libc("setns", self.host, CLONE_NEWNET)

    def ip(self, namespace: int, commands: str) -> None:
        with self.inside(namespace):
            run("ip", "-batch", "-", stdin=commands.encode() + b"\n")

    def new_socket(self, namespace: int) -> socket.socket:
        with self.inside(namespace):
            return socket.socket()

    def bind(self, namespace: int, address: str, port: int) -> socket.socket:
        sock = self.new_socket(namespace)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind((address, port))
        return sock

    def set_link(self, up: bool) -> None:
        """Down, each end sends to an address that nobody has: packets vanish without an error."""
        for end, peer, mac in (
            (self.board, CONTROLLER_ADDRESS, CONTROLLER_MAC),
            (self.controller, BOARD_ADDRESS, BOARD_MAC),
        ):
            lladdr = mac if up else NOBODYS_MAC
            self.ip(end, f"neighbour replace {peer} lladdr {lladdr} nud permanent dev eth0")
