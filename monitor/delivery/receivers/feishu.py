"""A custom bot of a Feishu (飞书) group."""

import hmac
import time
from base64 import b64encode

from monitor.delivery.receivers.endpoint import Blame, Failure, Request, to_json
from monitor.delivery.receivers.robot import Robot

_FAILURES = {
    9499: Failure("the request was refused as malformed", Blame.UNKNOWN),
    11232: Failure("throttled"),
    19021: Failure("check the secret and this machine's clock"),
    19022: Failure("this machine is not on the bot's IP list"),
    19024: Failure("check the keyword", Blame.UNKNOWN),
}


class Feishu(Robot):
    requests_per_minute = 90  # Of 100; evenly spaced, they also keep under 5 a second.
    max_text_bytes = 9000  # The body may be 20 kB, and JSON at most doubles a text that has no control characters.
    code_field = "code"
    failures = _FAILURES

    def text_request(self, text: str) -> Request:
        body = {"msg_type": "text", "content": {"text": text}}
        if (secret := self.settings.signing_key) is not None:
            seconds = str(int(time.time()))
            signature = hmac.digest(f"{seconds}\n".encode() + secret, b"", "sha256")
            body |= {"timestamp": seconds, "sign": b64encode(signature).decode()}
        return Request(to_json(body))
