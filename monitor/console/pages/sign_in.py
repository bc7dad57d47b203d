"""Signing in and out, where there is a file of logins."""

from aiohttp import web

from monitor.console.inputs import Inputs, posted
from monitor.console.sessions import FAILURE_SECONDS, TooManyTries
from monitor.console.visit import Visit, redirect


async def form(visit: Visit) -> web.Response:
    return await visit.render("sign_in", name="", refusal=None) if visit.desk.sessions else redirect("/")


async def submit(visit: Visit) -> web.Response:
    if not (sessions := visit.desk.sessions):
        return redirect("/")
    given, t = Inputs(await posted(visit.request)), visit.words
    name = given.text("name")
    try:
        token = await sessions.begin(name, given.texts.get("password", ""), visit.request.remote or "")
    except TooManyTries:
        refusal = t("失败次数过多，请 {} 后再试。", "Too many failures. Try again in {}.", t.length(FAILURE_SECONDS))
        return await visit.render("sign_in", 429, name=name, refusal=refusal)
    if not token:
        refusal = t("用户名或密码不正确。", "The name or the password is wrong.")
        return await visit.render("sign_in", 403, name=name, refusal=refusal)
    response = redirect(visit.back("/"))
    visit.remember(response, "session", token, seconds=None)
    return response


async def leave(visit: Visit) -> web.Response:
    if visit.desk.sessions:
        visit.desk.sessions.end(visit.cookie("session"))
    return redirect("/sign-in")
