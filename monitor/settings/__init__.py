"""Settings, from `DLEMC_*` variables first and then from the TOML file that `DLEMC_CONFIG` names."""

import os
import re
import tomllib
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, FilePath, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from model import Precision, Schema, TradingCalendar
from monitor.errors import MonitorError
from monitor.settings.briefings import Briefings, explain_briefing_problem
from monitor.settings.collector import Market, Origin, default_state_file
from monitor.settings.feed_fields import FIELDS, FieldName
from monitor.settings.receivers import Receivers, explain_receiver_problem
from monitor.settings.rules import KAFKA, Age, RuleSettings, explain_rule_problem, find_lists_beside

TopicName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]+$", max_length=200)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
MAX_MESSAGE_BYTES = 32 * 1024 * 1024
SECRETS = ("database_url", "kafka_password", "kafka_key_password")


class Settings(BaseSettings):
    """docs/settings.md explains each field."""

    model_config = SettingsConfigDict(env_prefix="DLEMC_", env_ignore_empty=True, extra="forbid", frozen=True)

    kafka_servers: Annotated[tuple[str, ...], NoDecode, Field(min_length=1)] = ("localhost:9092",)
    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_ca_file: FilePath | None = None
    kafka_check_hostname: bool = True
    kafka_cert_file: FilePath | None = None
    kafka_key_file: FilePath | None = None
    kafka_key_password: SecretStr | None = None
    kafka_session_timeout: Seconds = 30
    kafka_max_poll_interval: Seconds = 300

    input_topic: TopicName = "announcements"
    group_id: str = Field("dlemc-monitor", min_length=1)
    start_from: Literal["earliest", "latest"] = "earliest"
    feed_fields: dict[FieldName, tuple[str, ...]] = Field(default_factory=dict)

    database_url: SecretStr | None = None
    database_timeout: Seconds = 30
    analyst_role: str = Field("dlemc_analyst", pattern=r"^[a-z_][a-z0-9_]*$", max_length=63)

    alert_prefix: TopicName = "alerts."
    watch: Annotated[tuple[str, ...], NoDecode] = ("halts", "delistings", "market")
    alert_retention_days: float = Field(30, ge=0, le=36_500)
    dead_letter_retention_days: float = Field(365, ge=1, le=36_500)
    receivers: Receivers = Field(default_factory=dict)
    rules: tuple[RuleSettings, ...] = ()
    code_changes: Path | None = None
    max_alert_age: Age | None = None

    briefings: Briefings = Field(default_factory=dict)
    briefing_topic: TopicName = "briefings"

    securities: Path | None = None
    closed_days: Annotated[frozenset[date], NoDecode] = frozenset()
    open_days: Annotated[frozenset[date], NoDecode] = frozenset()

    model: Path | None = None
    encoder: str | None = None
    device: str = "auto"
    precision: Precision = Precision.AUTO
    screen: bool = True
    model_timeout: Seconds = 300

    collect_markets: Annotated[tuple[Market, ...], NoDecode] = ("shares",)
    collect_watchlist: Path | None = None
    collect_interval: Seconds = 30
    collect_requests_per_minute: float = Field(30, gt=0, le=60_000)
    collect_state: Path = Field(default_factory=default_state_file)
    collect_url: Origin | None = None
    collect_http_port: int = Field(9474, ge=0, le=65_535)

    console_host: str = "127.0.0.1"
    console_port: int = Field(9484, ge=0, le=65_535)
    console_logins: Path | None = None
    console_names: Annotated[tuple[str, ...], NoDecode] = ()
    stale_feed_minutes: float = Field(60, gt=0, le=100_000)

    http_host: str = "127.0.0.1"
    http_port: int = Field(9464, ge=0, le=65_535)
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    startup_timeout: Seconds = 60
    shutdown_timeout: Seconds = 20

    @classmethod
    def load(cls, config: Path | None = None) -> Self:
        """The settings in force, or a `MonitorError` that names the wrong ones without quoting their values."""
        path = config or os.environ.get("DLEMC_CONFIG")
        values = _read_config(Path(path)) if path else {}
        find_lists_beside(Path(path or ""), values)
        for name in SECRETS:
            configured = values.pop(f"{name}_file", None)
            if file := os.environ.get(f"DLEMC_{name.upper()}_FILE") or configured:
                values[name] = _read_text(Path(str(file)), f"DLEMC_{name.upper()}_FILE").rstrip("\r\n")
        try:
            return cls(**values)
        except ValidationError as error:
            raise MonitorError("; ".join(_explain(problem) for problem in error.errors())) from None
        except SettingsError as error:
            name = re.findall(r'field "(\w+)"', str(error))[0]
            raise MonitorError(f"DLEMC_{name.upper()}: expected JSON: {error.__cause__}") from None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @classmethod
    def unknown_variables(cls) -> list[str]:
        """Probably misspelt. They are not refused, because Kubernetes sets such names for a service called dlemc."""
        known = {"config", *cls.model_fields, *(f"{name}_file" for name in SECRETS)}
        return sorted(name for name in os.environ if name.startswith("DLEMC_") and name[6:].lower() not in known)

    @property
    def receiver_names(self) -> list[str]:
        return [KAFKA, *self.receivers]

    @property
    def briefed_receivers(self) -> list[str]:
        return [name for name in self.receiver_names if any(name in one.receivers for one in self.briefings.values())]

    @property
    def calendar(self) -> TradingCalendar:
        return TradingCalendar(self.closed_days, self.open_days)

    def alert_topic(self, event_type: str) -> str:
        separator = "" if self.alert_prefix.endswith((".", "-", "_")) else "."
        return f"{self.alert_prefix}{separator}{event_type}"

    def load_schema(self) -> Schema:
        """The event types and roles of the configured model, without loading its network."""
        try:
            return Schema.load(self.model)
        except (OSError, ValueError) as error:
            raise MonitorError(f"DLEMC_MODEL: {self.model} is not a model folder: {error}") from None

    def watched_types(self, schema: Schema) -> frozenset[str]:
        """The types that can reach Kafka. A misspelt type is an error wherever it stands."""
        watch = self._watch(schema)
        types = [(rule.receivers, self.types_of(rule, schema)) for rule in self.rules]
        to_kafka = [named for receivers, named in types if KAFKA in receivers]
        return frozenset().union(*to_kafka) if to_kafka else watch

    def types_of(self, rule: RuleSettings, schema: Schema) -> frozenset[str]:
        return resolve_types(rule.types, schema, "DLEMC_RULES") if rule.types else self._watch(schema)

    def _watch(self, schema: Schema) -> frozenset[str]:
        """A user's model need not have the default's groups, and was trained to be alerted on."""
        return resolve_types(self.watch, schema, "DLEMC_WATCH") if "watch" in self.model_fields_set else schema.watched

    @field_validator(
        "kafka_servers", "watch", "closed_days", "open_days", "collect_markets", "console_names", mode="before"
    )
    @classmethod
    def _split_list(cls, value: object) -> object:
        if isinstance(value, str):
            return value.replace("，", " ").replace("、", " ").replace(",", " ").split()
        return value

    @field_validator("collect_markets")
    @classmethod
    def _check_markets(cls, markets: tuple[Market, ...]) -> tuple[Market, ...]:
        if not markets:
            raise ValueError("name at least one market")
        return markets

    @field_validator("feed_fields", mode="before")
    @classmethod
    def _check_feed_fields(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        if unknown := [name for name in table if name not in FIELDS]:
            raise ValueError(
                f"{unknown[0]} is not one of {', '.join(FIELDS)}; put our name first and yours after the ="
            )
        return {field: [names] if isinstance(names, str) else names for field, names in table.items()}

    @field_validator("kafka_servers")
    @classmethod
    def _check_servers(cls, servers: tuple[str, ...]) -> tuple[str, ...]:
        for server in servers:
            host, colon, port = server.rpartition(":")
            if "/" in server or (colon and not (host and port.isdecimal() and int(port) < 65_536)):
                raise ValueError("expected host:port, separated by commas")
        return servers

    @field_validator("kafka_security_protocol", "kafka_sasl_mechanism", "log_level", mode="before")
    @classmethod
    def _ignore_case(cls, value: object) -> object:
        return value.upper() if isinstance(value, str) else value

    @field_validator("receivers", mode="before")
    @classmethod
    def _read_receiver_secrets(cls, receivers: object) -> object:
        for name, table in receivers.items() if isinstance(receivers, dict) else ():
            for key in ("url", "secret"):
                if isinstance(table, dict) and (file := table.pop(f"{key}_file", None)) and key not in table:
                    if "://" in str(file):
                        raise ValueError(f"{key}_file of {name} names a file; give the address itself as url")
                    # What is given as the file's name may be the token itself.
                    table[key] = _read_text(Path(str(file)), f"receivers.{name}.{key}_file", is_name_secret=True)
        return receivers

    @field_validator("database_url")
    @classmethod
    def _check_database_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url is None:
            return None
        scheme, _, rest = url.get_secret_value().strip().partition("://")
        if scheme not in ("postgresql", "postgres", "postgresql+asyncpg"):
            raise ValueError("expected postgresql://user:password@host:port/database")
        return SecretStr(f"postgresql://{rest}")

    @model_validator(mode="after")
    def _check_rules(self) -> Self:
        for number, rule in enumerate(self.rules, 1):
            if unknown := [name for name in rule.receivers if name not in self.receiver_names]:
                known = ", ".join(self.receiver_names)
                raise ValueError(f"rule {number} names the receiver {unknown[0]!r}; there are only {known}")
        return self

    @model_validator(mode="after")
    def _check_briefings(self) -> Self:
        for name, briefing in self.briefings.items():
            if unknown := [receiver for receiver in briefing.receivers if receiver not in self.receiver_names]:
                known = ", ".join(self.receiver_names)
                raise ValueError(f"the briefing {name} names the receiver {unknown[0]!r}; there are only {known}")
        topic = self.briefing_topic
        if KAFKA in self.briefed_receivers and (topic == self.input_topic or topic.startswith(self.alert_topic(""))):
            raise ValueError("DLEMC_BRIEFING_TOPIC must not be the input topic, or begin with DLEMC_ALERT_PREFIX")
        return self

    @model_validator(mode="after")
    def _check_days(self) -> Self:
        if both := self.closed_days & self.open_days:
            raise ValueError(f"{min(both)} is in both DLEMC_CLOSED_DAYS and DLEMC_OPEN_DAYS")
        return self

    @model_validator(mode="after")
    def _check_kafka_security(self) -> Self:
        if not (self.kafka_check_hostname or self.kafka_ca_file):
            # Anyone can get a certificate, for some name, from a public authority.
            raise ValueError("DLEMC_KAFKA_CHECK_HOSTNAME may be false only with your own DLEMC_KAFKA_CA_FILE")
        protocol = self.kafka_security_protocol
        if protocol.startswith("SASL") and not (self.kafka_username and self.kafka_password):
            raise ValueError(f"{protocol} needs DLEMC_KAFKA_USERNAME and DLEMC_KAFKA_PASSWORD")
        if (self.kafka_ca_file or self.kafka_cert_file) and not protocol.endswith("SSL"):
            raise ValueError("certificate files are set, so DLEMC_KAFKA_SECURITY_PROTOCOL must be SSL or SASL_SSL")
        return self


def resolve_types(names: Iterable[str], schema: Schema, setting: str) -> frozenset[str]:
    try:
        return frozenset(found for name in names for found in (schema.types if name == "all" else schema.resolve(name)))
    except ValueError as error:
        raise MonitorError(f"{setting}: {error}") from None


def _read_text(path: Path, setting: str, *, is_name_secret: bool = False) -> str:
    shown_as = "the file" if is_name_secret else path
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise MonitorError(f"{setting}: cannot read {shown_as}: {error.strerror}") from None
    except UnicodeError:
        raise MonitorError(f"{setting}: {shown_as} is not UTF-8; save it as UTF-8") from None


def _read_config(path: Path) -> dict[str, Any]:
    if not (text := _read_text(path, "DLEMC_CONFIG")).strip():
        raise MonitorError(f"DLEMC_CONFIG: {path} is empty, as after a failed mount; fill it, or unset DLEMC_CONFIG")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise MonitorError(f"DLEMC_CONFIG: {path} is not valid TOML: {error}") from None


def _explain(problem: Any) -> str:
    message = str(problem["msg"]).removeprefix("Value error, ")
    if problem["loc"][:1] == ("rules",):
        return explain_rule_problem(problem["loc"][1:], problem["type"], message)
    if problem["loc"][:1] == ("receivers",):
        return explain_receiver_problem(problem["loc"][1:], problem["type"], message)
    if problem["loc"][:1] == ("briefings",):
        return explain_briefing_problem(problem["loc"][1:], problem["type"], message)
    if problem["type"] == "extra_forbidden":
        return f"DLEMC_CONFIG: there is no setting named {problem['loc'][0]}"
    return f"DLEMC_{str(problem['loc'][0]).upper()}: {message}" if problem["loc"] else message
