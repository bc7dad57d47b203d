"""A stand-in for the Dockerfile's two base images, made from Debian's packages, for a machine with no registry."""

import shutil
import ssl
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts.check_image import CheckFailed
from scripts.check_image.engines import output_of

IMAGE = "localhost/dlemc-stand-in"
DEBIAN_RELEASE = "bookworm"
AUTHORITIES = "/usr/local/share/host-authorities.pem"
AUTHORITY_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "MAMBA_SSL_VERIFY")


@contextmanager
def stand_in() -> Iterator[dict[str, str]]:
    """Yields the build arguments that use it. It trusts what this machine trusts, since a mirror may need that."""
    programs = {name: shutil.which(name) for name in ("buildah", "mmdebstrap", "micromamba")}
    if missing := [name for name, path in programs.items() if not path]:
        raise CheckFailed(f"--no-registry needs {' and '.join(missing)}")
    variables = {"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}

    container = output_of(["buildah", "from", "scratch"]).strip()
    try:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder, "root.tar")
            if subprocess.run(["mmdebstrap", "--quiet", "--variant=minbase", DEBIAN_RELEASE, root]).returncode:
                raise CheckFailed("mmdebstrap failed")
            output_of(["buildah", "add", container, str(root), "/"])
        _copy(container, str(programs["micromamba"]), "/usr/bin/micromamba")
        if authorities := ssl.get_default_verify_paths().cafile:
            _copy(container, authorities, AUTHORITIES)
            variables |= dict.fromkeys(AUTHORITY_VARIABLES, AUTHORITIES)
        output_of(["buildah", "config", *(f"--env={name}={value}" for name, value in variables.items()), container])
        output_of(["buildah", "commit", "--format=docker", container, IMAGE])
    finally:
        output_of(["buildah", "rm", container])
    try:
        yield {"BASE": IMAGE, "MICROMAMBA": IMAGE}
    finally:
        output_of(["buildah", "rmi", "--force", IMAGE])  # With the containers that a failed build leaves of it.


def _copy(container: str, source: str, destination: str) -> None:
    output_of(["buildah", "copy", container, str(Path(source).resolve()), destination])
