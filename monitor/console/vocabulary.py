"""The product's terms, in Chinese and in English. A page's own sentences stand in its template, in both."""

from monitor.alerts.board_words import STATUSES

Pair = tuple[str, str]

TERMS: dict[str, dict[str, Pair]] = {
    "status": {
        status: (chinese, "Not known" if status == "unknown" else status.replace("_", " ").capitalize())
        for status, chinese in STATUSES.items()
    },
    "exchange": {
        "SSE": ("上交所", "Shanghai"),
        "SZSE": ("深交所", "Shenzhen"),
        "BSE": ("北交所", "Beijing"),
        "NEEQ": ("新三板", "NEEQ"),
        "HKEX": ("港交所", "Hong Kong"),
        "": ("交易所未知", "Exchange not known"),
    },
    "queued": {
        "contradicted": ("与决定不符", "Contradicted"),
        "disputed": ("公告冲突", "Disputed"),
        "no_code": ("缺少代码", "No code"),
        "doubtful": ("置信度低", "Doubtful"),
        "unconfirmed": ("久无消息", "Unconfirmed"),
    },
    "why queued": {
        "contradicted": (
            "新到的正式公告与此前的人工决定不符；该决定仍然有效。",
            "An official notice has come that disagrees with a decision. The decision still holds.",
        ),
        "disputed": (
            "各公告说法不一，暂按停牌处理。",
            "Notices disagree. Until that is settled, it counts as stopped.",
        ),
        "no_code": ("只有名称，尚未计入任何证券的状态。", "Only a name is known, so it is in no security's status."),
        "doubtful": ("各公告的识别置信度均低于 0.8。", "No notice of it was read with a confidence of 0.8 or more."),
        "unconfirmed": (
            "十五个交易日没有消息，可能漏掉了复牌公告。",
            "Nothing has been heard for fifteen trading days. Its resumption may have been missed.",
        ),
    },
    "action": {
        "confirm": ("确认", "Confirm"),
        "reject": ("驳回", "Reject"),
        "correct": ("更正", "Correct"),
        "add": ("补录", "Add"),
        "undo": ("撤销", "Undo"),
    },
    "acted": {
        "confirm": ("已确认", "Confirmed"),
        "reject": ("已驳回", "Rejected"),
        "correct": ("已更正", "Corrected"),
        "add": ("已补录", "Added"),
    },
    "kind": {"created": ("首次", "New"), "updated": ("更新", "Update"), "retracted": ("撤回", "Retraction")},
    "state": {
        "sent": ("已送达", "Sent"),
        "pending": ("待发送", "Waiting"),
        "parked": ("被拒收", "Refused"),
        "suppressed": ("未发送", "Held back"),
    },
    "why held": {
        "repeat": ("此前已提醒过同一事项", "already told of this"),
        "still_stated": ("另有公告仍载明此事，故不撤回", "not retracted, since another announcement still states it"),
        "overruled": (
            "已被驳回、取消、有争议，或仅是风险提示",
            "it was rejected, called off, disputed, or only a warning",
        ),
        "no_alerts": ("历史回补，发布时关闭了提醒", "it came with alerts off, as a backfill does"),
        "too_old": ("公告过旧，超过 DLEMC_MAX_ALERT_AGE", "it is older than DLEMC_MAX_ALERT_AGE"),
    },
    "feed": {
        "live": ("正常", "Live"),
        "quiet": ("休息时段", "Off hours"),
        "stale": ("已中断", "Stale"),
        "retired": ("长期无数据", "Long silent"),
    },
    "receiver": {
        "kafka": ("Kafka", "Kafka"),
        "webhook": ("Webhook", "Webhook"),
        "dingtalk": ("钉钉", "DingTalk"),
        "feishu": ("飞书", "Feishu"),
        "wecom": ("企业微信", "WeCom"),
    },
    "letter": {
        "tombstone": ("空消息", "No value"),
        "not_text": ("不是 UTF-8 文本", "Not UTF-8"),
        "not_json": ("不是 JSON", "Not JSON"),
        "not_object": ("不是 JSON 对象", "Not an object"),
        "no_text": ("没有标题和正文", "No text"),
        "bad_field": ("字段有误", "Bad field"),
        "too_large": ("消息过大", "Too large"),
        "too_long": ("文本过长", "Too long"),
        "too_deep": ("嵌套过深", "Nested too deep"),
        "model_error": ("模型出错", "Model error"),
        "model_crash": ("模型崩溃", "Model crash"),
        "unstorable": ("无法入库", "Cannot be stored"),
        "unreadable": ("无法解析", "Unreadable"),
    },
    "source": {
        "review": ("人工决定", "A person"),
        "halt_list": ("停复牌名单", "Halt list"),
        "": ("未注明来源", "Unnamed"),
    },
}

REFUSALS = {
    r"(\w+): cannot read (.+); write it as in (.+)": "{0}：无法识别 {1}。写法示例：{2}",
    r"(\w+) has no role (\S+); it has .+": "{0}没有“{1}”这一项，请清空它。",
    r"name what to correct: .+": "没有任何改动。请修改日期、代码、类型或其他内容。",
    r"name the type of the event to add.+": "请选择事件类型。",
    r"the event already says that.+": "事件内容已是如此；若无误，请改用“确认”。",
    r"give the day on which it takes effect": "请填写生效日期。",
    r"give the security's code, or at least its short name": "请填写证券代码，或至少填写证券简称。",
    r"a time needs a date": "填写时间时须同时填写日期。",
    r"it would end \((.+)\) before it begins \((.+)\)": "截止时间（{0}）早于生效日期（{1}）。",
    r"a code cannot be removed.+": "不能删除代码；请填写正确的代码，或驳回该事件。",
    r"the reason is longer than the limit of (\S+) characters": "理由不能超过 {0} 字。",
    r"no event in force has the id .+": "该事件已被新版公告或新模型的结果取代，请返回后重新选择。",
    r"decision (\d+) was already undone by (.+)": "决定 {0} 已由 {1} 撤销。",
}
"""Chinese for the causes that monitor/review gives. Any other is shown in English."""
