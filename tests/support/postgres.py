"""A throwaway PostgreSQL cluster on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest


def programs():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(path).resolve().parent for path in found if path), None)


class Postgres:
    def __enter__(self):
        if not programs():
            pytest.skip("PostgreSQL is not installed")
        self._folder = Path(tempfile.mkdtemp(prefix="taskpact-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._url = f"postgresql://taskpact@127.0.0.1:{port}"
        self._run("initdb", "--username=taskpact", "--auth=trust", "--no-sync", "-EUTF8")
        with (self._folder / "data/postgresql.conf").open("a") as file:
            file.write(f"port={port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories=''\n")
            file.write("fsync=off\nmax_connections=200\n")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--log=log")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", f"--mode={mode}")

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(f"{self._url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._url}/{name}"

    def _run(self, program, *arguments):
        command = [programs() / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)
