"""One request at a time: signatures, answers, sizes, settings and `dlemc receivers test`."""

import base64
import hmac
import json
import time
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
import standardwebhooks
from aiohttp import web

from model import Schema
from monitor.delivery.receivers.endpoint import Blame
from monitor.delivery.receivers.kinds import new_endpoint
from monitor.errors import MonitorError
from monitor.sandbox import free_port
from monitor.settings import Settings
from monitor.settings.receivers import ReceiverSettings
from tests.monitor.receiving import KINDS, ROBOTS, SECRET, TOKEN, DingTalk, Feishu, Webhook, WeCom, alert, serving

SCHEMA = Schema.load()


@pytest.fixture
async def connect(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    async with AsyncExitStack() as stack:

        async def connect(kind, **changes):
            service = await stack.enter_async_context(serving(kind))
            endpoint = new_endpoint("desk", ReceiverSettings(**service.settings(**changes)), SCHEMA)
            stack.push_async_callback(endpoint.close)
            return service, endpoint

        yield connect


async def send(endpoint, *alerts):
    failure = await endpoint.post(endpoint.pack(alerts or [alert()])[0])
    assert "hunter2" not in repr(failure)
    return failure


@pytest.mark.parametrize("kind", KINDS)
async def test_every_request_is_signed_afresh(connect, kind):
    service, endpoint = await connect(kind)
    assert [await send(endpoint) for _ in range(4)] == [None] * 4
    assert service.codes == ["605971"] * 4


async def test_dingtalks_signature_survives_the_query_whatever_its_characters(connect):
    service, endpoint = await connect(DingTalk)
    service.limits = ()
    while not {"+", "/"} <= {letter for request in service.requests for letter in request.query["sign"]}:
        assert await send(endpoint) is None


async def test_a_signature_left_in_a_pasted_url_is_replaced(connect):
    service, _ = await connect(DingTalk)
    _, endpoint = await connect(DingTalk, url=f"{service.url}&timestamp=1&sign=stale")
    assert await send(endpoint) is None


@pytest.mark.parametrize(
    ("kind", "cause"), [(Webhook, "HTTP 401"), (DingTalk, "errcode 310000"), (Feishu, "code 19021")]
)
@pytest.mark.parametrize("secret", ["hunter2-wrong", None])
async def test_a_wrong_secret_is_a_failure_that_names_the_secret(connect, kind, cause, secret):
    service, endpoint = await connect(kind, secret=secret)
    failure = await send(endpoint)
    assert failure.cause.startswith(cause) and "secret" in failure.cause
    assert failure.blame is not Blame.CONTENT and not service.taken


async def test_a_webhook_gets_the_cloud_event_and_takes_a_key_in_base64(connect):
    service, endpoint = await connect(Webhook, secret="whsec_" + base64.b64encode(SECRET.encode()).decode())
    assert await send(endpoint) is None
    assert service.taken == [alert()]
    assert service.requests[0].content_type == "application/cloudevents+json"
    assert service.requests[0].headers["webhook-id"] == "a1"


async def test_the_standard_webhooks_library_takes_a_genuine_request_and_no_altered_one(connect):
    secret = "whsec_" + base64.b64encode(SECRET.encode()).decode()
    request, _ = (await connect(Webhook, secret=secret))[1].pack([alert()])
    verifier = standardwebhooks.Webhook(secret)
    assert verifier.verify(request.body, request.headers) == alert()
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        verifier.verify(request.body.replace(b"605971", b"605972"), request.headers)


async def test_the_manuals_check_takes_a_genuine_request_and_no_altered_one(connect):
    page = (Path(__file__).parents[3] / "docs/receivers.md").read_text("utf-8")
    names = {"base64": base64, "hmac": hmac, "time": time}
    exec(page.split("```python")[1].split("```")[0], names)
    request, _ = (await connect(Webhook))[1].pack([alert()])
    assert names["is_genuine"](request.headers, request.body, SECRET.encode())
    assert not names["is_genuine"](request.headers, request.body.replace(b"605971", b"605972"), SECRET.encode())


@pytest.mark.parametrize("kind", [DingTalk, Feishu])
async def test_a_robots_keyword_is_in_single_alerts_digests_and_tests(connect, kind):
    service, endpoint = await connect(kind, keyword="盯盘")
    service.keyword = "盯盘"
    assert await send(endpoint) is await send(endpoint, *[alert()] * 50) is None
    assert await endpoint.post(endpoint.test_request()) is None


@pytest.mark.parametrize(
    ("kind", "code", "status", "blame", "wait"),
    [
        (DingTalk, 130101, 200, Blame.RECEIVER, 600),
        (DingTalk, 410100, 200, Blame.RECEIVER, 600),
        (DingTalk, 90030, 200, Blame.RECEIVER, 600),
        (DingTalk, 430101, 200, Blame.CONTENT, 0),
        (DingTalk, 430104, 200, Blame.CONTENT, 0),
        (DingTalk, -1, 200, Blame.UNKNOWN, 0),
        (Feishu, 11232, 200, Blame.RECEIVER, 0),
        (Feishu, 19022, 200, Blame.RECEIVER, 0),
        (Feishu, 9499, 400, Blame.UNKNOWN, 0),
        (WeCom, 45009, 200, Blame.RECEIVER, 60),
        (WeCom, 40058, 200, Blame.CONTENT, 0),
    ],
)
async def test_a_code_in_the_body_is_a_failure_whatever_the_status(connect, kind, code, status, blame, wait):
    service, endpoint = await connect(kind)
    service.script.append(service.reply(code, status))
    failure = await send(endpoint)
    assert f"code {code}: " in failure.cause
    assert failure.blame is blame and failure.wait >= wait


@pytest.mark.parametrize(
    "body", ["", "<html>Sign in</html>", "[0]", '{"code":0}', '{"errcode":false}', "[" * 200_000], ids=range(6)
)
async def test_http_200_alone_is_no_success_for_a_robot(connect, body):
    service, endpoint = await connect(WeCom)
    service.script.append(web.Response(text=body))
    assert "not a wecom robot's" in (await send(endpoint)).cause


@pytest.mark.parametrize(("asked", "wait"), [("120", 120), ("9" * 400, 3600), ("soon", 0)], ids=range(3))
async def test_retry_after_is_obeyed_up_to_an_hour(connect, asked, wait):
    service, endpoint = await connect(Webhook)
    service.script.append(web.Response(status=429, headers={"Retry-After": asked}))
    assert (await send(endpoint)).wait == wait


async def test_a_redirect_is_not_followed(connect):
    (service, endpoint), (elsewhere, _) = await connect(Webhook), await connect(Webhook)
    service.script.append(web.Response(status=307, headers={"Location": elsewhere.url}))
    assert "redirects are not followed" in (await send(endpoint)).cause
    assert not elsewhere.requests


async def test_failures_of_the_connection_are_named_without_the_url(connect):
    silent, endpoint = await connect(WeCom, timeout=0.2)
    silent.gate.clear()
    assert (await send(endpoint)).cause == "no answer in 0.2 s"
    _, endpoint = await connect(WeCom, url=f"http://127.0.0.1:{free_port()}/{TOKEN}")
    assert (await send(endpoint)).cause == "Connection refused"
    _, endpoint = await connect(WeCom, url=silent.url.replace("http:", "https:"))
    assert (await send(endpoint)).cause == "the TLS handshake failed"


@pytest.mark.parametrize("kind", ROBOTS)
async def test_the_default_pace_keeps_under_the_vendors_limits(connect, kind):
    _, endpoint = await connect(kind, requests_per_minute=None)
    assert endpoint.spacing == 60 / kind.pace
    assert all(seconds // endpoint.spacing + 1 <= most for most, seconds in kind.limits)


@pytest.mark.parametrize("kind", ROBOTS)
@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize("letter", ["停𠮷<", '"', "\x01"])
async def test_the_largest_alerts_fit_the_limit_in_bytes(connect, kind, language, letter):
    service, endpoint = await connect(kind, language=language, keyword="𠮷" * 20)
    service.limits, long = (), letter * 600
    about = {"title": long, "url": "https://feed.invalid/".ljust(500, "a"), "published": long}
    more = {"previous": dict.fromkeys(SCHEMA.roles, long), "contradicted_by": [about]}
    roles = dict.fromkeys(SCHEMA.roles, long)
    for change in "updated", "retracted":
        largest = alert(change, type=long, evidence=long, about=about, more=more, **roles)
        assert await send(endpoint, largest) is await send(endpoint, *[largest] * 12) is None
    assert all(about["url"] in text for text in service.taken)


def configure(monkeypatch, **receivers):
    monkeypatch.setenv("DLEMC_RECEIVERS", json.dumps(receivers))


LOCAL = {"kind": "dingtalk", "url": f"http://127.0.0.1:9/{TOKEN}"}


@pytest.mark.parametrize(
    ("receivers", "complaint"),
    [
        ({"desk": LOCAL | {"kind": "slack"}}, "desk.kind: Input should be 'webhook', "),
        ({"desk": LOCAL | {"url": TOKEN}}, "desk.url: expected one address"),
        ({"desk": LOCAL | {"url": f"http://127.0.0.1:{TOKEN}/"}}, "desk.url: expected one address"),
        ({"desk": LOCAL | {"token": TOKEN}}, "desk.token: a receiver has only the keys"),
        ({"desk": LOCAL | {"kind": "wecom", "secret": SECRET}}, "WeCom takes no secret"),
        ({"desk": LOCAL | {"kind": "webhook", "secret": f"whsec_{SECRET}"}}, "must go on in base64"),
        ({"desk": {"kind": "wecom", "url_file": LOCAL["url"]}}, "give the address itself as url"),
        ({"desk": LOCAL | {"secret_file": SECRET}}, "receivers.desk.secret_file: cannot read"),
        ({"desk": {"kind": "wecom", "url_file": TOKEN}}, "receivers.desk.url_file: cannot read"),
        ({"desk": LOCAL["url"]}, r"begin each receiver with \[receivers.NAME\]"),
        ({"kafka": LOCAL}, "built-in"),
        ({"one": LOCAL, "two": LOCAL}, "one and two are one robot"),
    ],
)
def test_a_wrong_receiver_is_explained_without_its_secrets(monkeypatch, receivers, complaint):
    configure(monkeypatch, **receivers)
    with pytest.raises(MonitorError, match=complaint) as raised:
        Settings.load()
    assert "hunter2" not in str(raised.value)


async def test_the_test_command_sends_one_message_with_secrets_from_files(connect, dlemc, monkeypatch, tmp_path):
    service, _ = await connect(Feishu)
    (tmp_path / "url").write_text(f"{service.url}\r\n", encoding="utf-8-sig")
    (tmp_path / "secret").write_text(f"{SECRET}\n", encoding="utf-8")
    files = {f"{key}_file": str(tmp_path / key) for key in ("url", "secret")}
    configure(monkeypatch, 交易台={"kind": "feishu", **files})
    assert "hunter2" not in repr(Settings.load())
    assert await dlemc("receivers", "test", "交易台") == (0, "交易台 took the test message\n", "")
    assert service.taken == ["dlemc-monitor 测试消息：接收方 交易台 可以收到提醒。本条不是提醒。"]

    service.secret = "another"
    complaint = "error: 交易台: code 19021: check the secret and this machine's clock\n"
    assert await dlemc("receivers", "test", "交易台") == (1, "", complaint)
    assert "configured: 交易台" in (await dlemc("receivers", "test", "desk"))[2]
