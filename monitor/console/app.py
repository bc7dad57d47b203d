"""The routes, and what stands before each of them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from monitor.console import guards
from monitor.console.desk import Desk
from monitor.console.inputs import Problem
from monitor.console.links import link, own_page
from monitor.console.pages import alerts, announcement, decide, review, search, security, sign_in, system, today, try_it
from monitor.console.templating import STATIC, compile_templates
from monitor.console.visit import Visit, redirect
from monitor.errors import MonitorError
from monitor.store.database import RecordRefused

log = structlog.get_logger(__name__)

PageHandler = Callable[[Visit], Awaitable[web.Response]]

DESK = web.AppKey("desk", Desk)
VISIT = web.RequestKey("visit", Visit)
MOST_FORM_BYTES = 256 * 1024
_OPEN_TO_ALL = ("/sign-in", "/healthz")
_ACTION = "/review/events/{event}/{action:confirm|reject|correct}"
_ROUTES: dict[str, dict[str, PageHandler]] = {
    "/": {"GET": today.show},
    "/today.xlsx": {"GET": today.export},
    "/watchlist": {"GET": today.show, "POST": today.save_watchlist},
    "/securities": {"GET": search.show},
    "/securities/{code}": {"GET": security.show},
    "/announcements/{revision}": {"GET": announcement.show},
    "/review": {"GET": review.queue},
    "/review/history": {"GET": review.history},
    "/review/add": {"GET": decide.form, "POST": decide.submit},
    _ACTION: {"GET": decide.form, "POST": decide.submit},
    "/review/decisions/{decision}/undo": {"GET": review.undo_form, "POST": review.undo},
    "/alerts": {"GET": alerts.show},
    "/system": {"GET": system.show},
    "/system/letters/{letter}": {"GET": system.letter},
    "/system/replay": {"POST": system.replay_letters},
    "/system/retry": {"POST": system.retry_receiver},
    "/try": {"GET": try_it.form, "POST": try_it.submit},
    "/pulse": {"GET": system.pulse},
    "/healthz": {"GET": system.health},
    "/sign-in": {"GET": sign_in.form, "POST": sign_in.submit},
    "/sign-out": {"POST": sign_in.leave},
}


def build_app(desk: Desk) -> web.Application:
    compile_templates()
    app = web.Application(middlewares=[_explain_failures, _guard], client_max_size=MOST_FORM_BYTES)
    app[DESK] = desk
    app.add_routes(
        web.route(method, path, _with_visit(handler))
        for path, handlers in _ROUTES.items()
        for method, handler in handlers.items()
    )
    app.router.add_static("/static", STATIC)
    app.on_response_prepare.append(_add_headers)
    app.cleanup_ctx.append(_background)
    return app


def _with_visit(handler: PageHandler) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        return await handler(request[VISIT])

    return handle


@web.middleware
async def _explain_failures(request: web.Request, handler: Handler) -> web.StreamResponse:
    desk = request.app[DESK]
    if not guards.is_own_host(request.headers.get("Host", ""), desk.settings):
        return web.Response(status=421, text="This Host is not the console's. Add its name to DLEMC_CONSOLE_NAMES.\n")
    visit = request[VISIT] = Visit(request, desk)
    try:
        return await handler(request)
    except Problem as problem:
        status, cause = problem.status, visit.words(*problem.wording)
    except web.HTTPClientError as error:
        if error.status == 404 and request.path.endswith("/") and request.method == "GET":
            return redirect(own_page(str(request.rel_url.with_path(request.path.rstrip("/"), keep_query=True)), "/"))
        status, cause = error.status, ""
    except RecordRefused as error:
        status, cause = 400, str(error)
    except MonitorError as error:
        # Someone who has not signed in learns nothing about this machine.
        status, cause = 503, str(error) if visit.is_admitted else ""
        visit.outage = None if visit.pulse else cause
        if not visit.is_admitted:
            log.error("cannot admit anyone", error=str(error))
    except Exception:
        log.exception("a page failed", path=request.path)
        status, cause = 500, ""
    return await visit.render("error", status, code=status, cause=cause)


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    visit = request[VISIT]
    if request.method not in ("GET", "HEAD") and not guards.is_from_own_page(request):
        raise Problem(403, "该请求不是从控制台的页面发出的。", "The request did not come from a page of the console.")
    if visit.desk.sessions and not (request.path in _OPEN_TO_ALL or _is_static(request)):
        visit.login = visit.desk.sessions.resume(visit.cookie("session"))
        if not visit.login:
            return redirect(link("/sign-in", back=request.rel_url if request.method == "GET" else None))
    return await handler(request)


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(guards.HEADERS)
    response.headers["Cache-Control"] = (
        "max-age=604800" if _is_static(request) and response.status < 400 else "no-store"
    )


def _is_static(request: web.Request) -> bool:
    return isinstance(request.match_info.route.resource, web.StaticResource)


async def _background(app: web.Application) -> AsyncIterator[None]:
    following = asyncio.create_task(app[DESK].follow_lists())
    yield
    following.cancel()
    await app[DESK].lag.close()
