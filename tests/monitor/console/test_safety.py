"""Who may reach the console, who may act, and from where."""

import io
import secrets
import sys
from urllib.parse import urlsplit

import pytest

from monitor.console import guards, logins, sessions
from monitor.console.links import own_page
from monitor.console.logins import Login, LoginsFile
from monitor.errors import MonitorError
from monitor.settings import Settings
from monitor.store import analysts
from tests.monitor.console.visitor import DOUBTFUL, PAGES
from tests.support.servers import run, unique_name

PASSWORD = "a long password"


@pytest.fixture
def logins_file(tmp_path, monkeypatch):
    """With a hash that is quick."""
    monkeypatch.setattr(logins, "SCRYPT_COST", {"n": 16, "r": 1, "p": 1})
    file = LoginsFile(tmp_path / "logins")
    file.add(Login.new("林", "reviewer", PASSWORD))
    file.add(Login.new("wei", "reader", PASSWORD))
    return tmp_path / "logins"


@pytest.fixture
def analyst(servers):
    name, password = unique_name(), secrets.token_hex(8)
    run(servers.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{password}'"))
    yield name, password
    run(servers.execute(f"DROP ROLE {name}"))


async def test_console_refuses_another_address_without_a_login(dlemc, monkeypatch, tmp_path):
    monkeypatch.setenv("DLEMC_CONSOLE_HOST", "0.0.0.0")
    monkeypatch.setenv("DLEMC_DATABASE_URL", "postgresql:///never-opened")
    monkeypatch.setattr("monitor.log.configure_logging", lambda level: None)
    status, _, errors = await dlemc("console")
    assert status == 1 and "needs a login" in errors
    monkeypatch.setenv("DLEMC_CONSOLE_LOGINS", str(tmp_path / "logins"))
    for content, cause in (None, "cannot be read"), ("\n", "has no login;"), ("lin:secret", "has no login on line 1"):
        if content:
            (tmp_path / "logins").write_text(content)
        status, _, errors = await dlemc("console")
        assert status == 1 and cause in errors and "secret" not in errors


async def test_command_makes_a_private_file_of_hashed_logins(dlemc, monkeypatch, tmp_path):
    monkeypatch.setenv("DLEMC_CONSOLE_LOGINS", str(path := tmp_path / "logins"))
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{PASSWORD}\nshort\n{PASSWORD}\n"))
    assert (await dlemc("console", "--add-login", "lin", "--reader"))[0] == 0
    assert "at least 10 characters" in (await dlemc("console", "--add-login", "wei"))[2]
    assert "letters, digits" in (await dlemc("console", "--add-login", "a:b"))[2]
    (login,) = LoginsFile(path).read().values()
    assert login.role == "reader" and login.accepts(PASSWORD)
    assert PASSWORD not in path.read_text() and path.stat().st_mode & 0o777 == 0o600
    assert "there is no login" in (await dlemc("console", "--remove-login", "wei"))[2]
    assert (await dlemc("console", "--remove-login", "lin"))[0] == 0 and path.read_text() == ""


@pytest.mark.parametrize(
    ("host", "listens_on", "is_own"),
    [
        *[(host, "127.0.0.1", True) for host in ("127.0.0.1:9484", "LOCALHOST", "[::1]:1", "desk.example:443")],
        *[
            (host, "127.0.0.1", False)
            for host in ("", "other.example", "localhost.example", "a@localhost", "192.0.2.1")
        ],
        ("192.0.2.1:9484", "0.0.0.0", True),
        ("other.example", "0.0.0.0", False),
    ],
)
def test_only_its_own_names_are_hosts(host, listens_on, is_own):
    assert guards.is_own_host(host, Settings(console_host=listens_on, console_names="Desk.example")) is is_own


@pytest.mark.parametrize(
    "back", ["https://other.example", "//other.example", "/\\other.example", "/\t/other.example", ""]
)
def test_no_form_leads_back_to_another_site(back):
    assert own_page(back, "/review") == "/review"


async def test_other_sites_can_neither_read_nor_act_nor_frame(visit, market):
    visitor = await visit(market)
    for path in "/", "/static/base.css", "/nowhere":
        foreign = await visitor.request("GET", path, {"Host": "other.example"})
        assert foreign.status == 421 and "605971" not in foreign.html
        assert "frame-ancestors 'none'" in (await visitor.get(path)).headers["Content-Security-Policy"]
    action, fields = (await visitor.form_for("reject", DOUBTFUL)).form("main form")
    for headers in (
        {},
        {"Origin": "null"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": visitor.address, "Sec-Fetch-Site": "same-site"},
    ):
        assert (await visitor.request("POST", action, headers, data=fields)).status == 403, headers
    assert await visitor.decisions(DOUBTFUL) == []


async def test_logins_say_who_may_read_and_who_decided(visit, own_market, logins_file):
    visitor = await visit(own_market, console_logins=logins_file)
    for path in (*PAGES, "/today.xlsx", "/pulse", "/nowhere"):
        page = await visitor.get(path)
        assert page.path == "/sign-in" and not page.all("#pulse"), path
    assert (await visitor.post("/review/add", {})).path == "/sign-in"

    page = await visitor.send(await visitor.get("/review"), {"name": "wei", "password": PASSWORD})
    assert page.path == "/review" and "may read, but not act" in page.text()
    assert (await visitor.send(await visitor.form_for("confirm", DOUBTFUL))).status == 403
    token = {cookie.key: cookie.value for cookie in visitor.session.cookie_jar}
    await visitor.post("/sign-out", {})
    assert (await visitor.request("GET", "/", cookies=token)).path == "/sign-in"

    await visitor.post("/sign-in", {"name": "林", "password": PASSWORD})
    await visitor.send(await visitor.form_for("confirm", DOUBTFUL))
    assert await visitor.decisions(DOUBTFUL) == [("confirm", "林", "", None)]
    LoginsFile(logins_file).remove("林")
    assert (await visitor.get("/")).path == "/sign-in"
    logins_file.unlink()
    assert (await visitor.get("/")).status == 503


async def test_guessing_a_password_is_cut_off(visit, market, logins_file):
    visitor = await visit(market, console_logins=logins_file)
    tries = [("nobody", ""), *[("wei", "a wrong one")] * sessions.MOST_FAILURES, ("wei", PASSWORD), ("林", PASSWORD)]
    statuses = [(await visitor.post("/sign-in", {"name": name, "password": word})).status for name, word in tries]
    assert statuses == [403] * (sessions.MOST_FAILURES + 1) + [429, 200]


async def test_analyst_sees_every_page_and_no_action(analyst, own_market, visit):
    name, password = analyst
    owner = await visit(own_market)
    await owner.store.database.attempt(lambda connection: analysts.admit(connection, "dlemc_analyst"))
    await owner.store.rows(f"GRANT dlemc_analyst TO {name}")
    parts = urlsplit(own_market)
    visitor = await visit(parts._replace(netloc=f"{name}:{password}@{parts.hostname}:{parts.port}").geturl())

    (revision,) = await owner.store.column("SELECT revision FROM review_queue LIMIT 1")
    more = "/?list=rule:held", "/securities?q=莳光照明", "/alerts?security=岚湖", f"/announcements/{revision}"
    for path in (*PAGES, *more, "/review/decisions/1/undo"):
        page, same = await visitor.get(path), await owner.get(path)
        assert page.status == 200 and len(page.all("tr, li")) == len(same.all("tr, li")), path
        assert not page.all("a.button.small, #letters button:not([disabled])")
    assert "may not write" in (await visitor.get("/review")).text(".note")
    form = await visitor.form_for("reject", DOUBTFUL)
    assert form.all("fieldset[disabled]") and (await visitor.send(form)).status == 403
    assert (await visitor.post("/system/replay", {})).status == (await visitor.get("/system/letters/1")).status == 403


def test_name_for_a_proxy_needs_a_login_even_on_the_loopback():
    with pytest.raises(MonitorError, match=r"DLEMC_CONSOLE_NAMES has desk\.example, which others can reach"):
        guards.require_login_if_exposed(Settings(console_names="desk.example"))
