"""One invented market, which the tests that only read share and the others copy, and one browser."""

import shutil
from contextlib import AsyncExitStack, contextmanager
from urllib.parse import urlsplit

import aiohttp
import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from monitor.console.server import serving
from monitor.sandbox import market as invented
from monitor.store.database import Database
from tests.monitor.conftest import Store
from tests.monitor.console.visitor import Visitor, console_settings
from tests.support.servers import run, unique_name
from tests.support.waiting import DEADLINE_SECONDS


@contextmanager
def copy_of(servers, url):
    name = unique_name()
    run(servers.execute(f"CREATE DATABASE {name} TEMPLATE {urlsplit(url).path[1:]}"))
    try:
        yield urlsplit(url)._replace(path=f"/{name}").geturl()
    finally:
        run(servers.execute(f"DROP DATABASE {name} WITH (FORCE)"))


@pytest.fixture(scope="session")
def original_market(servers):
    """Only ever copied, since PostgreSQL copies no database that is in use."""
    with servers.database() as url:
        run(invented.fill(console_settings(url)))
        yield url


@pytest.fixture(scope="session")
def market(servers, original_market):
    """Never to be changed."""
    with copy_of(servers, original_market) as url:
        yield url


@pytest.fixture
def own_market(servers, original_market):
    with copy_of(servers, original_market) as url:
        yield url


@pytest.fixture
async def visit():
    """Starts a console on a database, with other settings if given, and returns a visitor of it."""
    async with AsyncExitStack() as stack:
        yield lambda url, **changes: start(stack, url, **changes)


@pytest_asyncio.fixture(loop_scope="module")
async def visit_beside_browser():
    """The same on the browser's event loop."""
    async with AsyncExitStack() as stack:
        yield lambda url, **changes: start(stack, url, **changes)


async def start(stack, url, **changes):
    settings = console_settings(url, **changes)
    address = await stack.enter_async_context(serving(settings))
    session = aiohttp.ClientSession(address, cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False))
    store = Store(settings, await stack.enter_async_context(Database(settings)))
    return Visitor(address, await stack.enter_async_context(session), store)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests drive the system's Chromium; on Debian, apt-get install chromium fonts-noto-cjk"
    expect.set_options(timeout=DEADLINE_SECONDS * 1000)
    async with async_playwright() as playwright, await playwright.chromium.launch(executable_path=chromium) as launched:
        yield launched


@pytest_asyncio.fixture(loop_scope="module")
async def open_tab(browser):
    """A script's error or a breach of the content security policy fails the test."""
    faults = []
    async with AsyncExitStack() as stack:

        async def opened(visitor, **options):
            context = await browser.new_context(**{"base_url": visitor.address, "locale": "en-GB", **options})
            await stack.enter_async_context(context)
            context.set_default_timeout(DEADLINE_SECONDS * 1000)
            tab = await context.new_page()
            tab.on("pageerror", lambda error: faults.append(error))
            tab.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
            return tab

        yield opened
    assert faults == []
