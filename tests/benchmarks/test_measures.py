import json
import re

import pytest

from benchmarks import gpu
from benchmarks.workload import EVENTFUL_IN_THE_MIX, Workload


def test_the_mix_is_a_users_unlabelled_file_with_ten_eventful_notices(tmp_path):
    path = tmp_path / "market.jsonl"
    path.write_text("".join(json.dumps({"id": n, "title": "会议通知", "body": "会议照常。"}) + "\n" for n in range(30)))
    workload = Workload.of(path, None)
    assert [len(workload.mix), sum(bool(notice.events) for notice in workload.mix)] == [40, EVENTFUL_IN_THE_MIX]
    assert len(workload.long_document(pages=3).body) == 2400


@pytest.mark.network
def test_the_gpu_measure_runs_on_a_cpu_with_random_weights():
    workload = Workload.of(None, None)
    figure = gpu.measure("cpu", [workload.eventful[0], workload.long_document(pages=4)], layers=1)
    assert figure.what.startswith("every window, on cpu")
    assert re.fullmatch(r"\d+\.\d times", figure.result)
