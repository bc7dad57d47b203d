"""Receivers on 127.0.0.1 that check requests as the vendors' guides say. They share no code with the product."""

import asyncio
import base64
import hashlib
import hmac
import json
import re
import time
from collections import deque
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import RawTestServer

TOKEN = "hunter2-token"
SECRET = "SEC-hunter2-密钥"
SPEED = 60
"""The rate limits' clock runs this many times as fast, so their minute is a second."""


def mac(key, message):
    return base64.b64encode(hmac.new(key.encode(), message.encode(), hashlib.sha256).digest()).decode()


class Service:
    secret = SECRET
    limits = ()
    """Pairs of a number of requests and their seconds."""
    pace = None
    """The requests a minute that the product allows itself by default."""

    def __init__(self):
        self.taken = []
        self.requests = []
        self.refusals = []
        self.script = deque()
        """Answers to give before it behaves normally again."""
        self.gate = asyncio.Event()
        self.gate.set()
        self._arrivals = []

    def settings(self, **changes):
        pace = self.pace and self.pace * SPEED
        return {"kind": self.kind, "url": self.url, "secret": self.secret, "requests_per_minute": pace, **changes}

    async def handle(self, request):
        body = await request.read()
        self.requests.append(request)
        await self.gate.wait()
        return self.script.popleft() if self.script else self.answer(request, body)

    def is_flooded(self):
        self._arrivals.append(now := time.monotonic() * SPEED)
        return any(sum(now - at < seconds for at in self._arrivals) > most for most, seconds in self.limits)


class Webhook(Service):
    kind, path = "webhook", f"/alerts/{TOKEN}"

    def __init__(self):
        super().__init__()
        self.status_for = lambda alert: 204

    @property
    def codes(self):
        return [alert["subject"] for alert in self.taken]

    def answer(self, request, body):
        name, stamp, signature = (request.headers.get(f"webhook-{part}") for part in ("id", "timestamp", "signature"))
        is_signed = signature == "v1," + mac(self.secret, f"{name}.{stamp}.{body.decode()}")
        status = self.status_for(json.loads(body)) if is_signed and abs(time.time() - int(stamp)) < 300 else 401
        if status == 204:
            self.taken.append(json.loads(body))
            return web.Response(status=status)
        self.refusals.append(status)
        return web.Response(status=status, text=f"no, {request.url}")


class Robot(Service):
    code_field = "errcode"
    keyword = ""

    def __init__(self):
        super().__init__()
        self.code_for = lambda text: 0

    @property
    def codes(self):
        return [code for text in self.taken for code in re.findall(r"^[【\[].*?(\d{6})$", text, re.MULTILINE)]

    def reply(self, code, status=200):
        """Its words repeat the token, which the product must not pass on."""
        return web.json_response({self.code_field: code, "msg": f"about {TOKEN}"}, status=status)

    def answer(self, request, body):
        assert request.content_type == "application/json"
        message = json.loads(body)
        text = self.text_of(message)
        if code := self.fault(request, message, len(body), text) or self.code_for(text):
            self.refusals.append(code)
        else:
            self.taken.append(text)
        return self.reply(code)

    def text_of(self, message):
        assert (message.keys(), message["msgtype"], message["text"].keys()) == (
            {"msgtype", "text"},
            "text",
            {"content"},
        )
        return message["text"]["content"]


class DingTalk(Robot):
    kind, path = "dingtalk", f"/robot/send?access_token={TOKEN}"
    limits, pace = [(20, 60)], 18
    _blocked_until = 0

    def fault(self, request, message, size, text):
        if self.is_flooded():
            self._blocked_until = time.monotonic() + 600 / SPEED
        if time.monotonic() < self._blocked_until:
            return 130101
        if sorted(request.query) != ["access_token", "sign", "timestamp"] or request.query["access_token"] != TOKEN:
            return 310000
        stamp = request.query["timestamp"]
        is_signed = request.query["sign"] == mac(self.secret, f"{stamp}\n{self.secret}")
        return 0 if is_signed and abs(time.time() - int(stamp) / 1000) < 3600 and self.keyword in text else 310000


class Feishu(Robot):
    kind, path = "feishu", f"/open-apis/bot/v2/hook/{TOKEN}"
    limits, pace = [(100, 60), (5, 1)], 90
    code_field = "code"

    def text_of(self, message):
        assert message["msg_type"] == "text"
        return message["content"]["text"]

    def fault(self, request, message, size, text):
        if self.is_flooded():
            return 11232
        if size > 20_000:
            return 9499
        stamp = message.get("timestamp")
        is_signed = isinstance(stamp, str) and message["sign"] == mac(f"{stamp}\n{self.secret}", "")
        if not (is_signed and abs(time.time() - int(stamp)) < 3600):
            return 19021
        return 0 if self.keyword in text else 19024


class WeCom(Robot):
    kind, path = "wecom", f"/cgi-bin/webhook/send?key={TOKEN}"
    limits, pace = [(20, 60)], 18
    secret = None

    def fault(self, request, message, size, text):
        assert dict(request.query) == {"key": TOKEN}
        if self.is_flooded():
            return 45009
        return 40058 if len(text.encode()) > 2048 else 0


ROBOTS = [DingTalk, Feishu, WeCom]
KINDS = [Webhook, *ROBOTS]


@asynccontextmanager
async def serving(kind):
    service = kind()
    async with RawTestServer(service.handle, host="127.0.0.1") as server:
        service.url = f"http://127.0.0.1:{server.port}{kind.path}"
        try:
            yield service
        finally:
            service.gate.set()


def alert(kind="created", *, type="suspension", evidence="公司股票自明日开市起停牌", about=None, more=None, **roles):
    """An alert as the outbox holds it. A role is its value, a pair of its text and value, or None to leave it out."""
    roles = {"security_code": "605971", "short_name": "*ST岚湖", "effective_date": ("明日", "2026-03-09")} | roles
    pairs = {role: (given, given) if isinstance(given, str) else given for role, given in roles.items() if given}
    announcement = {
        "id": "n1",
        "title": "关于筹划重组的停牌公告",
        "url": "https://feed.invalid/n1.PDF",
        "published": "2026-03-08T10:05:00+00:00",
    }
    return {
        "id": "a1",
        "type": f"dlemc.event.{kind}",
        "subject": "605971",
        "time": "2026-03-08T10:05:01+00:00",
        "data": {
            "type": type,
            "master": True,
            "confidence": 0.9,
            "first_alert_id": "a1",
            "evidence": {"text": evidence},
            "arguments": {role: {"text": text, "value": value} for role, (text, value) in pairs.items()},
            "announcement": announcement | (about or {}),
            **(more or {}),
        },
    }
