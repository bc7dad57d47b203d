"""Finding and running the programs that the sandbox borrows from the machine."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from monitor.errors import MonitorError

OLDEST_JAVA = 17

PACKAGES = {
    "apt-get": "default-jre-headless maven postgresql openssl",
    "dnf": "java-21-openjdk-headless maven postgresql-server openssl",
    "brew": "openjdk maven postgresql@17",
}

# Packagers keep PostgreSQL's server programs off the PATH, in a folder for each version.
POSTGRES_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql@*/bin",
    "usr/local/opt/postgresql@*/bin",
)


class SandboxError(MonitorError):
    """The sandbox cannot start. The message says why, and what to do."""


class MissingProgram(SandboxError):
    def __init__(self, what: str) -> None:
        usual = "brew" if sys.platform == "darwin" else "apt-get"
        self.manager = next((name for name in PACKAGES if shutil.which(name)), usual)
        line = f"{'' if self.manager == 'brew' else 'sudo '}{self.manager} install {PACKAGES[self.manager]}"
        super().__init__(f"The sandbox needs {what}. Install it with: {line}")


def find(program: str, what: str) -> Path:
    if found := shutil.which(program):
        return Path(found)
    raise MissingProgram(what)


def find_java() -> Path:
    what = f"Java {OLDEST_JAVA} or later"
    home = os.environ.get("JAVA_HOME")
    java = find(f"{home}/bin/java", f"{what}, and JAVA_HOME ({home}) holds none") if home else find("java", what)
    banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    version = re.search(r'version "(\d+)', banner)
    if not version or int(version[1]) < OLDEST_JAVA:
        raise MissingProgram(f"{what}, and {java} is not")
    return java


def find_postgres() -> Path:
    """The folder of the server on the PATH, or else of the newest one installed."""
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    installed = [path.parent for folder in POSTGRES_FOLDERS for path in Path("/").glob(f"{folder}/initdb")]
    if not installed:
        raise MissingProgram("the PostgreSQL server")
    return max(installed, key=lambda folder: [int(part) for part in re.findall(r"\d+", str(folder))])


def run(purpose: str, command: Sequence[str | Path], **options: Any) -> None:
    """Run a program to its end. Its output is shown only if it fails."""
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False, **options
    )
    if done.returncode:
        raise SandboxError(f"Could not {purpose}. {Path(command[0]).name} said:\n{last_lines(done.stdout)}")


def last_lines(output: bytes) -> str:
    return "\n".join(output.decode(errors="replace").splitlines()[-20:])
