import os
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from monitor.sandbox import SandboxError, programs
from monitor.sandbox.kafka import fetch_jars
from monitor.sandbox.server import Server
from tests.support.servers import Servers, run
from tests.support.waiting import eventually


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.servers
@pytest.mark.parametrize(("ending", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_command_prints_working_settings_and_leaves_nothing_behind(ending, status):
    command = [sys.executable, "-m", "monitor", "sandbox"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            lines = [shlex.split(process.stdout.readline()) for _ in range(2)]
            assert [word for word, _ in lines] == ["export", "export"]
            settings = dict(assignment.split("=", 1) for _, assignment in lines)
            ready = next(line for line in process.stderr if line.startswith("Ready"))
            folder = Path(ready.removeprefix("Ready, in ").partition(". Paste")[0])
            servers = Servers(settings["DLEMC_KAFKA_SERVERS"], settings["DLEMC_DATABASE_URL"])
            run(servers.execute("CREATE TABLE answers ()"))
            assert run(servers.committed("first-group")) == {}
            ports = [int(servers.kafka.rpartition(":")[2]), urlsplit(servers.postgres).port]
            assert all(map(listening, ports))
            assert folder.is_dir()
        finally:
            process.send_signal(ending)
        assert process.wait() == status
        assert process.stdout.read() == ""
    run(eventually(lambda: not any(map(listening, ports)), "both servers to end"))
    run(eventually(lambda: not folder.exists(), "the folder to go"))


def test_server_that_dies_at_start_is_reported_with_its_log(tmp_path):
    class Broken(Server):
        name = "Broken"
        stop_signal = crash_signal = signal.SIGKILL

        def command(self):
            return ["/bin/sh", "-c", "echo no space left >&2"]

        def answers(self):
            return False

    with pytest.raises(SandboxError, match=r"Broken did not start(.|\n)*no space left"):
        Broken(tmp_path / "server").start()


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setattr(programs, "POSTGRES_FOLDERS", ())

    def install(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return install


@pytest.mark.parametrize(
    ("need", "name"), [(programs.find_java, "Java 17"), (programs.find_postgres, "PostgreSQL"), (fetch_jars, "Maven")]
)
def test_missing_program_is_named_with_the_line_that_installs_it(bare_machine, need, name):
    bare_machine("dnf", "")
    with pytest.raises(SandboxError, match=f"needs .*{name}.* sudo dnf install .*maven"):
        need()


@pytest.mark.parametrize("version", ["1.8.0_402", "11.0.22"])
def test_old_java_is_refused(bare_machine, version):
    bare_machine("java", f"echo 'openjdk version \"{version}\"' >&2")
    with pytest.raises(SandboxError, match="Java 17 or later"):
        programs.find_java()


def test_failed_download_says_why_and_leaves_no_half_filled_cache(bare_machine):
    bare_machine("mvn", "/bin/mkdir jars; echo 'Connection timed out'; exit 1")
    with pytest.raises(SandboxError, match=r"mirror(.|\n)*Connection timed out"):
        fetch_jars()
    assert list(Path(os.environ["XDG_CACHE_HOME"], "dlemc").iterdir()) == []
