import asyncio
import json
import subprocess
import sys
from datetime import datetime

import asyncpg
import pytest

import model
from model import BEIJING, ModelError
from monitor import kafka
from monitor.sandbox import free_port
from monitor.settings import Settings
from monitor.store import migrate
from monitor.store.database import Database
from monitor.tools.doctor import examine
from tests.faults.scripted import ScriptedExtractor
from tests.support.servers import unique_name


@pytest.fixture
def scripted(monkeypatch, tmp_path):
    monkeypatch.setenv("FAULT_SWITCHES", str(tmp_path))
    monkeypatch.setattr(model.Extractor, "load", lambda *arguments, **options: ScriptedExtractor())


@pytest.fixture
async def settings(environment):
    """Of a deployment that has been migrated."""
    settings = Settings.load()
    async with Database(settings) as database:
        await database.attempt(migrate.upgrade)
    await kafka.create_topics(settings, settings.watched_types(settings.load_schema()), partitions=2)
    return settings


async def results():
    return {check: f"{status}: {detail}" async for check, status, detail in examine()}


def failures(found):
    return {check: verdict for check, verdict in found.items() if verdict.startswith("failed")}


async def execute(url, statement):
    connection = await asyncpg.connect(url)
    await connection.execute(statement)
    await connection.close()


def doctor(*arguments):
    return subprocess.run([sys.executable, "-m", "monitor", "doctor", *arguments], capture_output=True, text=True)


async def test_sound_deployment_passes_every_check_with_the_real_model(settings, monkeypatch):
    monkeypatch.setenv("DLEMC_DEVICE", "cpu")
    monkeypatch.setenv("DLEMC_CLOSED_DAYS", f"{datetime.now(BEIJING).year}-01-01")
    done = await asyncio.to_thread(doctor, "--json")
    checks = ["settings", "calendar", "broker", "topics", "group", "database", "schema", "alerts", "model", "device"]
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(result["check"], result["status"]) for result in found] == [(check, "ok") for check in checks], found
    assert done.returncode == 0


async def test_year_whose_holidays_are_only_estimated_is_a_warning(settings, scripted, monkeypatch):
    monkeypatch.setattr("model.market.calendar._is_published", lambda year: False)
    verdict = (await results())["calendar"]
    assert verdict.startswith(f"warning: the holidays of {datetime.now(BEIJING).year}") and "closed_days" in verdict


def test_wrong_setting_is_named_and_the_status_is_1(monkeypatch):
    monkeypatch.setenv("DLEMC_WATCH", "haltz")
    done = doctor()
    assert done.returncode == 1
    assert done.stdout.startswith("failed   settings  DLEMC_WATCH: unknown event type 'haltz'")


async def test_fresh_deployment_is_told_to_migrate_and_is_left_unchanged(environment, topics, scripted):
    failed = failures(await results())
    assert failed.keys() == {"topics", "schema"}
    assert all("dlemc migrate" in verdict for verdict in failed.values())
    assert failures(await results()) == failed


async def test_each_unreachable_server_is_reported_and_the_model_is_still_checked(scripted, monkeypatch):
    monkeypatch.setenv("DLEMC_KAFKA_SERVERS", f"127.0.0.1:{free_port()}")
    monkeypatch.setenv("DLEMC_DATABASE_URL", f"postgresql://someone:a-secret@127.0.0.1:{free_port()}/events")
    found = await results()
    assert "DLEMC_KAFKA_SERVERS" in failures(found)["broker"]
    assert "DLEMC_DATABASE_URL" in failures(found)["database"]
    assert found["group"] == "skipped: mend the broker first"
    assert "version scripted" in found["model"]
    assert "a-secret" not in str(found)


async def test_newer_schema_fails(settings, database_url, scripted):
    await execute(database_url, "UPDATE alembic_version SET version_num = '9999'")
    assert "newer" in failures(await results())["schema"]


async def test_user_who_may_only_read_is_told_what_to_grant(settings, servers, database_url, scripted, monkeypatch):
    role = unique_name()
    await servers.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'reads' IN ROLE pg_read_all_data")
    try:
        monkeypatch.setenv("DLEMC_DATABASE_URL", f"postgresql://{role}:reads@{database_url.partition('@')[2]}")
        assert "GRANT" in failures(await results())["schema"]
    finally:
        await servers.execute(f"DROP ROLE {role}")


async def test_overdue_alert_is_a_warning(settings, database_url, scripted):
    await execute(
        database_url,
        """INSERT INTO alerts (alert_id, first_alert_id, revision, kind, event_type, key, payload, created_at)
           SELECT id, id, id, 'created', 'suspension', '', '{}', now() - interval '1 hour' FROM gen_random_uuid() id;
           INSERT INTO deliveries (alert_id, receiver, destination) SELECT alert_id, 'kafka', 'topic' FROM alerts""",
    )
    assert (await results())["alerts"].startswith("warning: 1 unsent")


async def test_model_that_cannot_load_or_cannot_read_fails(scripted, tmp_path, monkeypatch, settings):
    (tmp_path / "always-raise").touch()
    assert "known good" in failures(await results())["model"]

    def absent(*arguments, **options):
        raise ModelError("the device cuda is absent")

    monkeypatch.setattr(model.Extractor, "load", absent)
    assert failures(await results()) == {"model": "failed: the device cuda is absent"}


async def test_briefing_without_its_topic_fails_and_one_that_expired_is_a_warning(settings, scripted, monkeypatch):
    monkeypatch.setenv("DLEMC_BRIEFINGS", json.dumps({"morning": {"at": "08:45", "receivers": "kafka"}}))
    monkeypatch.setenv("DLEMC_BRIEFING_TOPIC", f"{settings.input_topic}-briefings")
    await execute(
        settings.database_url.get_secret_value(),
        "INSERT INTO briefings VALUES (gen_random_uuid(), 'kafka', 'morning', '2026-03-10 08:45+08', now(), '[]')",
    )
    found = await results()
    assert found["topics"].startswith("failed") and "-briefings" in found["topics"]
    assert found["briefings"] == "warning: morning of 2026-03-10 08:45 did not reach kafka (it expired)"
