import re
import shutil
import subprocess
from pathlib import Path

import pytest
from prometheus_client import REGISTRY

import monitor.metrics  # noqa: F401

ROOT = Path(__file__).parents[2]
RULES = (ROOT / "examples/prometheus/rules.yaml").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool, which comes with Prometheus, is not installed")
def test_rules_fire_on_faults_and_only_then():
    cases = Path(__file__).with_name("rules_cases.yaml")
    done = subprocess.run(["promtool", "test", "rules", cases], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_rules_use_only_metrics_that_the_daemon_serves():
    served = {family.name + ("_total" if family.type == "counter" else "") for family in REGISTRY.collect()}
    used = set(re.findall(r"dlemc_\w+", RULES))
    assert used
    assert used <= served


def test_operations_page_says_what_to_do_about_every_rule():
    page = (ROOT / "docs/operations.md").read_text("utf-8")
    assert set(re.findall(r"alert: (\w+)", RULES)) == set(re.findall(r"Dlemc[A-Z]\w+", page))
