"""The pages in Chromium: their fit, the live refresh, the keyboard, and life without scripts."""

import pytest
from playwright.async_api import expect

from tests.monitor.console.visitor import DOUBTFUL, PAGES, UNCONFIRMED
from tests.monitor.helpers import halt
from tests.monitor.notices import event, in_days, notice

pytestmark = pytest.mark.asyncio(loop_scope="module")

REFRESH_MS = 5000
IS_TAKEN = """key => !document.activeElement.dispatchEvent(
    new KeyboardEvent("keydown", {bubbles: true, cancelable: true, ...key})
)"""


async def press(tab, key):
    """A key that leads to another page."""
    async with tab.expect_navigation():
        await tab.keyboard.press(key)


async def go_to_row(tab, code):
    await tab.keyboard.press("j")
    for key in "k" * 10 + "j" * 10:
        if code in await tab.locator("[data-row]:focus").inner_text():
            return
        await tab.keyboard.press(key)
    raise AssertionError(f"no key reaches {code}")


async def test_every_page_fits_a_phone_in_both_languages(market, visit_beside_browser, open_tab):
    visitor = await visit_beside_browser(market)
    ((event_id, revision),) = await visitor.store.rows("SELECT event_id, revision FROM review_queue LIMIT 1")
    more = f"/review/events/{event_id}/correct", f"/announcements/{revision}", "/securities?q=6059"
    backgrounds = set()
    for locale, scheme, today in ("zh-CN", "light", "今日"), ("en-GB", "dark", "Today"):
        tab = await open_tab(visitor, viewport={"width": 375, "height": 700}, locale=locale, color_scheme=scheme)
        for path in (*PAGES, *more):
            await tab.goto(path)
            assert await tab.evaluate("document.documentElement.scrollWidth") <= 375, (locale, path)
        await expect(tab.get_by_role("link", name=today)).to_be_visible()
        backgrounds.add(await tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


async def test_today_follows_the_book_and_says_when_it_cannot(own_market, visit_beside_browser, open_tab):
    visitor = await visit_beside_browser(own_market)
    tab = await open_tab(visitor)
    await tab.clock.install()
    await tab.goto("/")
    await tab.keyboard.press("j")
    focused = await tab.locator(":focus").get_attribute("id")
    await tab.get_by_text("Edit my list").evaluate("button => button.parentNode.open = true")

    await visitor.store.write(notice(in_days(-1), event("suspension", in_days(0), code="605000")))
    await tab.clock.fast_forward(REFRESH_MS)
    await expect(tab.locator("#halted")).to_contain_text("605000")
    await expect(tab.locator(f"#{focused}")).to_be_focused()
    await expect(tab.locator("textarea")).to_be_visible()

    warning = expect(tab.get_by_text("The live refresh has failed"))
    await warning.to_be_hidden()
    await visitor.store.rows("ALTER TABLE alembic_version RENAME TO away")
    await tab.clock.fast_forward(REFRESH_MS)
    await warning.to_be_visible()
    await expect(tab.locator("#read-at")).to_have_attribute("data-live", "")
    await expect(tab.locator("#halted")).to_contain_text("605000")
    await visitor.store.rows("ALTER TABLE away RENAME TO alembic_version")
    await tab.clock.fast_forward(REFRESH_MS)
    await warning.to_be_hidden()
    await tab.context.set_offline(True)
    await tab.clock.fast_forward(REFRESH_MS)
    await warning.to_be_visible()


async def test_keyboard_alone_makes_the_four_decisions_and_undoes_one(own_market, visit_beside_browser, open_tab):
    visitor = await visit_beside_browser(own_market)
    tab = await open_tab(visitor)
    await tab.goto("/review")
    await expect(tab.locator(".keys")).to_be_visible()
    rows, focused = tab.locator("[data-row]"), tab.locator("[data-row]:focus")

    await go_to_row(tab, DOUBTFUL)
    following = await tab.locator("[data-row]:focus + [data-row]").get_attribute("id")
    await press(tab, "r")
    await tab.keyboard.type("a rumour")
    await press(tab, "Enter")
    await expect(tab.locator(".done")).to_contain_text("Retraction (Suspension) goes to desk")
    await expect(focused).to_have_id(following)
    await press(tab, "u")
    await press(tab, "Enter")

    await go_to_row(tab, DOUBTFUL)
    await press(tab, "e")
    await tab.keyboard.type("someday")
    await press(tab, "Enter")
    await expect(tab.locator(".refusal")).to_contain_text("Date: cannot read 'someday'")
    await tab.keyboard.type(str(in_days(20)))
    await press(tab, "Enter")
    assert [(row.action, row.reason) for row in await visitor.decisions(DOUBTFUL)] == [
        ("reject", "a rumour"),
        ("correct", ""),
    ]
    assert await visitor.alerted(DOUBTFUL) == ["created", "retracted", "created", "updated"]

    await go_to_row(tab, UNCONFIRMED)
    await press(tab, "a")
    await tab.keyboard.type(str(in_days(0)))
    await press(tab, "Enter")
    assert await visitor.store.column(f"SELECT status FROM security_status WHERE security_code = '{UNCONFIRMED}'") == [
        "trading"
    ]

    waiting = await rows.count()
    await press(tab, "c")
    await press(tab, "Enter")
    await expect(rows).to_have_count(waiting - 1)
    await expect(focused).to_have_count(1)


async def test_stray_keys_decide_nothing(market, visit_beside_browser, open_tab):
    visitor = await visit_beside_browser(market)
    tab = await open_tab(visitor)
    await tab.goto("/review")
    await go_to_row(tab, DOUBTFUL)
    for held in {"isComposing": True}, {"keyCode": 229}, {"ctrlKey": True}, {"repeat": True}:
        assert not await tab.evaluate(IS_TAKEN, {"key": "r", **held}), held

    await press(tab, "r")
    assert not await tab.evaluate(IS_TAKEN, {"key": "Escape", "isComposing": True})
    assert await tab.evaluate(IS_TAKEN, {"key": "Enter", "repeat": True})
    await press(tab, "Escape")
    await expect(tab.locator("[data-row]:focus")).to_contain_text(DOUBTFUL)

    await tab.keyboard.type("/jrcu")
    await expect(tab.get_by_role("searchbox")).to_have_value("jrcu")
    assert await visitor.decisions(DOUBTFUL) == []


async def test_pages_and_actions_work_without_scripts(own_market, visit_beside_browser, open_tab):
    visitor = await visit_beside_browser(own_market)
    tab = await open_tab(visitor, java_script_enabled=False, locale="zh-CN")
    await tab.goto("/")
    await tab.get_by_text("编辑自选").click()
    await tab.locator("textarea").fill(UNCONFIRMED)
    await tab.get_by_role("button", name="保存").click()
    await expect(tab.locator("#halted [data-row]")).to_have_count(1)
    await tab.locator("#halted").get_by_role("link", name="复核").click()
    await tab.get_by_role("button", name="确认").click()
    await expect(tab.locator("#halted")).to_contain_text("经人工核定")
    await tab.locator("#halted").get_by_role("link", name=UNCONFIRMED).click()
    await tab.get_by_role("link", name="English").click()
    await expect(tab.locator(".decision")).to_contain_text("Confirmed")


async def test_dropped_file_shows_its_events(market, visit_beside_browser, open_tab, extractor):
    tab = await open_tab(await visit_beside_browser(market))
    await tab.goto("/try")
    file = "text => { const data = new DataTransfer(); data.items.add(new File([text], '公告.txt')); return data }"
    await tab.dispatch_event("textarea", "drop", {"dataTransfer": await tab.evaluate_handle(file, f"公司{halt()}。")})
    await expect(tab.locator("mark")).to_have_text(halt())
