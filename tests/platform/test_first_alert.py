"""compose.yaml's services as local processes, with the settings of docs/first-alert.md and the shipped weights."""

import asyncio
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from monitor.sandbox import free_port
from tests.monitor.collector.cninfo import day, serving_cninfo
from tests.monitor.receiving import SECRET, DingTalk, serving
from tests.monitor.saved_files import pdf_of
from tests.support.deployment import ROOT
from tests.support.waiting import eventually

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text("utf-8"))["services"]
DOT_ENV = dict(re.findall(r"^(DLEMC_\w+)='(.*)'$", (ROOT / "docs/first-alert.md").read_text("utf-8"), re.MULTILINE))


def memory_of(process):
    status, maps = (Path(f"/proc/{process.pid}/{name}").read_text() for name in ("status", "maps"))
    return int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) // 1000, maps


@pytest.mark.network
async def test_a_pdf_goes_from_the_service_to_a_chat_message(environment, tmp_path):
    async with serving_cninfo() as cninfo, serving(DingTalk) as chat:
        halt_day = day(9)
        sentence = f"经向上海证券交易所申请，公司股票自{halt_day.year}年{halt_day.month}月{halt_day.day}日开市起停牌。"
        cninfo.add("关于筹划控制权变更的停牌公告", pdf=pdf_of(["证券代码：605971 证券简称：岚湖精机", sentence]))
        pasted = {name: text.replace("WEBHOOK", chat.url).replace("SECRET", SECRET) for name, text in DOT_ENV.items()}
        local = environment | {
            "DLEMC_COLLECT_URL": cninfo.url,
            "DLEMC_COLLECT_STATE": str(tmp_path / "collector.sqlite"),
            "DLEMC_COLLECT_HTTP_PORT": str(free_port()),
            "no_proxy": "127.0.0.1",
        }

        with ExitStack() as stack:

            def start(name):
                given = SERVICES[name]["environment"].items()
                own = {
                    key: re.sub(r"\$\{(\w+):.*", lambda match: pasted.get(match[1], ""), text) for key, text in given
                }
                command = [sys.executable, "-m", "monitor", *SERVICES[name].get("command", ["run"])]
                process = stack.enter_context(subprocess.Popen(command, env=os.environ | own | local))
                stack.callback(process.kill)
                return process

            assert await asyncio.to_thread(start("migrate").wait) == 0
            daemon, collector = start("monitor"), start("collector")

            def has_the_day():
                assert (daemon.poll(), collector.poll()) == (None, None)
                return [text for text in chat.taken if str(halt_day) in text]

            [message] = await eventually(has_the_day)
            assert "停牌】岚湖精机 605971" in message and "static.cninfo.com.cn/finalpage" in message

            megabytes, libraries = memory_of(collector)
            assert megabytes < 300 and "libtorch" not in libraries
            collector.terminate()
            assert await asyncio.to_thread(collector.wait) == 0
