class MonitorError(Exception):
    """A failure that the user can act on. The command line prints its message as one line, without a traceback."""


class Unavailable(MonitorError):
    """A service does not answer now, and the same call may work later."""


def describe(error: BaseException) -> str:
    """An exception as one bounded line. Some, such as `TimeoutError`, have no message of their own."""
    name, message = type(error).__name__, " ".join(str(error).split())[:500]
    return message if name in message else f"{name}: {message}".removesuffix(": ")
