"""Three brokers, and a PostgreSQL with a synchronous standby. It stands where a sandbox does."""

import os
import shutil
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from monitor.sandbox import Kafka, LastWill, Postgres, free_port
from monitor.sandbox.kafka import Quorum
from monitor.sandbox.programs import find_postgres, run

REPLICATED = {
    "default.replication.factor": 3,
    "min.insync.replicas": 2,
    "offsets.topic.replication.factor": 3,
    "transaction.state.log.replication.factor": 3,
    "transaction.state.log.min.isr": 2,
}
DISK_SIZE = "8g"


class Brokers:
    """What is done to it is done to all three at once."""

    def __init__(self, folder):
        quorum = Quorum({number: free_port() for number in (1, 2, 3)})
        self.nodes = [
            Kafka(folder / f"kafka-{number}", quorum=quorum, node=number, settings=REPLICATED)
            for number in quorum.ports
        ]
        self.servers = ",".join(node.servers for node in self.nodes)

    def start(self):
        with ThreadPoolExecutor() as threads:  # None answers before a second is up.
            list(threads.map(Kafka.start, self.nodes))

    def crash(self):
        for node in self.nodes:
            node.crash()


class Disk:
    """A file system in memory, which can be made full. Only root can mount one."""

    def __init__(self, folder):
        self._folder = folder

    @contextmanager
    def mounted(self):
        run("mount a disk", ["mount", "-t", "tmpfs", "-o", f"size={DISK_SIZE},mode=711", "soak", self._folder])
        will = LastWill('umount --lazy "$1"', str(self._folder))
        try:
            yield self
        finally:
            subprocess.run(["umount", "--lazy", self._folder], check=True)
            will.revoke()

    @contextmanager
    def full(self):
        ballast = self._folder / "ballast"
        ballast.write_bytes(b"\1")
        run("shrink a disk", ["mount", "-o", f"remount,size={self._used + (16 << 20)}", self._folder])
        subprocess.run(["dd", "if=/dev/zero", f"of={ballast}", "bs=4k"], capture_output=True, check=False)
        try:
            yield
        finally:
            ballast.unlink()
            run("grow a disk", ["mount", "-o", f"remount,size={DISK_SIZE}", self._folder])

    @property
    def _used(self):
        return shutil.disk_usage(self._folder).used


class Cluster:
    def __enter__(self):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dlemc-cluster-")))
            folder.chmod(0o711)
            self.disks, servers = {}, []
            for place in (folder / "first", folder / "second"):
                place.mkdir(mode=0o711)
                disk = stack.enter_context(Disk(place).mounted()) if os.geteuid() == 0 else None
                servers.append(Postgres(place / "postgres"))
                self.disks[servers[-1]] = disk
                stack.callback(servers[-1].crash)
            self.postgres, self.standby = servers
            hosts = ",".join(f"127.0.0.1:{server.port}" for server in servers)
            self._login = self.postgres.url.partition("@")[0]
            self.database_url = f"{self._login}@{hosts}/postgres?target_session_attrs=primary"
            self.postgres.start()
            self._renew_standby()

            self.kafka = Brokers(folder)
            stack.callback(self.kafka.crash)
            self.kafka.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def fail_over(self):
        """As a cluster manager does: the primary is gone, its standby is promoted, and gets a standby of its own."""
        self.postgres.crash()
        self.standby.start()
        self.postgres, self.standby = self.standby, self.postgres
        self._on_primary("SELECT pg_promote()")
        self._renew_standby()

    def _renew_standby(self):
        self._wait_for_standbys("")
        shutil.rmtree(self.standby.folder / "data")
        copy = ["--pgdata=data", "--checkpoint=fast", "--no-sync", "--no-manifest", "--write-recovery-conf"]
        command = [find_postgres() / "pg_basebackup", f"--dbname={self._primary_url}", *copy]
        run("copy the primary", command, **self.standby.process_options())
        self.standby.start()
        self._wait_for_standbys("*")

    def _wait_for_standbys(self, names):
        self._on_primary(
            "ALTER SYSTEM SET wal_keep_size = '512MB'",  # For a standby that was away.
            f"ALTER SYSTEM SET synchronous_standby_names = '{names}'",
            "SELECT pg_reload_conf()",
        )

    def _on_primary(self, *statements):
        commands = [f"--command={statement}" for statement in statements]
        run("configure the primary", [find_postgres() / "psql", "--set=ON_ERROR_STOP=1", self._primary_url, *commands])

    @property
    def _primary_url(self):
        return f"{self._login}@127.0.0.1:{self.postgres.port}/postgres"


@contextmanager
def frozen(*servers):
    for server in servers:
        os.kill(server.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for server in servers:
            os.kill(server.pid, signal.SIGCONT)
