import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.promql import needs_promtool, unknown_names

ROOT = Path(__file__).parents[2]
RULES = (ROOT / "examples/prometheus/rules.yaml").read_text("utf-8")


@needs_promtool
def test_rules_fire_on_faults_and_only_then():
    cases = Path(__file__).with_name("rules_cases.yaml")
    done = subprocess.run(["promtool", "test", "rules", cases], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("rule", yaml.safe_load(RULES)["groups"][0]["rules"], ids=lambda rule: rule["alert"])
def test_rules_use_only_metrics_and_labels_that_the_daemon_serves(rule):
    shown = re.findall(r"\$labels\.(\w+)", rule["annotations"]["summary"])
    assert unknown_names(rule["expr"], shown) == set()


def test_operations_page_says_what_to_do_about_every_rule():
    page = (ROOT / "docs/operations.md").read_text("utf-8")
    assert set(re.findall(r"alert: (\w+)", RULES)) == set(re.findall(r"Dlemc[A-Z]\w+", page))
