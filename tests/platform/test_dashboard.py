import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.promql import needs_promtool, served, unknown_names

DASHBOARD = json.loads((Path(__file__).parents[2] / "examples/grafana/dashboard.json").read_text("utf-8"))
PANELS = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["title"])
def test_panels_use_only_metrics_and_labels_that_the_daemon_serves(panel):
    assert panel["targets"]
    for target in panel["targets"]:
        shown = re.findall(r"\{\{\s*(\w+)", target.get("legendFormat", ""))
        assert unknown_names(target["expr"], shown) == set()


def test_the_list_of_jobs_comes_from_a_metric_that_the_daemon_serves():
    (query,) = [variable["query"] for variable in DASHBOARD["templating"]["list"] if variable["name"] == "job"]
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", query).groups()
    assert label in served()[metric]


@needs_promtool
def test_every_query_is_valid_promql(tmp_path):
    queries = [target["expr"].replace("$__rate_interval", "1m") for panel in PANELS for target in panel["targets"]]
    rules = [{"record": f"query_{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "rules.yaml").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    done = subprocess.run(["promtool", "check", "rules", tmp_path / "rules.yaml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("query", "shown", "unknown"),
    [
        ("rate(dlemc_events[1m])", [], "dlemc_events"),
        ("dlmec_ready", [], "dlmec_ready"),
        ('dlemc_ready{stage="infer"}', [], "stage"),
        ("sum by (le) (dlemc_stage_seconds_sum)", [], "le"),
        ("dlemc_ready", ["receiver"], "receiver"),
        ("sum(dlemc_ready)", ["component"], "component"),
    ],
)
def test_a_wrong_metric_or_label_is_noticed(query, shown, unknown):
    assert unknown_names(query, shown) == {unknown}
