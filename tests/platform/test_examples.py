"""The shipped weights on the example announcements, alone and along the whole path."""

import json
import os
import re
import subprocess
import sys

import pytest

from model import Extractor, Schema
from monitor.announcements.files import read_announcements
from monitor.sandbox.demo import EXAMPLES

WATCHED = Schema.load().watched

# Type, code and effective date of every event, by example.
EXPECTED = {
    "suspension": [("suspension", "605971", "2026-03-09")],
    "resumption": [("resumption", "605971", "2026-03-11")],
    "intraday-halt": [("resumption", "301987", "2026-04-15"), ("temporary_halt", "301987", "2026-04-15")],
    "delisting": [("delisting", "003872", "2026-06-12"), ("listing_termination", "003872", "2026-06-12")],
    "risk-warning": [
        ("name_change", "601973", "2026-04-29"),
        ("resumption", "601973", "2026-04-29"),
        ("risk_warning", "601973", "2026-04-29"),
        ("suspension", "601973", "2026-04-28"),
    ],
    "newswire": [("suspension", "688972", "2026-07-21")],
    "bond-coupon": [("interest_payment", "248916", "2026-08-17")],
    "bond-maturity": [("delisting", "149987", "2026-09-15"), ("maturity_redemption", "149987", "2026-09-15")],
    "bond-suspended": [("listing_suspension", "185994", "2026-05-19")],
    "new-listing": [("listing", "003918", "2026-10-21")],
    "only-a-warning": [],
    "land-auction": [],
}


@pytest.fixture(scope="module")
def extracted():
    documents = [announcement.document for announcement in read_announcements([EXAMPLES])]
    assert [document.id for document in documents] == list(EXPECTED)
    return {extraction.id: extraction.events for extraction in Extractor.load(device="cpu").extract(documents)}


@pytest.mark.network
@pytest.mark.parametrize("example", EXPECTED)
def test_shipped_weights_find_the_right_types_codes_and_dates(extracted, example):
    found = [(event.type, event.value("security_code"), event.value("effective_date")) for event in extracted[example]]
    assert sorted(found, key=str) == EXPECTED[example]


def demo(*arguments, folder, **settings):
    command = [sys.executable, "-P", "-m", "monitor", "demo", *arguments]
    environment = os.environ | settings
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=1200)


@pytest.mark.servers
def test_demo_shows_every_alert_and_row_whatever_the_users_settings_and_folder(tmp_path):
    (tmp_path / "model.py").write_text("raise SystemExit('this is not the model')")
    done = demo(folder=tmp_path, DLEMC_CONFIG="absent.toml", DLEMC_KAFKA_SECURITY_PROTOCOL="SSL")
    assert done.returncode == 0, done.stderr

    alerts = re.findall(r"^alerts\.(\w+) +(\d{6}) +\S+ +([\d-]{10})", done.stdout, re.MULTILINE)
    assert sorted(alerts) == sorted(event for events in EXPECTED.values() for event in events if event[0] in WATCHED)
    rows = re.findall(r"^([a-z-]+) +(\w+) +(\d{6}) +\S+ +([\d-]{10})", done.stdout, re.MULTILINE)
    assert sorted(rows) == sorted((example, *event) for example, events in EXPECTED.items() for event in events)


@pytest.mark.servers
def test_demo_gives_the_daemons_reason_for_not_starting(tmp_path):
    (tmp_path / "own.json").write_text(json.dumps({"title": "停牌公告"}))
    done = demo("own.json", folder=tmp_path, DLEMC_DEVICE="cuda:99")
    assert done.returncode == 1
    assert re.match("error: the daemon stopped .* cuda:99 is absent", done.stderr.splitlines()[-1])
