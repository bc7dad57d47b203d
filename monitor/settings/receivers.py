"""One `[receivers.NAME]` table of the settings. docs/receivers.md explains each key."""

from base64 import b64decode
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

Language = Literal["zh", "en"]
ENCODED_SECRET = "whsec_"
"""What Standard Webhooks puts before a key in base64."""


class ReceiverSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    kind: Literal["webhook", "dingtalk", "feishu", "wecom"]
    url: SecretStr
    secret: SecretStr | None = Field(None, min_length=1)
    keyword: str | None = Field(None, min_length=1, max_length=20)
    language: Language = "zh"
    requests_per_minute: float | None = Field(None, ge=0.01, le=60_000)
    timeout: float = Field(10, gt=0, le=300)

    @property
    def signing_key(self) -> bytes | None:
        if self.secret is None:
            return None
        secret = self.secret.get_secret_value()
        if self.kind == "webhook" and secret.startswith(ENCODED_SECRET):
            encoded = secret.removeprefix(ENCODED_SECRET)
            return b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        return secret.encode()

    @field_validator("url", "secret", mode="before")
    @classmethod
    def _strip(cls, value: object) -> object:
        return value.strip() if isinstance(value, str) else value

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: SecretStr) -> SecretStr:
        try:
            parts = urlsplit(url.get_secret_value())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:  # Its message may quote the URL.
            usable = False
        if not usable or len(url.get_secret_value().split()) > 1:
            raise ValueError("expected one address that begins with https:// or http://")
        return url

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.kind == "wecom" and self.secret:
            raise ValueError("WeCom takes no secret; the key in its URL is the only one")
        if self.kind == "webhook" and self.keyword:
            raise ValueError("a keyword is for chat robots; a webhook gets the alert as it is")
        try:
            usable = self.signing_key != b""
        except ValueError:
            usable = False
        if not usable:
            raise ValueError(f"a secret that begins with {ENCODED_SECRET} must go on in base64")
        return self


def _check_receivers(receivers: dict[str, ReceiverSettings]) -> dict[str, ReceiverSettings]:
    robots: dict[SecretStr, str] = {}
    for name, receiver in receivers.items():
        if name == "kafka":
            raise ValueError("kafka is the built-in receiver; choose another name")
        if not (0 < len(name) <= 64 and all(letter.isalnum() or letter in "-_" for letter in name)):
            raise ValueError("a receiver's name is up to 64 letters, digits, - and _")
        if receiver.kind != "webhook" and robots.setdefault(receiver.url, name) != name:
            raise ValueError(
                f"{robots[receiver.url]} and {name} are one robot, and together would pass its rate limit; "
                "keep one, and name it in several rules"
            )
    return receivers


Receivers = Annotated[dict[str, ReceiverSettings], AfterValidator(_check_receivers)]


def explain_receiver_problem(place: tuple[Any, ...], kind: str, message: str) -> str:
    """`place` is where pydantic found it, below `receivers`."""
    if kind in ("dict_type", "model_type"):
        return "DLEMC_RECEIVERS: begin each receiver with [receivers.NAME], in single brackets"
    if kind == "extra_forbidden":
        message = f"a receiver has only the keys {', '.join(ReceiverSettings.model_fields)}, url_file, secret_file"
    return ": ".join(filter(None, ["DLEMC_RECEIVERS", ".".join(map(str, place)), message]))
