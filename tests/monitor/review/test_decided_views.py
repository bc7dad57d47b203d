"""What SQL shows after a decision."""

from tests.monitor.alerting import notice, on
from tests.monitor.deciding import EVENING, SOON, dated, decide

NAME = "SELECT short_name FROM security_status"


async def test_status_has_the_name_that_the_decisions_leave(store):
    renaming = on(10, kind="name_change", new_short_name="岚湖")
    await store.write(notice("a", on(9, short_name="浦原重工"), **EVENING), notice("b", renaming, **EVENING))
    await decide(store, "confirm", "a")
    assert await store.column(NAME) == ["岚湖"]
    await decide(store, "correct", "b", values={"new_short_name": "岚湖精机"})
    assert await store.column(NAME) == await store.column("SELECT new_short_name FROM name_history") == ["岚湖精机"]
    await decide(store, "reject", "b")
    assert await store.column(NAME) == ["浦原重工"]


async def test_views_show_a_corrected_role_and_not_the_misreading(store):
    halt = dated("temporary_halt", SOON)[:-1] + " effective_time=10:00:00>"
    await store.write(notice("a", halt, **EVENING), notice("b", halt, published="2026-03-07 08:00"))
    await decide(store, "correct", "a", values={"effective_time": "14:00"})
    assert await store.column("SELECT effective_time::text FROM current_events") == ["14:00:00"]
    assert await store.column("SELECT source FROM upcoming_events") == ["review"]
