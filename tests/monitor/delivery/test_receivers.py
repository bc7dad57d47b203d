"""From the outbox in PostgreSQL to local receivers."""

import asyncio
import json
import time
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from aiohttp import web

from monitor.delivery import paced_relay
from monitor.delivery.receivers.kinds import new_endpoint
from monitor.delivery.receivers.wording import Wording
from monitor.sandbox import free_port
from monitor.settings import Settings
from tests.monitor.alerting import NOTHING, heard, notice, on
from tests.monitor.receiving import KINDS, ROBOTS, TOKEN, DingTalk, Webhook, WeCom, serving
from tests.support.waiting import eventually


@pytest.fixture
async def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(paced_relay, "BACKOFF_SECONDS", (0.01,))
    monkeypatch.setattr(paced_relay, "POLL_SECONDS", 0.05)
    async with AsyncExitStack() as stack:
        yield lambda kind: stack.enter_async_context(serving(kind))


@pytest.fixture
def route(store, monkeypatch):
    """Sends every halt to these receivers."""

    def route(**receivers):
        monkeypatch.setenv("DLEMC_RECEIVERS", json.dumps(receivers))
        monkeypatch.setenv("DLEMC_RULES", json.dumps([{"receivers": list(receivers)}]))
        settings = Settings.load()
        store.configure(settings)
        return settings

    return route


@asynccontextmanager
async def relaying(store):
    """A relay for `desk`, as one daemon has."""
    settings = Settings.load()
    endpoint = new_endpoint("desk", settings.receivers["desk"], settings.load_schema())
    relay = paced_relay.PacedRelay(store.database, endpoint, asyncio.Semaphore(2))
    running = asyncio.create_task(relay.run())
    try:
        yield
    finally:
        relay.finish()
        await running
        await endpoint.close()


def codes(count):
    return [str(600_000 + number) for number in range(count)]


async def burst(store, count):
    await store.write(*[notice(code, on(9, code), url=f"https://feed.invalid/{code}") for code in codes(count)])


async def sent(store, count, receiver="desk"):
    await store.reaches(f"deliveries WHERE receiver = '{receiver}' AND sent_at IS NOT NULL", count)


@pytest.mark.parametrize("kind", ROBOTS)
async def test_a_burst_arrives_in_digests_whole_and_in_order(store, serve, route, kind):
    service = await serve(kind)
    route(desk=service.settings())
    await burst(store, 120)
    async with relaying(store):
        await sent(store, 120)
    assert service.codes == codes(120)
    assert len(service.taken) < 20 and not service.refusals


async def test_three_daemons_together_keep_to_one_rate_limit_and_send_each_alert_once(store, serve, route):
    service = await serve(Webhook)
    service.limits = [(2, 20)]
    service.status_for = lambda alert: 429 if service.is_flooded() else 204
    route(desk=service.settings(requests_per_minute=300))
    await burst(store, 8)
    async with relaying(store), relaying(store), relaying(store):
        await sent(store, 8)
    assert (service.codes, service.refusals) == (codes(8), [])


@pytest.mark.parametrize("kind", KINDS)
async def test_an_outage_loses_nothing_and_keeps_corrections_behind_their_alert(store, serve, route, kind, growth):
    service = await serve(kind)
    inside_200 = [service.reply(-1) for _ in range(4)] if kind in ROBOTS else []
    service.script += [web.Response(status=503), web.Response(status=500), *inside_200]
    route(desk=service.settings())
    for body in on(9), on(10), NOTHING:
        await store.write(notice("a", body))
    async with relaying(store):
        await sent(store, 3)
    assert service.codes == ["600001"] * 3
    if kind is Webhook:
        assert [one["type"] for one in service.taken] == [
            f"dlemc.event.{k}" for k in ("created", "updated", "retracted")
        ]
    else:
        text = "\n".join(service.taken)
        assert text.index("【停牌】") < text.index("【更新：停牌】") < text.index("【撤回：停牌】")
    assert growth("dlemc_alerts_sent_total", receiver="desk") == 3
    assert growth("dlemc_delivery_failures_total", receiver="desk") >= 2


