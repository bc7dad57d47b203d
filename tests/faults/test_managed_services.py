"""What stands between a daemon and its servers where someone else runs them."""

import os
import shutil
import signal
import socket
import subprocess
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from monitor.sandbox import Kafka
from monitor.sandbox.kafka import fetch_jars
from monitor.sandbox.server import Server
from tests.faults.rig import Rig
from tests.support.servers import Topics

MESSAGE_CAP = 8 << 20
POLICY = f"""
import org.apache.kafka.common.errors.PolicyViolationException;

public class Cap implements org.apache.kafka.server.policy.CreateTopicPolicy {{
    public void configure(java.util.Map<String, ?> settings) {{}}
    public void close() {{}}
    public void validate(RequestMetadata topic) {{
        if (Long.parseLong(topic.configs().getOrDefault("max.message.bytes", "0")) > {MESSAGE_CAP}
            || topic.configs().containsKey("retention.ms")) throw new PolicyViolationException("not in this plan");
    }}
}}
"""


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(f"{name} is not installed")


class PgBouncer(Server):
    """In transaction mode. It hands out its few connections in turn, so nothing may outlast a transaction."""

    name, stop_signal, crash_signal = "PgBouncer", signal.SIGTERM, signal.SIGKILL

    def __init__(self, folder, postgres):
        super().__init__(folder)
        login = urlsplit(postgres.url)
        (folder / "users").write_text(f'"{login.username}" "{login.password}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 4\nserver_round_robin = 1\n"
        )

    def command(self):
        return [program("pgbouncer"), *(["--user=nobody"] if os.geteuid() == 0 else []), "pgbouncer.ini"]

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture
def pooled_url(sandbox, database_url):
    pooler = PgBouncer(sandbox.folder / "pgbouncer", sandbox.postgres)
    pooler.start()
    yield database_url.replace(f":{sandbox.postgres.port}/", f":{pooler.port}/")
    pooler.crash()


async def test_two_daemons_and_the_commands_work_behind_pgbouncer(bare_rig, pooled_url):
    rig = bare_rig
    rig.settings["DLEMC_DATABASE_URL"] = pooled_url
    await rig.use_webhook()
    await rig.migrate()
    await rig.warm_up()
    await rig.start()
    await rig.send(rig.traffic.mixture(300))
    assert await rig.discrepancies() == []
    assert [daemon.logged("waiting for the database") for daemon in rig.daemons] == [[], []]
    assert "suspension" in await rig.command("events", "--format", "csv")


@pytest.fixture
def capped_broker(tmp_path):
    settings = {"create.topic.policy.class.name": "Cap", "message.max.bytes": MESSAGE_CAP}
    (tmp_path / "Cap.java").write_text(POLICY)
    subprocess.run([program("javac"), "-cp", f"{fetch_jars()}/*", "Cap.java"], cwd=tmp_path, check=True)
    broker = Kafka(tmp_path / "kafka", settings=settings, plugins=[tmp_path])
    broker.start()
    yield broker
    broker.crash()


async def test_a_broker_that_caps_its_messages_gets_topics_within_the_cap(capped_broker, database_url, tmp_path):
    services = SimpleNamespace(kafka=capped_broker, database_url=database_url)
    async with Rig(services, Topics(capped_broker.servers), database_url, tmp_path, seed=0) as rig:
        output = await rig.command("migrate")
        assert "limits a compressed announcement to 8000000 bytes" in output and "refuses to keep" in output
        await rig.send([rig.traffic.notice("suspension", length=300_000)])
        await rig.warm_up()
        assert await rig.discrepancies() == []

        (tmp_path / "large.json").write_text(
            f'{{"id": "large", "title": "甲", "attachment": "{os.urandom(MESSAGE_CAP).hex()}"}}'
        )
        refusal = await rig.command("publish", str(tmp_path / "large.json"), status=1)
        assert "large: larger than the max.message.bytes" in refusal
