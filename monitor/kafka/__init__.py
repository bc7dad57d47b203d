"""What all of our Kafka clients share: connecting securely, failing clearly and stopping in time."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from itertools import product
from typing import Any

from aiokafka import AIOKafkaProducer, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.helpers import create_ssl_context

from monitor.errors import MonitorError, Unavailable, describe
from monitor.settings import MAX_MESSAGE_BYTES, Settings
from monitor.settings.rules import KAFKA

Configs = dict[str, str]

REQUEST_SECONDS = 15
STOP_SECONDS = 3
MAX_RECORD_BYTES = MAX_MESSAGE_BYTES + 1024 * 1024
"""Room for the largest announcement with its key and headers."""
TOPIC_MESSAGE_BYTES = (MAX_RECORD_BYTES, *(megabytes * 1_000_000 for megabytes in (20, 10, 8, 4, 2)))
"""What the input topic asks for, in turn. Managed services allow less than the first."""
TOPIC_RETENTION_DAYS = 30
"""A broker's usual seven are fewer than the Spring Festival's."""

_REFUSED_CONNECTION = (
    ssl.SSLCertVerificationError,
    errors.AuthenticationFailedError,
    errors.SaslAuthenticationFailed,
    errors.UnsupportedSaslMechanismError,
)
_WRONG_NAME = (62, 64)
"""OpenSSL's codes for a certificate of another host or address."""
_REFUSED_CONFIG = (errors.PolicyViolationError.errno, errors.InvalidConfigurationError.errno)
_library_log = logging.getLogger("aiokafka")
_library_log.addHandler(logging.NullHandler())


class _ConnectionFailure(logging.Handler):
    """aiokafka raises a bare "Unable to bootstrap", and gives the reason only to its log."""

    cause: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.funcName == "bootstrap":
            self.cause = next((part for part in record.args or () if isinstance(part, BaseException)), self.cause)


def client_options(settings: Settings) -> dict[str, Any]:
    """Keyword arguments for any aiokafka client."""
    return {
        "bootstrap_servers": list(settings.kafka_servers),
        "client_id": "dlemc-monitor",
        "security_protocol": settings.kafka_security_protocol,
        "ssl_context": _ssl_context(settings) if settings.kafka_security_protocol.endswith("SSL") else None,
        "sasl_mechanism": settings.kafka_sasl_mechanism,
        "sasl_plain_username": settings.kafka_username,
        "sasl_plain_password": settings.kafka_password.get_secret_value() if settings.kafka_password else None,
    }


def _ssl_context(settings: Settings) -> Any:
    try:
        context = create_ssl_context(
            cafile=settings.kafka_ca_file,
            certfile=settings.kafka_cert_file,
            keyfile=settings.kafka_key_file,
            # Given None, OpenSSL would prompt for the password of an encrypted key.
            password=settings.kafka_key_password.get_secret_value() if settings.kafka_key_password else "",
        )
    except OSError as error:
        raise MonitorError(
            f"cannot load DLEMC_KAFKA_CA_FILE, _CERT_FILE or _KEY_FILE (PEM, with _KEY_PASSWORD if encrypted): {error}"
        ) from None
    context.check_hostname = settings.kafka_check_hostname
    return context


def new_producer(settings: Settings, **options: Any) -> AIOKafkaProducer:
    """Not idempotent, on purpose: an idempotent producer retries for ever, and one failed batch can wedge it."""
    return AIOKafkaProducer(
        **client_options(settings),
        acks="all",
        max_request_size=MAX_RECORD_BYTES,
        request_timeout_ms=REQUEST_SECONDS * 1000,
        **options,
    )


async def start(client: Any, settings: Settings) -> None:
    """Connects an aiokafka client, or closes it and raises a `MonitorError` that gives the reason."""
    failure = _ConnectionFailure()
    _library_log.addHandler(failure)
    try:
        async with asyncio.timeout(REQUEST_SECONDS * (len(settings.kafka_servers) + 1)):
            await client.start()
    except (errors.KafkaError, OSError) as error:
        await stop(client)
        cause = failure.cause or error
        problem = f"Kafka at {','.join(settings.kafka_servers)}: {describe(cause)}"
        if isinstance(cause, _REFUSED_CONNECTION):
            raise MonitorError(f"cannot log in to {problem}; {_advice(cause)}") from None
        raise Unavailable(
            f"cannot reach {problem}; check DLEMC_KAFKA_SERVERS and DLEMC_KAFKA_SECURITY_PROTOCOL"
        ) from None
    finally:
        _library_log.removeHandler(failure)