async def test_a_block_outlasts_a_restart_and_is_listed(store, serve, route, dlemc):
    service = await serve(DingTalk)
    service.script.append(service.reply(130101))
    route(desk=service.settings())
    await burst(store, 2)
    async with relaying(store):
        await store.reaches("deliveries WHERE failures > 0", 2)
    async with relaying(store):
        listed = (await dlemc("receivers", "list", "--json"))[1].splitlines()
    row = json.loads(listed[1])
    assert (row["receiver"], row["unsent"], len(service.requests)) == ("desk", 2, 1)
    assert row["next_try_seconds"] > 300 and "blocked for ten minutes" in row["error"]


async def test_a_turn_that_died_with_its_daemon_runs_out(store, serve, route, monkeypatch):
    monkeypatch.setattr(paced_relay, "MARK_SECONDS", 0)
    service = await serve(Webhook)
    settings = route(desk=service.settings(timeout=1))
    await burst(store, 1)
    endpoint = new_endpoint("desk", settings.receivers["desk"], settings.load_schema())
    began = time.monotonic()
    assert (await store.database.attempt(paced_relay.PacedRelay(store.database, endpoint, None)._claim)).deliveries
    async with relaying(store):
        await sent(store, 1)
    assert time.monotonic() - began > 1


async def test_an_alert_refused_for_good_is_parked_alone_and_can_be_retried(store, serve, route, dlemc, logs):
    service = await serve(WeCom)
    service.code_for = lambda text: 40058 if "600005" in text else 0
    route(desk=service.settings())
    await burst(store, 12)
    async with relaying(store):
        await sent(store, 11)
        assert service.codes == [code for code in codes(12) if code != "600005"]
        assert [entry["cause"] for entry in logs if entry["event"] == "alert parked"] == ["errcode 40058: too long"]
        assert "desk      wecom          0       1  errcode 40058: too long" in (await dlemc("receivers", "list"))[1]
        service.code_for = lambda text: 0
        assert (await dlemc("receivers", "retry", "desk"))[1] == "queued 1 for desk\n"
        await sent(store, 12)
    assert service.codes[-1] == "600005"


async def test_an_alert_that_breaks_a_webhook_holds_up_only_its_own_security(store, serve, route):
    service = await serve(Webhook)
    service.status_for = lambda alert: 500 if (alert["subject"], alert["type"][-7:]) == ("600000", "created") else 204
    route(desk=service.settings())
    await burst(store, 1)
    await store.write(notice("600000", NOTHING), notice("b", on(9, "600002")))
    async with relaying(store):
        await sent(store, 1)
        await eventually(lambda: len(service.refusals) > 3)
        assert service.codes == ["600002"]
        service.status_for = lambda alert: 204
        await sent(store, 3)
    assert [one["type"] for one in service.taken[1:]] == ["dlemc.event.created", "dlemc.event.retracted"]


@pytest.mark.parametrize("status", [500, 502])
async def test_alerts_that_break_a_webhook_put_no_pause_before_the_others(store, serve, route, monkeypatch, status):
    monkeypatch.setattr(paced_relay, "BACKOFF_SECONDS", (3600,))
    service = await serve(Webhook)
    service.status_for = lambda alert: status if alert["subject"] < "600003" else 204
    route(desk=service.settings())
    await burst(store, 6)
    async with relaying(store):
        await sent(store, 3)
        await store.write(notice("later", on(9, "600100")))
        await sent(store, 4)
    assert (service.codes, service.refusals) == ([*codes(6)[3:], "600100"], [status] * 3)


async def test_a_webhook_that_fails_on_every_alert_is_not_hammered(store, serve, route, monkeypatch):
    monkeypatch.setattr(paced_relay, "BACKOFF_SECONDS", (3600,))
    service = await serve(Webhook)
    service.status_for = lambda alert: 500
    route(desk=service.settings())
    await burst(store, 30)
    async with relaying(store):
        await store.reaches("receiver_turns WHERE next_at > now() + interval '30 min'", 1)
    assert len(service.requests) == paced_relay.FREE_DOUBTS + 1


