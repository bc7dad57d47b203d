"""What a built image must do. Each check prints a line when it has passed."""

import http.client
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from monitor.daemon.process import GRACE_SECONDS
from monitor.sandbox import Sandbox, free_port
from monitor.sandbox.demo import EXAMPLES
from monitor.sandbox.programs import last_lines
from monitor.sandbox.server import HOST
from monitor.settings import Settings
from scripts.check_image import CheckFailed
from scripts.check_image.engines import Image, open_image, output_of

WAIT_SECONDS = 300
STOP_SECONDS = Settings.model_fields["shutdown_timeout"].default + GRACE_SECONDS
EXPECTED_ALERT = ("alerts.suspension", "605971")
"""The topic and the code that the first example gives."""


def check_image(program: str, name: str, variant: str) -> None:
    port = free_port()
    with Sandbox() as sandbox, tempfile.NamedTemporaryFile() as log, Path(log.name).open("ab") as output:
        settings = sandbox.environment | {"DLEMC_HTTP_HOST": HOST, "DLEMC_HTTP_PORT": str(port), "OMP_NUM_THREADS": "1"}
        with closing(open_image(program, name, settings)) as image:
            survey = Path(__file__).with_name("contents.py").read_text("utf-8")
            check_contents(json.loads(image.run("python", "-", stdin=survey)), variant)
            require(image.status(image.alone(*image.health_command)) == 1, "HEALTHCHECK fails without a daemon")
            image.run("dlemc", "migrate")
            with image.daemon(output) as process:
                daemon = Daemon(image, process, port)
                try:
                    daemon.check_start()
                    daemon.check_alert()
                    daemon.check_outage(sandbox)
                    daemon.check_stop(Path(log.name))
                except CheckFailed as failure:
                    raise CheckFailed(f"{failure}\nThe daemon's log ends:\n{last_lines(log.read())}") from None


def check_contents(contents: Mapping[str, Any], variant: str) -> None:
    print(f"size    {contents['bytes'] / 1e9:.2f} GB unpacked, with PyTorch {contents['torch']}")
    require(contents["user"] != 0, f"the user is not root (id {contents['user']})")
    require(contents["authorities"] > 0, "it has certificate authorities, for receivers behind HTTPS")
    require(not contents["compiled"], "its bytecode is used", f"{len(contents['compiled'])} modules were compiled anew")
    cuda, libraries = contents["cuda"], contents["cuda_libraries"]
    if variant == "cpu":
        require(not cuda and not libraries, "it carries no CUDA", f"PyTorch's is {cuda}; libraries: {libraries}")
    else:
        require(bool(cuda and libraries), f"it carries CUDA ({cuda}, {len(libraries)} libraries)")


def require(is_true: bool, claim: str, otherwise: str = "") -> None:
    if not is_true:
        raise CheckFailed(f"expected that {claim}" + (f": {otherwise}" if otherwise else ""))
    print(f"ok      {claim}", flush=True)


class Daemon:
    def __init__(self, image: Image, process: subprocess.Popen[bytes], port: int) -> None:
        self._image, self._process, self._port = image, process, port

    def check_start(self) -> None:
        self._wait_until(lambda: self._get("/readyz") == 200, "/readyz passes")
        require(self._get("/metrics") == 200, "/metrics answers")
        require(self._is_healthy(), "/healthz and HEALTHCHECK pass")

    def check_alert(self) -> None:
        output_of(self._image.beside_daemon("dlemc", "publish", "-"), EXAMPLES.read_text("utf-8"))
        self._wait_until(self._has_alerted, f"the examples give an alert ({' '.join(EXPECTED_ALERT)})")

    def check_outage(self, sandbox: Sandbox) -> None:
        sandbox.postgres.stop()
        self._wait_until(lambda: self._get("/readyz") == 503, "/readyz fails while PostgreSQL is down")
        require(self._is_healthy(), "/healthz and HEALTHCHECK pass meanwhile")
        sandbox.postgres.start()
        self._wait_until(lambda: self._get("/readyz") == 200, "/readyz passes once it is back")

    def check_stop(self, log: Path) -> None:
        began = time.monotonic()
        self._image.terminate_daemon()
        try:
            status = self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            raise CheckFailed(f"the daemon still runs {STOP_SECONDS} s after SIGTERM") from None
        has_drained = status == 0 and b'"stopped"' in log.read_bytes()
        require(has_drained, f"SIGTERM drains it (status {status} after {time.monotonic() - began:.1f} s)")

    def _has_alerted(self) -> bool:
        table = output_of(self._image.beside_daemon("dlemc", "alerts", "--no-follow"))
        return any(set(EXPECTED_ALERT) <= set(row.split()) for row in table.splitlines())

    def _is_healthy(self) -> bool:
        command = self._image.beside_daemon(*self._image.health_command)
        return self._get("/healthz") == 200 and self._image.status(command) == 0

    def _get(self, path: str) -> int | None:
        try:
            with closing(http.client.HTTPConnection(HOST, self._port, timeout=10)) as connection:
                connection.request("GET", path)
                return connection.getresponse().status
        except OSError:
            return None

    def _wait_until(self, condition: Callable[[], bool], claim: str) -> None:
        began = time.monotonic()
        while not condition():
            if (status := self._process.poll()) is not None:
                raise CheckFailed(f"expected that {claim}, but the daemon ended with status {status}")
            if time.monotonic() - began > WAIT_SECONDS:
                raise CheckFailed(f"expected that {claim} within {WAIT_SECONDS} s")
            time.sleep(0.2)
        print(f"ok      {claim}, after {time.monotonic() - began:.1f} s", flush=True)
