"""Child processes that cannot outlive this one."""

import itertools
import random
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from monitor.sandbox.programs import SandboxError, last_lines

HOST = "127.0.0.1"
START_SECONDS = 300
STOP_SECONDS = 60

# Below the ports that the kernel gives to outgoing connections, one of which could take a stopped server's place.
PORTS = range(15000, 32000)
_ports_in_turn = itertools.cycle(random.SystemRandom().sample(PORTS, len(PORTS)))


def free_port() -> int:
    """A loopback port that nothing listens on, and that this process has not been given lately."""
    for port in itertools.islice(_ports_in_turn, len(PORTS)):
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
            return port
    raise SandboxError("No loopback port is free.")


class LastWill:
    """A shell command that runs if this process dies, by SIGKILL even, before it has revoked the will.

    A shell waits on a pipe whose other end only this process holds, and the kernel closes that end at its death.
    """

    def __init__(self, script: str, *arguments: str) -> None:
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", f"read -r revoked || {{ {script}; }}", "sh", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @classmethod
    def to_signal(cls, pid: int, number: signal.Signals) -> "LastWill":
        return cls('kill -s "$1" "$2"', number.name.removeprefix("SIG"), str(pid))

    def revoke(self) -> None:
        self._shell.communicate(b"\n")


class Server(ABC):
    """A server that can be stopped and started again, with the same port and data. Its methods block."""

    name: str
    stop_signal: signal.Signals
    crash_signal: signal.Signals

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self.log = folder / "server.log"
        self.port = free_port()
        self._running: tuple[subprocess.Popen[bytes], LastWill] | None = None

    @abstractmethod
    def command(self) -> list[str | Path]: ...

    @abstractmethod
    def answers(self) -> bool: ...

    def process_options(self) -> dict[str, Any]:
        return {"cwd": self.folder}

    @property
    def pid(self) -> int | None:
        """None while the server is stopped, or once it has died."""
        if self._running and self._running[0].poll() is None:
            return self._running[0].pid
        return None

    def start(self) -> None:
        """Return once the server answers."""
        if self.pid:
            return
        self.stop()
        with self.log.open("ab") as log:
            # In a session of its own, so that Ctrl-C reaches its clients first and they can finish their work.
            process = subprocess.Popen(
                self.command(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.process_options(),
            )
        self._running = process, LastWill.to_signal(process.pid, self.crash_signal)
        deadline = time.monotonic() + START_SECONDS
        while not self.answers():
            if process.poll() is not None or time.monotonic() > deadline:
                self.crash()
                raise self.failure("did not start")
            time.sleep(0.2)

    def failure(self, what: str) -> SandboxError:
        return SandboxError(f"{self.name} {what}. Its log ends:\n{last_lines(self.log.read_bytes())}")

    def stop(self) -> None:
        """Shut down in good order."""
        self._end(self.stop_signal)

    def crash(self) -> None:
        """End at once, so that the next start has to recover."""
        self._end(self.crash_signal)

    def _end(self, number: signal.Signals) -> None:
        if not self._running:
            return
        process, will = self._running
        process.send_signal(number)
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        will.revoke()
        self._running = None