@pytest.mark.parametrize("is_pruned", [False, True])
async def test_retry_never_sends_an_alert_after_its_correction(store, serve, route, dlemc, is_pruned):
    service = await serve(Webhook)
    service.status_for = lambda alert: 204 if (alert["subject"], alert["type"][-7:]) == ("600001", "updated") else 422
    route(desk=service.settings())
    for day in 9, 10:
        await store.write(notice("a", on(day)), notice("b", on(day, "600002")))
    async with relaying(store):
        await store.reaches("deliveries WHERE receiver = 'desk' AND coalesce(sent_at, parked_at) IS NOT NULL", 4)
        if is_pruned:
            await store.rows("DELETE FROM alerts WHERE key = '600001' AND kind = 'updated'")
        service.status_for = lambda alert: 204
        output = (await dlemc("receivers", "retry", "desk"))[1]
        await eventually(lambda: len(service.taken) == 3)
    assert output == "queued 2 for desk\ndropped 1 that a later alert has corrected\n"
    told = [(one["subject"], one["type"][-7:]) for one in service.taken]
    assert told == [("600001", "updated"), ("600002", "created"), ("600002", "updated")]


async def test_a_retired_receivers_alerts_are_listed_until_discarded(store, serve, route, dlemc):
    settings = (await serve(Webhook)).settings()
    route(desk=settings)
    await burst(store, 2)
    route(other=settings)
    assert "not configured; restore it" in (await dlemc("receivers", "list"))[1]
    assert (await dlemc("receivers", "discard", "desk", "--parked"))[1] == "discarded 0 for desk\n"
    assert (await dlemc("receivers", "discard", "desk", "--yes"))[1] == "discarded 2 for desk\n"
    assert await store.column("SELECT receiver FROM deliveries") == ["kafka"] * 2
    assert "there is no receiver named desk" in (await dlemc("receivers", "retry", "desk"))[2]


async def test_a_discarded_alert_silences_no_repeat(store, serve, route, dlemc):
    route(desk=(await serve(Webhook)).settings())
    await store.write(notice("a", on(9)))
    await dlemc("receivers", "discard", "desk", "--yes")
    await store.write(notice("b", on(9)))
    assert (await heard(store, "desk"), await heard(store)) == (["created 9 b"], ["created 9 a"])


async def test_the_daemon_serves_every_kind_while_others_hang_refuse_or_are_down(system, serve, route, logs):
    store = system.store
    healthy = {kind.kind: await serve(kind) for kind in KINDS}
    hung = {f"hung-{number}": await serve(WeCom) for number in range(12)}  # More than the pool has connections.
    for service in hung.values():
        service.gate.clear()
    system.settings = route(
        **{name: service.settings(timeout=300) for name, service in (hung | healthy).items()},
        down={"kind": "wecom", "url": f"http://127.0.0.1:{free_port()}/{TOKEN}", "requests_per_minute": 60},
        wrong=(await serve(DingTalk)).settings(secret="hunter2-wrong", requests_per_minute=60),
    )
    async with system.daemon():
        await system.send(*[{"id": code, "body": on(9, code)} for code in codes(5)])
        for name in "kafka", *healthy:
            await sent(store, 5, name)
        await store.reaches("(SELECT DISTINCT error FROM deliveries WHERE error IS NOT NULL) AS causes", 2)
        await system.answers("/readyz", 200)

        async def counted():
            metrics = (await system.get("/metrics"))[1]
            return 'dlemc_alerts_unsent{receiver="down"} 5.0' in metrics and metrics

        metrics = await eventually(counted)
    assert [service.codes for service in healthy.values()] == [codes(5)] * 4
    assert {one["id"]: one for one in await system.alerts("suspension")} == {
        one["id"]: one for one in healthy["webhook"].taken
    }
    assert await store.count("deliveries WHERE sent_at IS NULL AND parked_at IS NULL") == 5 * (len(hung) + 2)

    tables = await store.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
    rows = [await store.column(f"SELECT CAST(t AS text) FROM {table} t") for table in tables]
    assert "errcode 310000" in str(rows) and "errcode 310000" in str(logs)
    assert "hunter2" not in f"{rows} {logs} {metrics}"


async def test_an_alert_that_cannot_be_worded_is_parked_and_the_others_go_on(store, serve, route, monkeypatch):
    entry = Wording._entry
    monkeypatch.setattr(
        Wording, "_entry", lambda self, alert, room: entry(self, alert, alert["subject"] != "600001" and room)
    )
    route(desk=(await serve(WeCom)).settings())
    await store.write(*(notice(code, on(9, code)) for code in codes(3)))
    async with relaying(store):
        await store.reaches("alert_deliveries WHERE receiver = 'desk' AND state <> 'pending'", 3)
    states = await store.column("SELECT state FROM alert_deliveries WHERE receiver = 'desk' ORDER BY security_code")
    assert states == ["sent", "parked", "sent"]
