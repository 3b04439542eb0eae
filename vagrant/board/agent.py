"""Runs commands as root on an emulated board, without sshd. Both ends are in this file.

usage: agent.py serve                             on the board
       agent.py call BOARD_DIRECTORY COMMAND...   on the machine that runs the lab

Each message is a channel number, a length and that many bytes. An empty one ends the input.
"""

from __future__ import annotations

import os
import select
import signal
import socket
import struct
import sys
from _thread import start_new_thread

ADDRESS, CALLER = ("192.0.2.2", 1023), "192.0.2.3"
STDIN, STDOUT, STDERR, COMMAND, STATUS = range(5)
HEADER = struct.Struct("!BI")
CHUNK = 65536
CONNECT_SECONDS = 30
ENVIRONMENT = {
    "HOME": "/root",
    "TERM": "dumb",
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
}


def send(link: socket.socket, channel: int, data: bytes) -> None:
    link.sendall(HEADER.pack(channel, len(data)) + data)


def read_exactly(link: socket.socket, length: int) -> bytes:
    data = b""
    while len(data) < length:
        if not (more := link.recv(length - len(data))):
            raise ConnectionResetError
        data += more
    return data


def receive(link: socket.socket) -> tuple[int, bytes]:
    channel, length = HEADER.unpack(read_exactly(link, HEADER.size))
    return channel, read_exactly(link, length)


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def serve() -> None:
    server = socket.create_server(ADDRESS)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with open("/dev/console", "w") as console:
        console.write("jsetup-lab: ready\n")
    while True:
        link, (peer, _) = server.accept()
        if peer == CALLER and os.fork() == 0:
            try:
                server.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                answer(link)
            finally:
                os._exit(0)
        link.close()


def answer(link: socket.socket) -> None:
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    command = receive(link)[1].split(b"\0")
    stdin, stdout, stderr = os.pipe(), os.pipe(), os.pipe()
    ends = (stdin[0], stdout[1], stderr[1])
    child = os.posix_spawn(
        "/usr/bin/env",
        [b"env", *command],
        ENVIRONMENT,
        file_actions=[(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(ends)],
        setsid=True,
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
    )
    for end in ends:
        os.close(end)
    start_new_thread(feed, (link, stdin[1]))
    outputs, ended = {stdout[0]: STDOUT, stderr[0]: STDERR}, os.pidfd_open(child)
    # A process that the command leaves behind may hold the pipes, and is not waited for.
    while (ready := select.select([*outputs, ended], [], [])[0]) != [ended]:
        for pipe in outputs.keys() & ready:
            if data := os.read(pipe, CHUNK):
                send(link, outputs[pipe], data)
            else:
                del outputs[pipe]
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    send(link, STATUS, bytes([status if status >= 0 else 128 - status]))
    link.shutdown(socket.SHUT_WR)
    # Such a process must not die of a closed pipe.
    while outputs:
        for pipe in select.select([*outputs], [], [])[0]:
            if not os.read(pipe, CHUNK):
                del outputs[pipe]


def feed(link: socket.socket, pipe: int) -> None:
    try:
        while data := receive(link)[1]:
            write_all(pipe, data)
    except OSError:
        pass
    os.close(pipe)


def forward_input(link: socket.socket) -> None:
    try:
        while data := os.read(0, CHUNK):
            send(link, STDIN, data)
        send(link, STDIN, b"")
    except OSError:
        pass


def connect(directory: str) -> socket.socket:
    with socket.socket(socket.AF_UNIX) as control:
        control.connect(f"{directory}/control")
        control.sendall(b"agent")
        descriptors = socket.recv_fds(control, 1, 1)[1]
    if not descriptors:
        raise ConnectionRefusedError
    link = socket.socket(fileno=descriptors[0])
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # A board that loses its power says nothing.
    link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option in (socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL):
        link.setsockopt(socket.IPPROTO_TCP, option, 3)
    link.settimeout(CONNECT_SECONDS)
    link.connect(ADDRESS)
    link.settimeout(None)
    return link


def call(directory: str, *command: str) -> int:
    try:
        link = connect(directory)
        send(link, COMMAND, b"\0".join(map(os.fsencode, command)))
        start_new_thread(forward_input, (link,))
        while True:
            channel, data = receive(link)
            if channel == STATUS:
                return data[0]
            write_all(channel, data)
    except OSError:
        print(f"lab: {os.path.basename(directory)} is not running", file=sys.stderr)
        return 255


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve()
    sys.exit(call(*sys.argv[2:]))
