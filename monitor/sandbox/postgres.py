"""The machine's PostgreSQL, on a cluster of its own."""

import os
import pwd
import secrets
import signal
import subprocess
from pathlib import Path
from typing import Any

from monitor.sandbox.credentials import Credentials
from monitor.sandbox.programs import find_postgres, run
from monitor.sandbox.server import HOST, Server

USER = "dlemc"


class Postgres(Server):
    name = "PostgreSQL"
    stop_signal = signal.SIGINT  # Fast shutdown: it does not wait for clients to leave.
    crash_signal = signal.SIGQUIT  # Unlike SIGKILL, this takes the backends down too.

    def __init__(self, folder: Path, credentials: Credentials | None = None) -> None:
        super().__init__(folder)
        folder.chmod(0o700)
        self._programs = find_postgres()
        # PostgreSQL refuses to run as root.
        self._account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self._settings = [f"port={self.port}", f"listen_addresses={HOST}", "unix_socket_directories="]
        if credentials:
            bundle = credentials.write_bundle(folder / "server.pem")
            self._settings += ["ssl=on", f"ssl_cert_file={bundle}", f"ssl_key_file={bundle}"]

        # Other users of the machine can reach the port, and a superuser can run programs.
        password = secrets.token_hex(12)
        (folder / "password").write_text(password)
        self.url = f"postgresql://{USER}:{password}@{HOST}:{self.port}/postgres"

        if self._account:
            for path in (folder, *folder.iterdir()):
                os.chown(path, self._account.pw_uid, self._account.pw_gid)
        options = [f"--username={USER}", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
        initdb: list[str | Path] = [self._programs / "initdb", "--pgdata=data", "--no-sync", *options]
        run("create a PostgreSQL cluster", initdb, **self.process_options())

    def command(self) -> list[str | Path]:
        return [self._programs / "postgres", "-D", "data", *(f"--{setting}" for setting in self._settings)]

    def answers(self) -> bool:
        address = [f"--host={HOST}", f"--port={self.port}", f"--username={USER}", "--dbname=postgres"]
        return subprocess.run([self._programs / "pg_isready", "-q", *address], env={}, check=False).returncode == 0

    def process_options(self) -> dict[str, Any]:
        # The user's PG* variables describe some other server.
        options = super().process_options() | {"env": {"PATH": os.defpath, "LC_ALL": "C"}}
        if self._account:
            options |= {"user": self._account.pw_uid, "group": self._account.pw_gid, "extra_groups": []}
        return options
