"""Compares what went in with the rows and the alerts. It expects from the messages alone, never from the daemon."""

from collections import Counter, defaultdict

from tests.faults.traffic import REPEAT, WATCHED, Fact


async def audit_rows(sent, query):
    """`sent` maps each partition and offset to its message, in the order of sending."""
    good = [message for message in sent.values() if not message.dead]
    latest = {message.id: message for message in good}
    revisions = await query("SELECT announcement_id, title, is_current FROM announcements")
    events = await query("SELECT announcement_id, type, security_code, effective_date::text FROM current_events")
    letters = await query("SELECT kafka_partition, kafka_offset, reason, value FROM dead_letters")
    return [
        *differences("revision", {(one.id, one.title, one == latest[one.id]) for one in good}, revisions),
        *differences("event", [(one.id, *fact) for one in latest.values() for fact in one.facts], events),
        *differences("dead letter", [(*at, one.dead, one.value) for at, one in sent.items() if one.dead], letters),
    ]


def audit_alerts(sent, received, refused, types=WATCHED):
    """`received` is every alert read from the topics, in order, as (type of its topic, key, alert)."""
    owed = {
        (message.id, kind, fact)
        for message in sent.values()
        if not message.dead and message.id not in refused
        for kind, fact in message.alerts
        if fact.type in types
    }
    problems, firsts, chains = [], {}, defaultdict(list)
    for topic_type, key, alert in received:
        if alert["id"] in firsts:
            if alert != firsts[alert["id"]]:
                problems.append(f"alert {alert['id']} was repeated with other content")
            continue
        firsts[alert["id"]] = alert
        announcement, _, fact = meaning(alert)
        chains[announcement, fact.type].append(alert)
        if (topic_type, key) != (fact.type, fact.code):
            problems.append(f"the alert of {fact} came on the topic of {topic_type} with the key {key}")
    for name, chain in chains.items():
        if meaning(chain[0])[1] != "created" or {alert["data"]["first_alert_id"] for alert in chain} != {
            chain[0]["id"]
        }:
            problems.append(f"the alerts of {name} do not follow from a first `created`")
    # An alert that came under two ids shows here as one too many.
    return problems + differences("alert", owed, map(meaning, firsts.values()))


def meaning(alert):
    """Of an announcement and its repeat, either may be the one that is alerted."""
    event = alert["data"]
    code, day = (event["arguments"][role]["value"] for role in ("security_code", "effective_date"))
    announcement = event["announcement"]["id"].removesuffix(REPEAT)
    return announcement, alert["type"].removeprefix("dlemc.event."), Fact(event["type"], code, day)


def differences(what, expected, found):
    expected, found = Counter(map(tuple, expected)), Counter(map(tuple, found))
    return [
        f"{verdict} {what}: {item!r:.200}"
        for verdict, items in (("missing", expected - found), ("surplus", found - expected))
        for item in items.elements()
    ]
