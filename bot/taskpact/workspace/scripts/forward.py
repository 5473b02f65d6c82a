"""Runs in the sandbox: listens on the routes of its first argument, then becomes the command.

An image's Python may be old, so this uses only what every Python 3 has.
"""

import os
import signal
import socket
import sys
import threading
from contextlib import suppress


def pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        for chunk in iter(lambda: source.recv(1 << 16), b""):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def forward(client: socket.socket, path: str) -> None:
    with client, socket.socket(socket.AF_UNIX) as outside, suppress(OSError):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        outside.connect(path)
        replies = threading.Thread(target=pump, args=(outside, client))
        replies.start()
        pump(client, outside)
        replies.join()


def serve(listener: socket.socket, path: str) -> None:
    while True:
        with suppress(OSError):
            threading.Thread(target=forward, args=(listener.accept()[0], path)).start()


def listen(address: str, port: str) -> socket.socket:
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((address, int(port)))
    except OSError as error:
        sys.exit(f"Taskpact cannot listen on {address}:{port}: {error.strerror}")
    listener.listen(socket.SOMAXCONN)
    return listener


def main(routes: str, *argv: str) -> None:
    rows = [route.split(" ", 2) for route in routes.splitlines()]
    listeners = [(listen(address, port), path) for address, port, path in rows]
    if os.fork():
        os.wait()
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execv(argv[0], list(argv))
    # Forked twice, so that the command has no child that it did not start.
    if os.fork():
        os._exit(0)
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    servers = [threading.Thread(target=serve, args=route) for route in listeners]
    for server in servers:
        server.start()
    servers[0].join()


if __name__ == "__main__":
    main(*sys.argv[1:])
