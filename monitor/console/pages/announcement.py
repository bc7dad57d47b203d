"""One announcement, whole."""

import math
from functools import partial

from aiohttp import web

from monitor.console.inputs import Inputs, Problem
from monitor.console.notices import read_notices
from monitor.console.visit import Visit


async def show(visit: Visit) -> web.Response:
    revision = Inputs(visit.request.match_info).key("revision")
    found = await visit.read(partial(read_notices, revisions=[revision] if revision else [], whole_up_to=math.inf))
    if not found:
        raise Problem(404, "没有这条公告；它可能已被删除。", "There is no such announcement. It may have been deleted.")
    return await visit.render("announcement", notice=found[0])
