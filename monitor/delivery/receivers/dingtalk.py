"""A custom robot of a DingTalk (钉钉) group."""

import hmac
import time
from base64 import b64encode

from monitor.delivery.receivers.endpoint import Blame, Failure, Request, to_json
from monitor.delivery.receivers.robot import Robot

_BLOCKED = Failure("blocked for ten minutes for sending too fast; does another program use this robot?", wait=610)
_FAILURES = {
    # Without the `keyword` setting, some alerts hold the robot's keyword by chance and pass.
    310000: Failure("check the secret, the keyword, the robot's IP list and this machine's clock", Blame.UNKNOWN),
    130101: _BLOCKED,
    410100: _BLOCKED,
    90030: Failure("the organization's quota of calls is used up", wait=600),
    **dict.fromkeys(range(430101, 430105), Failure("DingTalk does not allow the content", Blame.CONTENT)),
}


class DingTalk(Robot):
    requests_per_minute = 18  # Of 20.
    max_text_bytes = 4000  # Our own choice; the real limit is not confirmed.
    failures = _FAILURES

    def text_request(self, text: str) -> Request:
        body = to_json({"msgtype": "text", "text": {"content": text}})
        if (secret := self.settings.signing_key) is None:
            return Request(body)
        milliseconds = str(time.time_ns() // 1_000_000)
        signature = hmac.digest(secret, f"{milliseconds}\n".encode() + secret, "sha256")
        return Request(body, query={"timestamp": milliseconds, "sign": b64encode(signature).decode()})
