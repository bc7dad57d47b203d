import asyncio

import pytest

from monitor.collector import process
from monitor.settings import Settings
from tests.monitor.saved_files import pdf_of
from tests.support.waiting import eventually

SENTENCE = "经向上海证券交易所申请，公司股票自2026年3月16日开市起停牌。"


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


async def test_a_file_is_sent_once_it_is_whole_and_not_again_after_a_restart(topic, inbox, logs):
    pdf, text = pdf_of(["停牌公告", SENTENCE]), SENTENCE.encode()
    cut = text.index(b"16") + 1
    (inbox / "a.pdf").write_bytes(pdf[:-50])
    (inbox / "b.txt.crdownload").write_bytes(text)
    (inbox / "c.docx").write_bytes(b"PK")
    writing = await asyncio.to_thread((inbox / "d.txt").open, "wb", buffering=0)
    writing.write(text[:cut])
    (inbox / "e.json").write_text('{"id": "last", "title": "章程"}')
    async with topic.fed_by(process.follow_folder(Settings.load(), inbox)):
        assert [one.id for one in await topic.reaches(1)] == ["last"]
        with writing:
            writing.write(text[cut:])
        (inbox / "a.pdf").write_bytes(pdf)
        assert all(SENTENCE in one.body for one in (await topic.reaches(3))[1:])
        (inbox / "f.docx").touch()  # Once it is reported, all before it is noted.
        await eventually(lambda: len([entry for entry in logs if entry["event"] == "not collected"]) == 2)

    (inbox / "g.json").write_text('{"id": "later", "title": "章程"}')
    async with topic.fed_by(process.follow_folder(Settings.load(), inbox)):
        assert [one.id for one in await topic.reaches(4)][3:] == ["later"]
    causes = [entry["cause"] for entry in logs if entry["event"] == "not collected"]
    assert [cause.partition(": ")[0][-6:] for cause in causes] == ["c.docx", "f.docx"]
