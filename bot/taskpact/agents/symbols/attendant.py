"""Runs in the sandbox: becomes the language server, and reads files for the host beside it.

The host may not open a tree's files, and a new sandbox for each read would be slow.
"""

import json
import os
import socket
import sys
from pathlib import Path

MAX_FILE_BYTES = 2_000_000


def connect(path: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(path)
    return connection


def text_of(name: str) -> str | None:
    try:
        path = Path(name).resolve()
        ours = ".git" not in path.relative_to(Path.cwd()).parts
        if ours and path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            return path.read_bytes().decode("utf-8-sig", errors="replace")
    except (OSError, ValueError, RuntimeError):
        pass
    return None


def main(folder: str, *command: str) -> None:
    if os.fork():
        server = connect(f"{folder}/server")
        os.dup2(server.fileno(), 0)
        os.dup2(server.fileno(), 1)
        os.execvp(command[0], command)
    files = connect(f"{folder}/files")
    for line in files.makefile("rb"):
        files.sendall(json.dumps(text_of(json.loads(line))).encode() + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
