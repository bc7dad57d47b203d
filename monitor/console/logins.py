"""The file that DLEMC_CONSOLE_LOGINS names. Each line is `name:role:scrypt:salt:hash`."""

import hashlib
import hmac
import os
import re
import secrets
import shutil
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple, Self

from monitor.errors import MonitorError

Role = Literal["reader", "reviewer"]

SHORTEST_PASSWORD = 10
SCRYPT_COST = {"n": 2**15, "r": 8, "p": 3}
"""The file does not say it, so a change needs another word than `scrypt` there."""
_NAME = re.compile(r"\w[\w.@-]{0,63}")
_LINE = re.compile(rf"({_NAME.pattern}):(reader|reviewer):scrypt:([0-9a-f]{{32}}):([0-9a-f]{{64}})")


class Login(NamedTuple):
    name: str
    role: Role
    salt: str
    hash: str

    @classmethod
    def new(cls, name: str, role: Role, password: str) -> Self:
        if not _NAME.fullmatch(name):
            raise MonitorError("a login's name is up to 64 letters, digits and _ . @ -")
        if len(password) < SHORTEST_PASSWORD:
            raise MonitorError(f"a password needs at least {SHORTEST_PASSWORD} characters")
        salt = secrets.token_hex(16)
        return cls(name, role, salt, _hash(password, salt))

    def accepts(self, password: str) -> bool:
        """Blocks, on purpose, for a tenth of a second or more."""
        return hmac.compare_digest(_hash(password, self.salt), self.hash)

    def __str__(self) -> str:
        return f"{self.name}:{self.role}:scrypt:{self.salt}:{self.hash}"


class LoginsFile:
    """It is read for each request, so that a login ends as soon as it is removed."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> dict[str, Login]:
        try:
            lines = self._path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        except OSError as error:
            raise self._fault(f"cannot be read: {error.strerror}") from None
        logins = {}
        for number, line in enumerate(map(str.strip, lines), 1):
            if match := _LINE.fullmatch(line):
                role: Role = "reviewer" if match[2] == "reviewer" else "reader"
                logins[match[1]] = Login(match[1], role, match[3], match[4])
            elif line:
                raise self._fault(f"has no login on line {number}")
        return logins

    def require_one(self) -> None:
        if not self.read():
            raise self._fault("has no login")

    def add(self, login: Login) -> None:
        """In place of any that has its name."""
        self._write((self.read() if self._path.exists() else {}) | {login.name: login})

    def remove(self, name: str) -> None:
        logins = self.read()
        if not logins.pop(name, None):
            raise MonitorError(f"there is no login {name!r:.70}; there are: {', '.join(logins) or 'none'}")
        self._write(logins)

    def _write(self, logins: dict[str, Login]) -> None:
        """Whole or not at all. Only its owner may read a new file."""
        try:
            descriptor, draft = tempfile.mkstemp(dir=self._path.parent)
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.writelines(f"{login}\n" for login in logins.values())
            if self._path.exists():
                shutil.copymode(self._path, draft)
            Path(draft).replace(self._path)
        except OSError as error:
            raise MonitorError(f"DLEMC_CONSOLE_LOGINS: cannot write {self._path}: {error.strerror}") from None

    def _fault(self, problem: str) -> MonitorError:
        return MonitorError(f"DLEMC_CONSOLE_LOGINS: {self._path} {problem}; `dlemc console --add-login NAME` makes one")


def _hash(password: str, salt: str) -> str:
    secret = password.encode(errors="replace")
    return hashlib.scrypt(secret, salt=bytes.fromhex(salt), **SCRYPT_COST, maxmem=2**26, dklen=32).hex()
