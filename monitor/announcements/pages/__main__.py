"""Takes the limits as its argument and a PDF on standard input, and prints the outcome as JSON."""

import json
import resource
import signal
import sys

from monitor.announcements.pages.limits import Limits
from monitor.announcements.pages.reading import Refused, read


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # PDFium aborts at the limit of memory.
    limits = Limits(*json.loads(sys.argv[1]))
    signal.setitimer(signal.ITIMER_REAL, limits.seconds)  # Here, so that it holds if the parent is killed.
    warnings: list[str] = []
    try:
        text = read(sys.stdin.buffer.read(), limits, warnings.append)
        outcome = {"text": text, "warnings": warnings}
    except Refused as refusal:
        outcome = {"refused": str(refusal)}
    sys.stdout.buffer.write(json.dumps(outcome, ensure_ascii=False).encode())


if __name__ == "__main__":
    main()
