import signal

import pytest

from tests.faults import deaths


@pytest.mark.parametrize(
    "kill",
    [
        pytest.param(deaths.kill_after_fetch, marks=pytest.mark.soak),
        pytest.param(deaths.kill_after_inference, marks=pytest.mark.soak),
        pytest.param(deaths.kill_before_database_commit, marks=pytest.mark.soak),
        deaths.kill_between_commits,
        deaths.kill_between_send_and_mark,
        deaths.kill_behind_a_long_document,
        pytest.param(deaths.kill_at_any_moment, marks=pytest.mark.soak),
    ],
)
async def test_sigkill_loses_nothing_and_doubles_nothing(rig, kill):
    await kill(rig)
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_sigterm_leaves_the_group_and_loses_nothing(rig):
    await deaths.terminate_under_load(rig)
    assert await rig.discrepancies() == []


async def test_broken_model_stops_the_daemon_and_dead_letters_nothing(rig):
    await deaths.broken_model(rig)
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_hung_model_fails_healthz_and_ends_the_process(rig):
    await deaths.hung_model(rig)
    assert await rig.discrepancies() == []


async def test_deadly_document_is_set_aside_after_two_deaths_and_its_neighbours_are_not(rig):
    await deaths.deadly_document(rig)
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_kills_from_outside_set_no_document_aside(rig):
    await deaths.three_kills_during_one_document(rig)
    assert await rig.discrepancies() == []


@pytest.mark.soak
async def test_hang_that_freezes_the_event_loop_too_ends_the_process(idle_rig):
    rig = idle_rig
    daemon = rig.release(await rig.start(DLEMC_MODEL_TIMEOUT="3"))
    with rig.switch("hang-holding-the-gil"):
        await rig.send(rig.traffic.halts(10))
        assert await rig.ended(daemon) == 1
    await rig.start()
    assert await rig.discrepancies() == []


@pytest.mark.soak
@pytest.mark.parametrize(("switch", "status"), [("always-crash", -signal.SIGKILL), ("always-raise", 1)])
async def test_no_document_is_blamed_for_a_model_that_fails_on_all_of_them(rig, switch, status):
    daemon = rig.release(rig.daemons[0])
    with rig.switch(switch):
        await rig.send(rig.traffic.halts(5))
        assert await rig.ended(daemon) == status
        for _ in range(4):
            assert await rig.ended(rig.spawn("run")) == status
    await rig.start()
    assert await rig.discrepancies() == []
