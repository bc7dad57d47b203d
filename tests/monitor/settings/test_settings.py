import json
import logging
import re
from pathlib import Path

import pytest
import structlog

from monitor.errors import MonitorError
from monitor.log import configure_logging
from monitor.settings import Settings


@pytest.fixture
def load(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def load(toml=None, **variables):
        if toml:
            Path("dlemc.toml").write_text(toml, encoding="utf-8-sig")
            variables["config"] = "dlemc.toml"
        for name, value in variables.items():
            monkeypatch.setenv(f"DLEMC_{name.upper()}", value)
        return Settings.load()

    return load


def test_variables_win_over_the_file_and_empty_ones_are_unset(load):
    settings = load('group_id = "file"\ninput_topic = "file"\nwatch = ["停牌"]', group_id="variable", input_topic="")
    assert (settings.group_id, settings.input_topic, settings.watch) == ("variable", "file", ("停牌",))


def test_watch_takes_groups_and_english_and_chinese_names(load):
    settings = load(watch="delistings， 复牌,listing")
    expected = {"delisting", "listing_suspension", "listing_termination", "resumption", "listing"}
    assert settings.watched_types(settings.load_schema()) == expected


@pytest.mark.parametrize(("prefix", "topic"), [("x", "x.listing"), ("x.", "x.listing"), ("x-", "x-listing")])
def test_alert_prefix_needs_no_dot(load, prefix, topic):
    assert load(alert_prefix=prefix).alert_topic("listing") == topic


def test_secrets_come_from_files_and_are_never_shown(load, tmp_path):
    (tmp_path / "url").write_text("postgres://me:hunter2@db/events\r\n")
    (tmp_path / "password").write_text("hunter3\n")
    settings = load('kafka_password_file = "password"', database_url_file="url")
    assert settings.database_url.get_secret_value() == "postgresql://me:hunter2@db/events"
    assert settings.kafka_password.get_secret_value() == "hunter3"
    assert "hunter" not in repr(settings)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"start_from": "earlyest"}, "DLEMC_START_FROM: Input should be 'earliest' or 'latest'"),
        ({"http_port": "http", "model_timeout": "nan"}, "DLEMC_MODEL_TIMEOUT: .*; DLEMC_HTTP_PORT: "),
        ({"database_url": "mysql://me:hunter2@db"}, "DLEMC_DATABASE_URL: expected postgresql://"),
        ({"kafka_servers": "kafka://broker:9092"}, "DLEMC_KAFKA_SERVERS: expected host:port"),
        ({"input_topic": "公告"}, "DLEMC_INPUT_TOPIC: "),
        ({"kafka_security_protocol": "sasl_ssl", "kafka_password": "hunter2"}, "needs DLEMC_KAFKA_USERNAME"),
        ({"kafka_ca_file": __file__}, "must be SSL or SASL_SSL"),
        ({"kafka_password_file": "absent"}, "DLEMC_KAFKA_PASSWORD_FILE: cannot read absent"),
        ({"toml": "wacth = []"}, "there is no setting named wacth"),
        ({"toml": "watch = "}, "dlemc.toml is not valid TOML"),
    ],
)
def test_wrong_setting_is_named_and_its_value_is_not(load, given, complaint):
    with pytest.raises(MonitorError, match=complaint) as failure:
        load(**given)
    assert "hunter2" not in str(failure.value)


def test_misspelt_variable_is_noticed(load):
    load(wacth="halts", watch="halts")
    assert Settings.unknown_variables() == ["DLEMC_WACTH"]


def test_every_setting_is_documented():
    page = (Path(__file__).parents[3] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert {f"DLEMC_{name.upper()}" for name in Settings.model_fields} <= set(re.findall(r"DLEMC_\w+", page))


def test_logs_off_a_terminal_are_json_lines_without_the_payloads_or_repeats_of_aiokafka(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    configure_logging("DEBUG")
    structlog.get_logger("monitor.any").debug("stored", id='甲\n{"forged": 1}')
    logging.getLogger("aiokafka.producer").debug("Sending %s", "a payload")
    for attempt in range(3):
        logging.getLogger("aiokafka").error("Unable to connect (%s)", attempt)
    lines = [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    structlog.reset_defaults()
    assert [(line["event"], line.get("id")) for line in lines] == [
        ("stored", '甲\n{"forged": 1}'),
        ("Unable to connect (0)", None),
    ]


@pytest.mark.parametrize("content", ["", " \n", "\ufeff"])
def test_an_empty_settings_file_is_refused(tmp_path, content):
    (tmp_path / "dlemc.toml").write_text(content, encoding="utf-8")
    with pytest.raises(MonitorError, match="is empty"):
        Settings.load(tmp_path / "dlemc.toml")
