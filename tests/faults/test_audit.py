"""Every fault test trusts the audit, so the audit must be seen to fail."""

from tests.faults.audit import audit_alerts, audit_rows
from tests.faults.book_audit import audit_beliefs, audit_books
from tests.faults.traffic import WATCHED


async def test_audit_finds_each_kind_of_loss_and_surplus(rig):
    await rig.send(rig.traffic.mixture(300))
    assert await rig.discrepancies() == []
    assert await rig.count("suppressions WHERE reason = 'repeat'") > 0

    def verdicts(problems):
        return {problem.partition(":")[0] for problem in problems}

    created = next(one for one in rig.received if one[2]["type"].endswith("created"))
    topic, key, alert = created
    assert audit_alerts(rig.sent, [*rig.received, created], set()) == []
    assert "missing alert" in verdicts(audit_alerts(rig.sent, [one for one in rig.received if one != created], set()))
    under_another_id = (topic, key, alert | {"id": "another"})
    assert "surplus alert" in verdicts(audit_alerts(rig.sent, [*rig.received, under_another_id], set()))
    assert any("first `created`" in problem for problem in audit_alerts(rig.sent, rig.received[::-1], set()))

    await rig.query("UPDATE facts SET effective_date = effective_date + 1 WHERE type = 'suspension'")
    assert verdicts(await audit_books(rig.database_url)) == {"missing row of a book", "surplus row of a book"}
    beliefs = await audit_beliefs("kafka", WATCHED, [one for _, _, one in rig.received], rig.query)
    assert verdicts(beliefs) == {"missing belief of kafka", "surplus belief of kafka"}

    await rig.query("DELETE FROM announcements WHERE announcement_id = $1", alert["data"]["announcement"]["id"])
    await rig.query("UPDATE dead_letters SET kafka_offset = kafka_offset + 1000")
    expected = {"missing revision", "missing event", "missing dead letter", "surplus dead letter"}
    assert verdicts(await audit_rows(rig.sent, rig.query)) == expected
