"""examples/kubernetes against the daemon's settings, its endpoints and the Dockerfile."""

import re
from pathlib import Path

import aiohttp
import pytest
import yaml
from typer.main import get_command

from monitor.cli import app
from monitor.health import Health
from tests.support.deployment import IMAGE_USER, ROOT, longest_stop, settings_in_the_image

FOLDER = ROOT / "examples/kubernetes"
SECRET = {"database-url": "postgresql://dlemc:invented@db/dlemc", "kafka-password": "invented"}


def load(name):
    return yaml.safe_load((FOLDER / name).read_text("utf-8"))


def pod_of(name):
    return load(name)["spec"]["template"]["spec"]


DAEMON, MIGRATE, GPU = map(pod_of, ["base/daemon.yaml", "base/migrate.yaml", "gpu/daemon.yaml"])
(CONTAINER,) = DAEMON["containers"]


@pytest.fixture
def settings_of(tmp_path, monkeypatch):
    """The settings that a pod would load, with its volumes laid out under a temporary root."""

    def rooted(text):
        return text.replace("/etc/", f"{tmp_path}/etc/")

    def lay_out(pod, *patches, edit=str):
        (generator,) = load("base/kustomization.yaml")["configMapGenerator"]
        config = {name: rooted(edit((FOLDER / "base" / name).read_text("utf-8"))) for name in generator["files"]}
        files = {volume["name"]: SECRET for volume in pod["volumes"] if "secret" in volume}
        files |= {v["name"]: config for v in pod["volumes"] if v.get("configMap") == {"name": generator["name"]}}
        for mount in pod["containers"][0]["volumeMounts"]:
            for name, text in files.get(mount["name"], {}).items():
                path = Path(f"{tmp_path}{mount['mountPath']}", name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, "utf-8")
        variables = [variable for part in (pod, *patches) for variable in part["containers"][0]["env"]]
        return settings_in_the_image({v["name"]: rooted(v.get("value", "1")) for v in variables}, monkeypatch)

    return lay_out


@pytest.mark.parametrize(("pod", "command"), [(DAEMON, "run"), (MIGRATE, "migrate")])
def test_pods_run_a_real_command_with_the_database_from_the_secret(pod, command, settings_of):
    assert pod["containers"][0]["args"] == [command]
    assert command in get_command(app).commands
    assert settings_of(pod).database_url.get_secret_value() == SECRET["database-url"]


def test_the_commented_kafka_login_works_once_uncommented(settings_of):
    settings = settings_of(DAEMON, edit=lambda text: re.sub(r"^# (\w+ = )", r"\1", text, flags=re.MULTILINE))
    assert settings.kafka_password.get_secret_value() == SECRET["kafka-password"]


@pytest.mark.parametrize("pod", [DAEMON, MIGRATE])
def test_pods_run_as_the_images_user_who_is_not_root(pod):
    assert pod["securityContext"]["runAsNonRoot"]
    assert pod["securityContext"]["runAsUser"] == IMAGE_USER != 0


def test_probes_and_the_service_reach_the_port_that_the_daemon_opens(settings_of):
    settings, service = settings_of(DAEMON), load("base/service.yaml")["spec"]
    ports = {port["name"]: port["containerPort"] for port in CONTAINER["ports"]}
    asked = [CONTAINER[f"{kind}Probe"]["httpGet"]["port"] for kind in ("startup", "liveness", "readiness")]
    asked += [port["targetPort"] for port in service["ports"]]
    assert {(settings.http_host, ports[name]) for name in asked} == {("0.0.0.0", settings.http_port)}
    assert service["selector"] == load("base/daemon.yaml")["spec"]["template"]["metadata"]["labels"]


async def test_an_outage_fails_the_readiness_probe_but_not_the_liveness_probe():
    health = Health("kafka", "database", "model")
    async with health.serving("127.0.0.1", 0, "") as port, aiohttp.ClientSession(f"http://127.0.0.1:{port}") as http:

        async def status(kind):
            async with http.get(CONTAINER[f"{kind}Probe"]["httpGet"]["path"]) as response:
                return response.status

        assert await status("startup") == 503
        for component in ("kafka", "database", "model"):
            health.report(component, None)
        assert [await status(kind) for kind in ("startup", "liveness", "readiness")] == [200, 200, 200]
        health.report("database", "down")
        assert [await status(kind) for kind in ("liveness", "readiness")] == [200, 503]
        health.fatal = "the model hangs"
        assert await status("liveness") == 503


def test_the_daemon_has_the_time_to_start_and_to_drain(settings_of):
    settings, probe = settings_of(DAEMON), CONTAINER["startupProbe"]
    assert probe["periodSeconds"] * probe["failureThreshold"] > 2 * settings.startup_timeout + settings.model_timeout
    assert DAEMON["terminationGracePeriodSeconds"] > longest_stop(settings)


def test_the_gpu_variant_asks_for_a_gpu_and_demands_its_use(settings_of):
    (patch,) = GPU["containers"]
    assert patch["name"] == CONTAINER["name"]
    assert patch["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert settings_of(DAEMON, GPU).device == "cuda"


@pytest.mark.parametrize("variant", ["cpu", "gpu"])
def test_each_variant_replaces_the_image_of_both_pods(variant):
    (image,) = load(f"{variant}/kustomization.yaml")["images"]
    assert {pod["containers"][0]["image"] for pod in (DAEMON, MIGRATE)} == {image["name"]}
