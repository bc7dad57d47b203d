import asyncio

import pytest

from monitor import kafka


class Client:
    async def stop(self):
        pass


@pytest.mark.parametrize("turns", range(1, 6))
async def test_cancellation_is_not_lost_while_a_client_closes(turns):
    """A collector that lost it would go on after SIGTERM."""

    async def stop_forever():
        while not asyncio.current_task().cancelling():
            await kafka.stop(Client())

    task = asyncio.create_task(stop_forever())
    for _ in range(turns):
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
