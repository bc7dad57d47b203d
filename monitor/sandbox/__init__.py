"""A private Apache Kafka and PostgreSQL as child processes, for the demo, the tests and benchmarks."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from monitor.sandbox.credentials import Credentials
from monitor.sandbox.kafka import Kafka, jar_folder
from monitor.sandbox.postgres import Postgres
from monitor.sandbox.programs import SandboxError
from monitor.sandbox.server import LastWill, free_port

__all__ = ["Credentials", "Kafka", "LastWill", "Postgres", "Sandbox", "SandboxError", "free_port", "jar_folder"]


class Sandbox:
    """Both servers on free loopback ports, in a temporary folder. Nothing outlives the `with` block or this process.

    With `secure`, Kafka also listens with TLS and SASL, and PostgreSQL offers TLS.
    """

    folder: Path
    credentials: Credentials | None
    kafka: Kafka
    postgres: Postgres

    def __init__(self, *, secure: bool = False) -> None:
        self._secure = secure

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.folder = Path(tempfile.mkdtemp(prefix="dlemc-sandbox-"))
            # The pause lets the servers end first.
            stack.callback(LastWill('sleep 2; rm -rf "$1"', str(self.folder)).revoke)
            stack.callback(shutil.rmtree, self.folder, ignore_errors=True)
            self.folder.chmod(0o711)  # PostgreSQL may run as another user.
            self.credentials = Credentials.create(self.folder) if self._secure else None
            self.postgres = Postgres(self.folder / "postgres", self.credentials)
            self.kafka = Kafka(self.folder / "kafka", self.credentials)
            for server in (self.postgres, self.kafka):
                stack.callback(server.crash)  # Its data is about to go: nothing is worth flushing.
                server.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def check(self) -> None:
        """Raise if a server is not running."""
        for server in (self.postgres, self.kafka):
            if not server.pid:
                raise server.failure("has stopped")

    @property
    def database_url(self) -> str:
        return self.postgres.url

    @property
    def environment(self) -> dict[str, str]:
        """The settings that point `dlemc` at this sandbox."""
        return {"DLEMC_KAFKA_SERVERS": self.kafka.servers, "DLEMC_DATABASE_URL": self.database_url}

    @property
    def secure_environment(self) -> dict[str, str]:
        """The same over TLS, with a SCRAM login to Kafka."""
        if not self.credentials:
            raise SandboxError("This sandbox was started without TLS and SASL.")
        return {
            "DLEMC_KAFKA_SERVERS": self.kafka.listeners["SASL_SSL"],
            "DLEMC_KAFKA_SECURITY_PROTOCOL": "SASL_SSL",
            "DLEMC_KAFKA_SASL_MECHANISM": "SCRAM-SHA-512",
            "DLEMC_KAFKA_USERNAME": self.credentials.username,
            "DLEMC_KAFKA_PASSWORD": self.credentials.password,
            "DLEMC_KAFKA_CA_FILE": str(self.credentials.certificate),
            "DLEMC_DATABASE_URL": f"{self.postgres.url}?sslmode=verify-full&sslrootcert={self.credentials.certificate}",
        }
