"""Jinja, with every value escaped."""

import hashlib
import secrets
from pathlib import Path

import jinja2

from monitor.book.rulings import DECIDED
from monitor.console import links

STATIC = Path(__file__).with_name("static")

templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    extensions=["jinja2.ext.do"],
    auto_reload=False,
)
templates.globals.update(
    link=links.link,
    written=links.written,
    security_page=links.security_page,
    web_address=links.web_address,
    new_token=secrets.token_urlsafe,
    DECIDED=DECIDED,
    # In the address of each static file, so that a browser may keep it, and still gets the next release's.
    RELEASE=hashlib.sha256(b"".join(file.read_bytes() for file in sorted(STATIC.iterdir()))).hexdigest()[:10],
)


def compile_templates() -> None:
    """Otherwise the first visit to each page would pay for it."""
    for name in templates.list_templates():
        templates.get_template(name)
