"""From a receiver's settings to the class of its kind."""

from model import Schema
from monitor.delivery.receivers.dingtalk import DingTalk
from monitor.delivery.receivers.endpoint import Endpoint
from monitor.delivery.receivers.feishu import Feishu
from monitor.delivery.receivers.robot import Robot
from monitor.delivery.receivers.webhook import Webhook
from monitor.delivery.receivers.wecom import WeCom
from monitor.settings.receivers import ReceiverSettings

_ROBOTS: dict[str, type[Robot]] = {"dingtalk": DingTalk, "feishu": Feishu, "wecom": WeCom}


def new_endpoint(name: str, settings: ReceiverSettings, schema: Schema) -> Endpoint:
    return Webhook(name, settings) if settings.kind == "webhook" else _ROBOTS[settings.kind](name, settings, schema)
