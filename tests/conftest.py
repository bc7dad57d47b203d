"""Real Kafka and PostgreSQL for the tests that ask for them.

One sandbox serves the whole session. To use one that is already running (`dlemc sandbox`), set TEST_KAFKA_SERVERS
and TEST_DATABASE_URL to the values that it printed.
"""

import os

import pytest

from monitor.sandbox import Sandbox, free_port
from tests.support.servers import Servers


def pytest_configure():
    # The developer's own settings may name a production database.
    for name in [name for name in os.environ if name.upper().startswith("DLEMC_")]:
        del os.environ[name]
    # PyTorch's threads spin while they wait for each other, which is ruinous beside servers on few cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test's tier follows from its fixtures. One that starts a server or a network by itself marks itself."""
    for item in items:
        if {"servers", "sandbox"} & {*item.fixturenames}:
            item.add_marker("servers")
        if {"shipped", "unscreened", "tiny_config"} & {*item.fixturenames}:
            item.add_marker("network")


@pytest.fixture(scope="session")
def servers():
    """Shared by all tests, so never to be stopped by one."""
    if "TEST_KAFKA_SERVERS" in os.environ:
        yield Servers(os.environ["TEST_KAFKA_SERVERS"], os.environ["TEST_DATABASE_URL"])
        return
    with Sandbox() as sandbox:
        yield Servers.of(sandbox)


@pytest.fixture
def database_url(servers):
    """An empty database, not yet migrated."""
    with servers.database() as url:
        yield url


@pytest.fixture
def topics(servers):
    """Names for this test's topics and consumer group. No topic exists yet."""
    with servers.topics() as names:
        yield names


@pytest.fixture
def environment(database_url, topics, monkeypatch):
    """The DLEMC_* settings for this test's database and topics. They are also set in os.environ."""
    settings = topics.environment | {"DLEMC_DATABASE_URL": database_url, "DLEMC_HTTP_PORT": str(free_port())}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    return settings
