"""Addresses: our own, and which of an announcement's are safe to follow."""

import re
from urllib.parse import urlencode

from model import Exchange, Security

_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]{0,2000}")


def link(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def written(code: str, exchange: Exchange | None = None) -> str:
    """The code, with its exchange where the digits alone do not tell it."""
    return f"{code}.HK" if exchange == "HKEX" else str(Security(code, exchange))


def security_page(code: str, exchange: Exchange | None = None) -> str:
    return f"/securities/{written(code, exchange)}"


def own_page(address: str | None, otherwise: str) -> str:
    """Where to go back to comes from the request, and must not lead to another site."""
    return address if address and _OWN_PAGE.fullmatch(address) else otherwise


def web_address(url: str | None) -> str | None:
    return url.strip() if url and url.strip().lower().startswith(("http://", "https://")) else None
