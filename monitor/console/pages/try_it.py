"""Try it: the events of a pasted notice or a file."""

import asyncio
from typing import NamedTuple

from aiohttp import web

from model import Document, Extraction
from monitor.console import trial
from monitor.console.inputs import Inputs, Problem, posted
from monitor.console.marking import Piece, marks_of, pieces
from monitor.console.visit import Visit
from monitor.errors import MonitorError

_FORM_BYTES = 512 * 1024
"""Room for the other fields, beside the file."""


class Result(NamedTuple):
    title: list[Piece]
    body: list[Piece]
    events: list[dict[str, object]]


async def form(visit: Visit) -> web.Response:
    return await _render(visit, Inputs({"published": visit.now.date().isoformat()}))


async def submit(visit: Visit) -> web.Response:
    given, t = Inputs({}), visit.words
    try:
        fields = await posted(visit.request.clone(client_max_size=trial.MOST_BYTES + _FORM_BYTES))
        given = Inputs(fields)
        tried = await visit.desk.trial.read(*await _content(fields.get("file"), given), given.day("published"))
    except web.HTTPRequestEntityTooLarge:
        cause = t("文件超过 {} MB 的上限。", "The file is over the limit of {} MB.", trial.MOST_BYTES >> 20)
        return await _render(visit, given, 413, [cause])
    except trial.TooLong:
        cause = t(
            "文本超过 {:,} 字的上限。更长的文件请用 dlemc extract。",
            "The text is over the limit of {:,} characters. `dlemc extract` reads longer ones.",
            trial.MOST_CHARACTERS,
        )
        return await _render(visit, given, 413, [cause])
    except Problem as problem:
        return await _render(visit, given, problem.status, [t(*problem.wording)])
    except MonitorError as error:
        return await _render(visit, given, 503, [t("模型无法运行：{}", "The model cannot read it: {}", error)])
    if tried.has_more:
        tried.problems.append(t("只读取了前 {} 条。", "Only the first {} were read.", trial.MOST_ANNOUNCEMENTS))
    results = [_result(*one) for one in tried.results]
    return await _render(visit, given, 200 if results else 422, tried.problems, results)


async def _content(file: object, given: Inputs) -> tuple[str, bytes]:
    if isinstance(file, web.FileField):
        with file.file:
            content = await asyncio.to_thread(file.file.read)
        if len(content) > trial.MOST_BYTES:
            raise web.HTTPRequestEntityTooLarge(trial.MOST_BYTES, len(content))
        return Inputs({"name": file.filename}).text("name"), content
    if not given.text("text"):
        raise Problem(422, "请粘贴公告，或选择一个文件。", "Paste a notice, or choose a file.")
    return "notice.txt", given.text("text").replace("\r\n", "\n").encode()


def _result(document: Document, extraction: Extraction) -> Result:
    events = [event.to_json() for event in extraction.events]
    marks = [mark for event in extraction.events for mark in marks_of(event.evidence, event.to_json()["arguments"])]
    return Result(list(pieces(document.title, "title", marks)), list(pieces(document.body, "body", marks)), events)


async def _render(
    visit: Visit,
    given: Inputs,
    status: int = 200,
    problems: list[str] | None = None,
    results: list[Result] | None = None,
) -> web.Response:
    return await visit.render("try_it", status, given=given, problems=problems, results=results, limits=trial)
