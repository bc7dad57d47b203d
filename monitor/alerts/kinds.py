"""From a receiver's settings to the class of its kind."""

from model import Schema
from monitor.alerts.dingtalk import DingTalk
from monitor.alerts.endpoint import Endpoint
from monitor.alerts.feishu import Feishu
from monitor.alerts.receiver_settings import ReceiverSettings
from monitor.alerts.robot import Robot
from monitor.alerts.webhook import Webhook
from monitor.alerts.wecom import WeCom

_ROBOTS: dict[str, type[Robot]] = {"dingtalk": DingTalk, "feishu": Feishu, "wecom": WeCom}


def new_endpoint(name: str, settings: ReceiverSettings, schema: Schema) -> Endpoint:
    return Webhook(name, settings) if settings.kind == "webhook" else _ROBOTS[settings.kind](name, settings, schema)