def _advice(refusal: BaseException) -> str:
    if getattr(refusal, "verify_code", None) in _WRONG_NAME:
        return "if your provider's certificates don't name their brokers, set DLEMC_KAFKA_CHECK_HOSTNAME=false"
    return "check the DLEMC_KAFKA_* security settings"


async def stop(client: Any) -> None:
    """Waits a short while only. The closing goes on behind, since to cancel it would leak the connections."""
    closing = client.close() if isinstance(client, AIOKafkaAdminClient) else client.stop()
    with suppress(errors.KafkaError, OSError):
        async with asyncio.timeout(STOP_SECONDS):
            await asyncio.shield(closing)


@asynccontextmanager
async def connected(client: Any, settings: Settings) -> AsyncIterator[Any]:
    """A started client, for one job that ends at its first failure."""
    await start(client, settings)
    try:
        yield client
    except errors.KafkaError as error:
        kind = Unavailable if error.retriable else MonitorError
        raise kind(f"Kafka at {','.join(settings.kafka_servers)} failed: {describe(error)}") from None
    finally:
        await stop(client)


def _new_admin(settings: Settings) -> AIOKafkaAdminClient:
    return AIOKafkaAdminClient(**client_options(settings), request_timeout_ms=REQUEST_SECONDS * 1000)


async def list_topics(settings: Settings) -> set[str]:
    """Asks for all topics, because to ask for one by name can create it."""
    async with connected(_new_admin(settings), settings) as admin:
        return set(await admin.list_topics())


async def require_topics(settings: Settings, required: Iterable[str]) -> set[str]:
    """All topics, provided that the required ones are among them."""
    topics = await list_topics(settings)
    if missing := sorted(set(required) - topics):
        raise MonitorError(f"Kafka has no topic {', '.join(missing)} that this user may see; run `dlemc migrate`")
    return topics


async def create_topics(settings: Settings, event_types: Iterable[str], partitions: int) -> dict[str, Configs]:
    """Creates the missing topics: for input, for alerts, and for any briefings. Returns what each was granted."""
    wanted = {settings.input_topic: (partitions, _choices(TOPIC_MESSAGE_BYTES))}
    wanted |= {settings.alert_topic(event_type): (1, _choices(())) for event_type in event_types}
    if KAFKA in settings.briefed_receivers:
        wanted[settings.briefing_topic] = 1, _choices(TOPIC_MESSAGE_BYTES)
    created: dict[str, Configs] = {}
    async with connected(_new_admin(settings), settings) as admin:
        present = set(await admin.list_topics())
        missing = {name: wish for name, wish in wanted.items() if name not in present}
        while missing:
            asked = [_new_topic(name, count, choices[0]) for name, (count, choices) in missing.items()]
            for name, code, *detail in (await admin.create_topics(asked)).topic_errors:
                count, (configs, *others) = missing.pop(name)
                if code == errors.NoError.errno:
                    created[name] = configs
                elif code in _REFUSED_CONFIG and others:
                    missing[name] = count, others
                elif code != errors.TopicAlreadyExistsError.errno:
                    raise MonitorError(f"cannot create the topic {name}: {describe(errors.for_code(code)(*detail))}")
        # Brokers learn of a topic a moment after the controller, and the next command will ask them.
        for _ in range(100):
            if wanted.keys() <= set(await admin.list_topics()):
                break
            await asyncio.sleep(0.1)
    return {name: created[name] for name in wanted if name in created}


def _choices(sizes: Iterable[int]) -> list[Configs]:
    """From the most that we want down to the broker's own defaults."""
    by_size: list[Configs] = [*({"max.message.bytes": str(size)} for size in sizes), {}]
    by_age: list[Configs] = [{"retention.ms": str(TOPIC_RETENTION_DAYS * 86_400_000)}, {}]
    return [size | age for size, age in product(by_size, by_age)]


def _new_topic(name: str, partitions: int, configs: Configs) -> NewTopic:
    # -1 asks for the broker's own replication factor. aiokafka allows it only beside assignments, even empty ones.
    return NewTopic(name, partitions, replication_factor=-1, replica_assignments={}, topic_configs=configs)
