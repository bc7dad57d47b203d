import json
import lzma
import re

import pytest

from benchmarks import gpu
from benchmarks.workload import EVENTFUL_IN_THE_MIX, Title, Workload, titles_of


def test_the_mix_is_a_users_unlabelled_file_with_ten_eventful_notices(tmp_path):
    path = tmp_path / "market.jsonl"
    path.write_text("".join(json.dumps({"id": n, "title": "会议通知", "body": "会议照常。"}) + "\n" for n in range(30)))
    workload = Workload.of(path, None)
    assert [len(workload.mix), sum(bool(notice.events) for notice in workload.mix)] == [40, EVENTFUL_IN_THE_MIX]
    assert len(workload.long_document(pages=3).body) == 2400


def test_the_titles_are_a_files_latest_in_the_order_of_their_days(tmp_path):
    lines = "".join(f"605971\t2026-03-0{day}\t会议通知\n" for day in (4, 2, 5, 3)) + "605971\t2026-03-09\t\n"
    (path := tmp_path / "titles.tsv.xz").write_bytes(lzma.compress(lines.encode()))
    assert titles_of(path, 2) == [Title("605971", day, "会议通知") for day in ("2026-03-04", "2026-03-05")]
    assert len(titles_of(None, 2)) == 2


@pytest.mark.network
def test_the_gpu_measure_runs_on_a_cpu_with_random_weights():
    workload = Workload.of(None, None)
    figure = gpu.every_window("cpu", [workload.eventful[0], workload.long_document(pages=4)], layers=1)
    assert figure.what.startswith("every window, on cpu")
    assert re.fullmatch(r"\d+\.\d times", figure.result)
