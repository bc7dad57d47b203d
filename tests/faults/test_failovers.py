import os

import pytest

from tests.faults import failovers
from tests.faults.cluster import Cluster

pytestmark = pytest.mark.soak


@pytest.fixture(scope="module")
def sandbox():
    with Cluster() as cluster:
        yield cluster


@pytest.mark.parametrize("fault", failovers.FAULTS)
async def test_a_cluster_that_loses_a_member_loses_no_message(rig, fault):
    if fault is failovers.full_disk and os.geteuid():
        pytest.skip("only root can mount a disk to fill")
    await fault(rig)
    assert await rig.discrepancies() == []
