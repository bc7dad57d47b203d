import pytest

from monitor.sandbox import Sandbox
from tests.faults.rig import Rig
from tests.support.servers import Servers


@pytest.fixture(scope="session")
def sandbox():
    """Apart from the one that other tests share, because these tests stop its servers."""
    with Sandbox(secure=True) as own:
        yield own


@pytest.fixture
def servers(sandbox):
    return Servers.of(sandbox)


@pytest.fixture
async def bare_rig(sandbox, topics, database_url, tmp_path, request):
    """Not migrated. Its traffic is seeded by the test's name."""
    async with Rig(sandbox, topics, database_url, tmp_path, seed=request.node.name) as rig:
        yield rig


@pytest.fixture
async def idle_rig(bare_rig):
    """Migrated, without a daemon."""
    await bare_rig.migrate()
    return bare_rig


@pytest.fixture
async def rig(idle_rig):
    """With one daemon, which has already done some work."""
    await idle_rig.warm_up()
    return idle_rig
