"""A robot of a WeCom (企业微信) group. It has no signature: the key in its URL is the secret."""

from monitor.delivery.receivers.endpoint import Blame, Failure, Request, to_json
from monitor.delivery.receivers.robot import Robot

_FAILURES = {
    40058: Failure("too long", Blame.CONTENT),
    45009: Failure("throttled; does another program use this robot?", wait=60),
}


class WeCom(Robot):
    requests_per_minute = 18  # Of 20.
    max_text_bytes = 2048
    failures = _FAILURES

    def text_request(self, text: str) -> Request:
        return Request(to_json({"msgtype": "text", "text": {"content": text}}))
