"""How each kind of receiver takes a briefing."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from model import Schema
from monitor.alerts.board_json import briefing_event
from monitor.alerts.delivery import Delivery, Result
from monitor.alerts.lines import Board
from monitor.delivery.briefings.chat import ChatBriefing
from monitor.delivery.receivers.endpoint import Blame, Endpoint, Failure
from monitor.delivery.receivers.kinds import new_endpoint
from monitor.delivery.receivers.robot import Robot
from monitor.delivery.receivers.topics import SEND_SECONDS, TopicReceiver
from monitor.settings import Settings
from monitor.settings.rules import KAFKA
from monitor.store.briefings import Part

SLOWER = 9
"""Alerts take nine tenths of a robot's rate. Briefings keep to the last tenth, and so take no alert's turn."""


class Outlet(ABC):
    """It shares no connection with the receiver's alerts."""

    spacing: float = 0
    longest_seconds: float

    def messages(self, name: str, due_at: datetime, board: Board) -> Sequence[Any]:
        return [briefing_event(name, due_at, board)]

    @abstractmethod
    async def send(self, part: Part) -> Failure | None: ...

    @abstractmethod
    async def close(self) -> None: ...


class _Topic(Outlet):
    longest_seconds = SEND_SECONDS

    def __init__(self, settings: Settings) -> None:
        self._topic = settings.briefing_topic
        self._receiver = TopicReceiver(settings, self._topic)

    async def send(self, part: Part) -> Failure | None:
        [outcome] = await self._receiver.send([Delivery(part.briefing_id, self._topic, part.name, part.message)])
        blame = Blame.CONTENT if outcome.result is Result.REFUSED else Blame.RECEIVER
        return None if outcome.result is Result.SENT else Failure(outcome.error or "", blame)

    async def close(self) -> None:
        await self._receiver.close()


class _Http(Outlet):
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self.spacing = SLOWER * endpoint.spacing
        self.longest_seconds = endpoint.settings.timeout

    def messages(self, name: str, due_at: datetime, board: Board) -> Sequence[Any]:
        if not isinstance(robot := self._endpoint, Robot):
            return super().messages(name, due_at, board)
        chat = ChatBriefing(robot.settings.language, robot.settings.keyword, robot.max_text_bytes)
        return chat.messages(name, due_at, board)

    async def send(self, part: Part) -> Failure | None:
        endpoint = self._endpoint
        if isinstance(endpoint, Robot) != isinstance(part.message, str):
            return Failure("it was written before the receiver's kind was changed", Blame.CONTENT)
        if isinstance(endpoint, Robot):
            return await endpoint.post(endpoint.text_request(part.message))
        return await endpoint.post(endpoint.pack([part.message])[0])

    async def close(self) -> None:
        await self._endpoint.close()


def new_outlet(receiver: str, settings: Settings, schema: Schema) -> Outlet:
    if receiver == KAFKA:
        return _Topic(settings)
    return _Http(new_endpoint(receiver, settings.receivers[receiver], schema))
