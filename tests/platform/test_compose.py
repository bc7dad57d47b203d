"""compose.yaml against the daemon's settings and the Dockerfile."""

import re
from urllib.parse import urlsplit

import pytest
import yaml

from tests.support.deployment import ROOT, longest_stop, settings_in_the_image

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text("utf-8"))["services"]
CUDA_SERVICES = yaml.safe_load((ROOT / "examples/compose.cuda.yaml").read_text("utf-8"))["services"]


def settings_of(monkeypatch, *services):
    variables = {name: value for service in services for name, value in service["environment"].items()}
    with_defaults = {name: re.sub(r"\$\{\w+:-(.*?)\}", r"\1", value) for name, value in variables.items()}
    return settings_in_the_image(with_defaults, monkeypatch)


@pytest.mark.parametrize("name", ["migrate", "monitor", "console"])
def test_settings_lead_to_the_broker_and_the_database(name, monkeypatch):
    settings = settings_of(monkeypatch, SERVICES[name])
    advertised = SERVICES["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"].split(",")
    assert [f"INSIDE://{server}" for server in settings.kafka_servers] == advertised[:1]

    url, postgres = urlsplit(settings.database_url.get_secret_value()), SERVICES["postgres"]["environment"]
    assert (url.hostname, url.username, url.path[1:]) == ("postgres", *[postgres["POSTGRES_USER"]] * 2)
    assert SERVICES[name]["environment"]["PGPASSWORD"] == postgres["POSTGRES_PASSWORD"]


def test_the_database_has_no_default_password():
    assert SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith("${POSTGRES_PASSWORD:?")


def test_ports_are_published_on_the_loopback_alone():
    assert {port.split(":")[0] for service in SERVICES.values() for port in service.get("ports", ())} == {"127.0.0.1"}


def test_the_daemon_has_its_port_published_and_the_time_to_drain(monkeypatch):
    monitor = SERVICES["monitor"]
    settings = settings_of(monkeypatch, monitor)
    assert [int(port.rpartition(":")[2]) for port in monitor["ports"]] == [settings.http_port]
    assert int(monitor["stop_grace_period"].removesuffix("s")) > longest_stop(settings)


def test_the_console_is_asked_for_and_keeps_its_logins_in_a_volume(monkeypatch):
    console = SERVICES["console"]
    settings = settings_of(monkeypatch, console)
    assert console["profiles"] and console["volumes"] == [f"console:{settings.console_logins.parent}"]
    assert (
        [int(port.rpartition(":")[2]) for port in console["ports"]] == [settings.console_port] == [settings.http_port]
    )


def test_the_cuda_file_builds_one_image_and_demands_the_gpu(monkeypatch):
    built = {name: {"args": {"VARIANT": "cuda"}} for name, service in SERVICES.items() if "build" in service}
    assert {name: service["build"] for name, service in CUDA_SERVICES.items()} == built
    assert settings_of(monkeypatch, SERVICES["monitor"], CUDA_SERVICES["monitor"]).device == "cuda"
