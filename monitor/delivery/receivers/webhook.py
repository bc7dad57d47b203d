"""A service of the user's own. It gets each CloudEvent as Kafka does, signed as Standard Webhooks specifies."""

import hmac
import time
from base64 import b64encode
from collections.abc import Sequence
from uuid import uuid4

from monitor.delivery.receivers.endpoint import Endpoint, Payload, Request, to_json


class Webhook(Endpoint):
    def pack(self, alerts: Sequence[Payload]) -> tuple[Request, int]:
        return self._request(alerts[0]), 1

    def test_request(self) -> Request:
        event = {"specversion": "1.0", "id": str(uuid4()), "source": "dlemc-monitor", "type": "dlemc.test"}
        return self._request(event | {"data": {"receiver": self.name}})

    def _request(self, event: Payload) -> Request:
        body, timestamp = to_json(event), str(int(time.time()))
        headers = {
            "Content-Type": "application/cloudevents+json; charset=utf-8",
            "webhook-id": event["id"],
            "webhook-timestamp": timestamp,
        }
        if (key := self.settings.signing_key) is not None:
            signature = hmac.digest(key, f"{event['id']}.{timestamp}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{b64encode(signature).decode()}"
        return Request(body, headers)
