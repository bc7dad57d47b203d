import os
import shutil
import subprocess

import pytest
from selectolax.lexbor import LexborHTMLParser

from model import Argument, Document, Event, Extraction, Schema, Span
from model.highlight import render_page

MARKUP = "<script>document.title='ran'</script><b>&amp;"
BODY = f"{MARKUP}汀兰公司债券明日停牌。"


def page(body):
    def at(text):
        return Span("body", body.index(text), body.index(text) + len(text))

    texts = {"company": "汀兰公司", "security_name": "汀兰公司债券", "effective_date": "明日"}
    arguments = {role: Argument(text, MARKUP, (at(text),)) for role, text in texts.items()}
    event = Event("suspension", True, 0.9, at("债券明日停牌"), arguments)
    return "".join(
        render_page([(Document(id=MARKUP, title=MARKUP, body=body), Extraction("", (event,)))], Schema.load())
    )


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_the_text_as_text_with_its_highlights(tmp_path):
    (tmp_path / "page.html").write_text(page(BODY), encoding="utf-8")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
    command = [
        "chromium",
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        *quiet,
        f"--user-data-dir={tmp_path}/profile",
    ]
    command += ["--no-sandbox"] * (os.geteuid() == 0) + ["--dump-dom", (tmp_path / "page.html").as_uri()]
    dom = LexborHTMLParser(subprocess.run(command, capture_output=True, check=True, timeout=180).stdout)
    assert dom.css("script, b") == []
    assert [paragraph.text() for paragraph in dom.css(".text p")] == [MARKUP, BODY]
    assert "".join(piece.text() for piece in dom.css(".text .evidence")) == "债券明日停牌"
    assert [(mark.text(), mark.attributes["title"]) for mark in dom.css(".text mark")] == [
        ("汀兰公司", "company, security_name"),
        ("债券", "security_name"),
        ("明日", "effective_date"),
    ]


def test_a_long_stretch_without_highlights_is_shortened_and_says_so():
    assert "4400 characters left out" in page("甲" * 5000 + "汀兰公司债券明日停牌。")
