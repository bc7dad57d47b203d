"""What keeps other sites out: the address, the Host, the origin of actions, and the browser's policies."""

import ipaddress
from urllib.parse import urlsplit

from aiohttp import web

from monitor.errors import MonitorError
from monitor.settings import Settings

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # With no-referrer, a browser would send our own forms without their Origin.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def require_login_if_exposed(settings: Settings) -> None:
    """A name of its own means that a proxy brings others to it, even on the loopback."""
    names = {"DLEMC_CONSOLE_NAMES has": settings.console_names, "DLEMC_CONSOLE_HOST is": [settings.console_host]}
    exposed = [f"{setting} {name}" for setting, some in names.items() for name in some if not is_loopback(name)]
    if exposed and not settings.console_logins:
        raise MonitorError(
            f"{exposed[-1]}, which others can reach, so the console needs a login; "
            "name a file in DLEMC_CONSOLE_LOGINS, and run `dlemc console --add-login NAME`"
        )


def is_loopback(host: str) -> bool:
    return host == "localhost" or bool((address := _address(host)) and address.is_loopback)


def is_own_host(header: str, settings: Settings) -> bool:
    """Another site can point a name of its own at this machine. It cannot do that with an address."""
    if not (host := _host_in(header)):
        return False
    if is_loopback(host) or host in map(_host_in, (settings.console_host, *settings.console_names)):
        return True
    return _address(host) is not None and not is_loopback(settings.console_host)


def is_from_own_page(request: web.Request) -> bool:
    """No page can set these headers. Over plain HTTP to another machine, browsers send only the second."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    return request.headers.get("Origin", "").lower() in (f"{one}://{request.host}".lower() for one in ("http", "https"))


def _host_in(written: str) -> str | None:
    try:
        parts = urlsplit(f"//{written}")
        return parts.hostname if parts.netloc == written and "@" not in written else None
    except ValueError:
        return None


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
