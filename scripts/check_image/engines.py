"""The same few operations on Docker, Podman and buildah. Containers share the host's network, to reach its loopback."""

import json
import os
import secrets
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from scripts.check_image import CheckFailed

PROGRAMS = ("docker", "podman", "buildah")
COMMAND_SECONDS = 600


def output_of(command: Sequence[str], stdin: str = "", environment: Mapping[str, str] | None = None) -> str:
    done = attempt(command, stdin, environment)
    if done.returncode:
        raise CheckFailed(f"`{' '.join(command)}` ended with status {done.returncode}:\n{done.stderr.strip()}")
    return done.stdout


def attempt(
    command: Sequence[str], stdin: str = "", environment: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    variables = {**os.environ, **(environment or {})}
    try:
        return subprocess.run(
            command, input=stdin, env=variables, capture_output=True, encoding="utf-8", timeout=COMMAND_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise CheckFailed(f"`{' '.join(command)}` did not end in {COMMAND_SECONDS} s") from None


def working_program() -> str:
    """A `docker` command may be a client with no engine behind it, so each is asked."""
    for program in PROGRAMS:
        if shutil.which(program) and attempt([program, "info"]).returncode == 0:
            return program
    raise CheckFailed("none of Docker, Podman and buildah works here; install one, or start its engine")


def build(program: str, context: Path, image: str, arguments: Mapping[str, str]) -> None:
    # The OCI format, which is the default of Podman and buildah, has no HEALTHCHECK.
    options: list[str] = {
        "docker": [],
        "podman": ["--format=docker"],
        "buildah": ["--format=docker", "--isolation=chroot"],
    }[program]
    options += [f"--build-arg={name}={value}" for name, value in arguments.items()]
    if subprocess.run([program, "build", *options, f"--tag={image}", str(context)]).returncode:
        raise CheckFailed("the build failed")


class Image(ABC):
    """Runs commands in an image, as the image's own user and with `settings` in their environment."""

    def __init__(self, program: str, name: str, settings: Mapping[str, str]) -> None:
        self._program, self._name, self._settings = program, name, settings
        self._container = f"dlemc-check-{secrets.token_hex(4)}"

    @property
    @abstractmethod
    def health_command(self) -> list[str]: ...

    @abstractmethod
    def alone(self, *command: str) -> list[str]:
        """The command line that runs `command` in the image, with or without a daemon."""

    @abstractmethod
    def beside_daemon(self, *command: str) -> list[str]:
        """The command line that runs `command` in the daemon's container."""

    @abstractmethod
    def terminate_daemon(self) -> None: ...

    @abstractmethod
    def _daemon_command(self) -> list[str]:
        """The command line that runs the image's own ENTRYPOINT and CMD."""

    @abstractmethod
    def _kill_daemon(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def run(self, *command: str, stdin: str = "") -> str:
        return output_of(self.alone(*command), stdin, self._settings)

    def status(self, command_line: Sequence[str]) -> int:
        return attempt(command_line, environment=self._settings).returncode

    @contextmanager
    def daemon(self, log: BinaryIO) -> Iterator[subprocess.Popen[bytes]]:
        """The process ends with the daemon, and has its exit status."""
        variables = {**os.environ, **self._settings}
        command = self._daemon_command()
        with subprocess.Popen(command, env=variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    self._kill_daemon()
                    process.kill()

    @property
    def _variables(self) -> list[str]:
        """Names alone: a value on a command line, such as the database's password, is open to other users."""
        return [f"--env={name}" for name in self._settings]


class DockerImage(Image):
    """Podman takes the same commands. The container is confined as compose.yaml and the Kubernetes example do it."""

    @property
    def health_command(self) -> list[str]:
        (description,) = json.loads(output_of([self._program, "image", "inspect", self._name]))
        # Podman before version 5 has it outside of Config.
        return _health_command(description | description["Config"])

    def alone(self, *command: str) -> list[str]:
        return [*self._run, "--interactive", f"--entrypoint={command[0]}", self._name, *command[1:]]

    def beside_daemon(self, *command: str) -> list[str]:
        return [self._program, "exec", "--interactive", self._container, *command]

    def terminate_daemon(self) -> None:
        output_of([self._program, "kill", "--signal=TERM", self._container])

    def _daemon_command(self) -> list[str]:
        return [*self._run, f"--name={self._container}", self._name]

    def _kill_daemon(self) -> None:
        attempt([self._program, "kill", self._container])

    def close(self) -> None:
        attempt([self._program, "rm", "--force", self._container])

    @property
    def _run(self) -> list[str]:
        confinement = ["--read-only", "--tmpfs=/tmp", "--cap-drop=ALL", "--security-opt=no-new-privileges"]
        return [self._program, "run", "--rm", "--pull=never", "--network=host", *confinement, *self._variables]


class BuildahImage(Image):
    """Every command runs in one working container, under chroot, which needs no container runtime."""

    PID_FILE = "/tmp/daemon.pid"

    def __init__(self, program: str, name: str, settings: Mapping[str, str]) -> None:
        super().__init__(program, name, settings)
        self._config = json.loads(output_of([program, "inspect", "--type=image", name]))["Docker"]["config"]
        output_of([program, "from", "--pull-never", f"--name={self._container}", name])
        output_of([program, "config", *self._variables, self._container], environment=settings)

    @property
    def health_command(self) -> list[str]:
        return _health_command(self._config)

    def alone(self, *command: str) -> list[str]:
        return [self._program, "run", "--isolation=chroot", self._container, "--", *command]

    def beside_daemon(self, *command: str) -> list[str]:
        return self.alone(*command)

    def terminate_daemon(self) -> None:
        output_of(self._signal("TERM"))

    def _daemon_command(self) -> list[str]:
        # buildah knows neither ENTRYPOINT nor `kill`, so a shell notes its own id and then becomes the daemon.
        script = f'echo $$ >{self.PID_FILE} && exec "$@"'
        return self.alone("sh", "-c", script, "sh", *self._config["Entrypoint"], *self._config["Cmd"])

    def _kill_daemon(self) -> None:
        attempt(self._signal("KILL"))

    def close(self) -> None:
        attempt([self._program, "rm", self._container])

    def _signal(self, name: str) -> list[str]:
        return self.alone("sh", "-c", f'kill -s {name} "$(cat {self.PID_FILE})"')


def open_image(program: str, name: str, settings: Mapping[str, str]) -> Image:
    return (BuildahImage if program == "buildah" else DockerImage)(program, name, settings)


def _health_command(config: Mapping[str, Any]) -> list[str]:
    match (config.get("Healthcheck") or {}).get("Test"):
        case ["CMD", *command]:
            return command
    raise CheckFailed("the image has no HEALTHCHECK in exec form")
