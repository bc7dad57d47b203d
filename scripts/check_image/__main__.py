"""Build the image, then send the example announcements through a daemon in it, on a private Kafka and PostgreSQL."""

import argparse
import os
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from monitor.sandbox import SandboxError
from scripts.check_image import CheckFailed, engines
from scripts.check_image.checks import check_image
from scripts.check_image.stand_in import stand_in

ROOT = Path(__file__).parents[2]
MIRRORS = ("CONDA_FORGE", "PIP_INDEX_URL")
"""The Dockerfile's build arguments that are taken from the environment."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.check_image", description=__doc__)
    parser.add_argument("--variant", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--engine", choices=engines.PROGRAMS, help="default: the first that works")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--image", help="check this local image instead of building one")
    source.add_argument("--no-registry", action="store_true", help="make the base with mmdebstrap and buildah")
    options = parser.parse_args()
    if options.no_registry and options.engine == "docker":
        parser.error("Docker cannot see a base that buildah made; use --engine buildah or podman")

    program = options.engine or ("buildah" if options.no_registry else engines.working_program())
    image = options.image or f"localhost/dlemc-monitor:check-{options.variant}"
    if not options.image:
        build(program, image, options.variant, no_registry=options.no_registry)
    check_image(program, image, options.variant)
    print(f"The image passed. `{program} rmi {image}` removes it.")


def build(program: str, image: str, variant: str, *, no_registry: bool) -> None:
    mirrors = {name: os.environ[name] for name in MIRRORS if os.environ.get(name)}
    with ExitStack() as stack:
        bases = stack.enter_context(stand_in()) if no_registry else {}
        began = time.monotonic()
        engines.build(program, ROOT, image, {"VARIANT": variant, **mirrors, **bases})
        print(f"built   {image} with {program} in {time.monotonic() - began:.0f} s", flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the container is removed.
    try:
        main()
    except (CheckFailed, SandboxError, FileNotFoundError) as error:
        sys.exit(f"failed  {error}")
    except KeyboardInterrupt:
        sys.exit(130)
