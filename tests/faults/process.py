"""A `dlemc` command as a child process, seen from outside: its status, its log and its HTTP endpoints."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from monitor.sandbox import LastWill, free_port

ROOT = Path(__file__).parents[2]


class Process:
    def __init__(self, arguments, settings, folder):
        self.port = free_port()
        self._log = folder / f"{arguments[0]}-{self.port}.log"
        outer = {name: value for name, value in os.environ.items() if not name.startswith("DLEMC_")}
        with self._log.open("wb") as log:
            self._child = subprocess.Popen(
                [sys.executable, "-m", "tests.faults.scripted", *arguments],
                cwd=ROOT,
                env=outer | settings | {"DLEMC_HTTP_PORT": str(self.port)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self._will = LastWill.to_signal(self._child.pid, signal.SIGKILL)
        self.pid, self.signal = self._child.pid, self._child.send_signal

    @property
    def status(self):
        """None while it runs."""
        if self._child.poll() is not None and self._will:
            self._will.revoke()
            self._will = None
        return self._child.returncode

    def kill(self):
        self._child.kill()
        self._child.wait()
        return self.status

    @property
    def output(self):
        return self._log.read_text("utf-8", "replace")

    def logged(self, event):
        lines = self.output.split("\n")[:-1]
        return [entry for entry in (json.loads(line) for line in lines if line[:1] == "{") if entry["event"] == event]

    @property
    def partitions(self):
        assignments = self.logged("partitions assigned")
        return assignments[-1]["partitions"] if assignments else []

    async def get(self, path):
        """The status and the body, or None and nothing if it does not answer."""
        try:
            async with aiohttp.request("GET", f"http://127.0.0.1:{self.port}{path}") as response:
                return response.status, await response.text()
        except aiohttp.ClientError:
            return None, ""

    async def is_ready(self):
        return (await self.get("/readyz"))[0] == 200

    async def blames(self, component):
        status, body = await self.get("/readyz")
        return status == 503 and json.loads(body)[component] != "ok"

    async def metric(self, name):
        """Summed over its labels."""
        families = text_string_to_metric_families((await self.get("/metrics"))[1])
        return sum(sample.value for family in families for sample in family.samples if sample.name == name)
