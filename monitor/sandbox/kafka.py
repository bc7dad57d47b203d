"""A node of Apache Kafka in KRaft mode, run from its jars."""

import base64
import hashlib
import os
import signal
import socket
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from monitor.sandbox.credentials import Credentials
from monitor.sandbox.programs import find, find_java, run
from monitor.sandbox.server import HOST, Server, free_port

POM = Path(__file__).with_name("pom.xml")

# One collector thread and no optimising compiler: the cores belong to the model.
JVM_FLAGS = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Dlog4j2.level=WARN")

# Listener name -> security protocol. MUTUAL_SSL also demands a certificate of the client.
SECURE_LISTENERS = {"SSL": "SSL", "MUTUAL_SSL": "SSL", "SASL_PLAINTEXT": "SASL_PLAINTEXT", "SASL_SSL": "SASL_SSL"}
SCRAM_MECHANISMS = ("SCRAM-SHA-256", "SCRAM-SHA-512")

SMALL_BROKER: dict[str, object] = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.dedupe.buffer.size": 2 << 20,
    "log.index.size.max.bytes": 1 << 20,
    "message.max.bytes": 64 << 20,
    "num.network.threads": 1,
    "num.io.threads": 2,
    "background.threads": 2,
}


def jar_folder() -> Path:
    """Where the jars are, or will be, in the user's cache. Another pom gets another folder."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "dlemc" / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"


def fetch_jars() -> Path:
    folder = jar_folder()
    if folder.is_dir():
        return folder
    maven = find("mvn", "Maven, to download Kafka")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        # Maven writes beside its pom, and the package may be read-only.
        Path(scratch, "pom.xml").write_bytes(POM.read_bytes())
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars"]
        run("download Kafka (a mirror can be set in ~/.m2/settings.xml)", [maven, "-B", "-q", *goal], cwd=scratch)
        try:
            Path(scratch, "jars").rename(folder)
        except OSError:
            if not folder.is_dir():  # Else another sandbox has just done the same.
                raise
    return folder


@dataclass(frozen=True)
class Quorum:
    ports: Mapping[int, int]
    """Of each node's controller."""
    cluster_id: str = field(default_factory=lambda: base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("="))


class Kafka(Server):
    name = "Kafka"
    stop_signal = signal.SIGTERM
    crash_signal = signal.SIGKILL

    def __init__(
        self,
        folder: Path,
        credentials: Credentials | None = None,
        *,
        quorum: Quorum | None = None,
        node: int = 1,
        settings: Mapping[str, object] | None = None,
        plugins: Sequence[Path] = (),
    ) -> None:
        super().__init__(folder)
        folder.chmod(0o700)
        classes = os.pathsep.join(map(str, [fetch_jars() / "*", *plugins]))
        self._java: list[str | Path] = [find_java(), *JVM_FLAGS, "-cp", classes]
        self._properties = folder / "server.properties"
        self.servers = f"{HOST}:{self.port}"
        self.listeners = {"PLAINTEXT": self.servers}
        """The address of each listener, by its name."""

        quorum = quorum or Quorum({node: free_port()})
        own = SMALL_BROKER | {"node.id": node, "log.dirs": "data"}
        options = [f"--cluster-id={quorum.cluster_id}", f"--config={self._properties}"]
        if credentials:
            self.listeners |= {name: f"{HOST}:{free_port()}" for name in SECURE_LISTENERS}
            own |= self._security_settings(credentials)
            login = f"[name={credentials.username},password={credentials.password}]"
            options += [f"--add-scram={mechanism}={login}" for mechanism in SCRAM_MECHANISMS]
        own |= {**self._listener_settings(quorum, node), **(settings or {})}
        self._properties.write_text("".join(f"{key}={value}\n" for key, value in own.items()))
        run("format Kafka's storage", [*self._java, "kafka.tools.StorageTool", "format", *options], cwd=folder)

    def command(self) -> list[str | Path]:
        return [*self._java, "kafka.Kafka", self._properties]

    def answers(self) -> bool:
        # A broker opens its ports last, once it has caught up with the cluster's metadata.
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0

    def _listener_settings(self, quorum: Quorum, node: int) -> dict[str, object]:
        controller = f"{HOST}:{quorum.ports[node]}"
        advertised = ",".join(f"{name}://{address}" for name, address in self.listeners.items())
        protocols = {"CONTROLLER": "PLAINTEXT", "PLAINTEXT": "PLAINTEXT", **SECURE_LISTENERS}
        return {
            "controller.quorum.voters": ",".join(f"{one}@{HOST}:{port}" for one, port in quorum.ports.items()),
            "listeners": f"{advertised},CONTROLLER://{controller}",
            "advertised.listeners": advertised,
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in protocols.items()),
        }

    def _security_settings(self, credentials: Credentials) -> dict[str, object]:
        settings: dict[str, object] = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": credentials.write_bundle(self.folder / "server.pem").name,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": os.path.relpath(credentials.certificate, self.folder),
            "listener.name.mutual_ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(("PLAIN", *SCRAM_MECHANISMS)),
        }
        package = "org.apache.kafka.common.security"
        logins = dict.fromkeys(SCRAM_MECHANISMS, f"{package}.scram.ScramLoginModule required;")
        logins["PLAIN"] = (
            f'{package}.plain.PlainLoginModule required user_{credentials.username}="{credentials.password}";'
        )
        for listener in ("sasl_plaintext", "sasl_ssl"):
            for mechanism, login in logins.items():
                settings[f"listener.name.{listener}.{mechanism.lower()}.sasl.jaas.config"] = login
        return settings
