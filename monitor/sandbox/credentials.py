"""A throwaway certificate and login, for trying TLS and SASL."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from monitor.sandbox.programs import find, run
from monitor.sandbox.server import HOST


@dataclass(frozen=True)
class Credentials:
    certificate: Path
    """Self-signed, so it is also the authority to trust, and serves as a client's certificate too."""
    key: Path
    username: str = "dlemc"
    password: str = field(default_factory=lambda: secrets.token_hex(12), repr=False)

    @classmethod
    def create(cls, folder: Path) -> Self:
        made = cls(folder / "certificate.pem", folder / "key.pem")
        command: list[str | Path] = [find("openssl", "OpenSSL"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
        command += ["-days", "365", "-subj", "/CN=dlemc-sandbox", "-addext", f"subjectAltName=IP:{HOST}"]
        run("make a certificate", [*command, "-out", made.certificate, "-keyout", made.key])
        return made

    def write_bundle(self, path: Path) -> Path:
        """Key and certificate in one file that only its owner can read, as both servers want them."""
        path.touch(mode=0o600)
        path.write_bytes(self.key.read_bytes() + self.certificate.read_bytes())
        return path
