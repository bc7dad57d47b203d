"""From a user's schema and labels to rows and alerts, with a tiny model on real Kafka and PostgreSQL."""

import json
from pathlib import Path

import jsonschema
import pytest

from model import NetworkConfig
from model.training import Plan, open_training, write_notices
from monitor.settings import Settings
from tests.model.tiny import make_bert, notice
from tests.monitor.conftest import System

SCHEMA = Path(__file__).parents[3] / "examples/pledges/schema.toml"
PLEDGES = notice(
    "质押公告",
    "代码600991：300万股押给汀州银行；500万股押给澄江信托和岚湖证券。",
    ("share_pledge", "押给", {"security_code": "600991", "pledged_shares": "300万股", "pledgee": "汀州银行"}),
    ("share_pledge", "押给", {"security_code": "600991", "pledged_shares": "500万股", "pledgee": "澄江信托"}),
)
PLEDGES.events[1].arguments["pledgee"].append("岚湖证券")
NOTICES = [PLEDGES, notice("会议通知", "会议3月20日召开。")]


@pytest.fixture
def own_model(tmp_path, monkeypatch):
    files = [tmp_path / "labelled.jsonl"]
    write_notices(files[0], NOTICES)
    encoder = str(make_bert(tmp_path / "bert", NOTICES))
    network = NetworkConfig(encoder=encoder, encoder_layers=1, width=64, head_width=32, dropout=0)
    plan = Plan(network=network, rounds=12, round_size=30, batch_size=5, learning_rate=1e-2)
    list(open_training(files, tmp_path / "model", plan, validation=files, schema_file=SCHEMA, generated=None).run())
    monkeypatch.setenv("DLEMC_MODEL", str(tmp_path / "model"))


async def test_a_new_type_is_stored_queried_and_alerted(store, servers, own_model, dlemc):
    status, output, _ = await dlemc("migrate")
    assert (status, "up to date" in output) == (0, True)
    system = System(Settings.load(), store, servers)
    async with system.daemon():
        await system.send(*({"id": each.id, "title": each.title, "body": each.body} for each in NOTICES))
        await store.reaches("deliveries WHERE sent_at IS NOT NULL", 2)

    assert await store.rows("""
        SELECT type, security_code, (arguments #>> '{pledged_shares,value}')::numeric,
               jsonb_path_query_array(arguments, '$.pledgee.values[*].value')
        FROM current_events ORDER BY 3
    """) == [
        ("share_pledge", "600991", 3_000_000, ["汀州银行"]),
        ("share_pledge", "600991", 5_000_000, ["澄江信托", "岚湖证券"]),
    ]
    alerts = await system.alerts("share_pledge")
    assert sorted(alert["data"]["arguments"]["pledgee"]["text"] for alert in alerts) == [
        "汀州银行",
        "澄江信托、岚湖证券",
    ]
    jsonschema.validate(alerts[1], json.loads((await dlemc("schema", "alert"))[1]))
    assert "澄江信托、岚湖证券" in (await dlemc("events", "--type", "股份质押", "--format", "jsonl"))[1]
