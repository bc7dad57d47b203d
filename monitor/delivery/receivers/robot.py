"""What the group robots of DingTalk, Feishu and WeCom share: plain text in, and a code in the answer's body."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from model import Schema
from monitor.delivery.receivers.endpoint import Blame, Endpoint, Failure, Payload, Request
from monitor.delivery.receivers.wording import Wording
from monitor.settings.receivers import ReceiverSettings


class Robot(Endpoint):
    max_alerts = 50
    max_text_bytes: ClassVar[int]
    code_field: ClassVar[str] = "errcode"
    failures: ClassVar[Mapping[int, Failure]]

    def __init__(self, name: str, settings: ReceiverSettings, schema: Schema) -> None:
        super().__init__(name, settings)
        self._wording = Wording(schema, settings.language, settings.keyword)

    @abstractmethod
    def text_request(self, text: str) -> Request: ...

    def pack(self, alerts: Sequence[Payload]) -> tuple[Request, int]:
        text, count = self._wording.message(alerts, self.max_text_bytes)
        return self.text_request(text), count

    def test_request(self) -> Request:
        return self.text_request(self._wording.test_message(self.name))

    def judge(self, status: int, body: bytes) -> Failure | None:
        """Failures come inside HTTP 200, and codes come with other statuses too."""
        try:
            code = json.loads(body)[self.code_field]
        except (ValueError, TypeError, KeyError, RecursionError):
            code = None
        if type(code) is not int:
            stranger = Failure(f"the answer is not a {self.settings.kind} robot's; check the URL and the kind")
            return super().judge(status, body) or stranger
        if code == 0:
            return super().judge(status, body)
        failure = self.failures.get(code, Failure("look it up in the vendor's guide", Blame.UNKNOWN))
        return failure._replace(cause=f"{self.code_field} {code}: {failure.cause}")
