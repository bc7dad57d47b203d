"""Get the machine ready for the sandbox: install what is missing if that takes no password, else say how to."""

import os
import shutil
import subprocess
import sys

from monitor.sandbox.kafka import fetch_jars, jar_folder
from monitor.sandbox.programs import PACKAGES, MissingProgram, SandboxError, find, find_java, find_postgres


def prepare() -> None:
    find_java()
    find_postgres()
    find("openssl", "OpenSSL")
    if not jar_folder().is_dir():
        print(f"Downloading Apache Kafka, once, into {jar_folder()}", flush=True)
        fetch_jars()


def install(manager: str) -> bool:
    if not shutil.which(manager):
        return False
    packages = PACKAGES[manager].split()
    if manager == "brew":
        commands = [["brew", "install", *packages]]
    else:
        as_root = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
        if as_root and not shutil.which("sudo"):
            return False
        program = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", manager, "--quiet"]
        commands = [[*program, "install", "-y", *packages]]
        if manager == "apt-get":
            commands.insert(0, [*program, "update"])
    print(f"Installing {', '.join(packages)}", flush=True)
    return all(subprocess.run(command, check=False).returncode == 0 for command in commands)


def main() -> None:
    try:
        prepare()
    except MissingProgram as missing:
        if not install(missing.manager):
            raise
        prepare()


if __name__ == "__main__":
    try:
        main()
    except SandboxError as error:
        sys.exit(str(error))
