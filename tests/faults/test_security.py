"""TLS and SASL against the sandbox's real listeners."""

import pytest

from monitor.sandbox import Credentials

slow = pytest.mark.soak


def login(rig, listener, mechanism=None):
    credentials = rig.sandbox.credentials
    settings = {
        "DLEMC_KAFKA_SERVERS": rig.sandbox.kafka.listeners[listener],
        "DLEMC_KAFKA_SECURITY_PROTOCOL": listener.removeprefix("MUTUAL_"),
    }
    if listener.endswith("SSL"):
        settings["DLEMC_KAFKA_CA_FILE"] = str(credentials.certificate)
    if listener == "MUTUAL_SSL":
        settings |= {
            "DLEMC_KAFKA_CERT_FILE": str(credentials.certificate),
            "DLEMC_KAFKA_KEY_FILE": str(credentials.key),
        }
    if mechanism:
        secret = rig.folder / "kafka-password"
        secret.write_text(f"{credentials.password}\n")
        settings |= {
            "DLEMC_KAFKA_SASL_MECHANISM": mechanism,
            "DLEMC_KAFKA_USERNAME": credentials.username,
            "DLEMC_KAFKA_PASSWORD_FILE": str(secret),
        }
    return settings


def over_tls(rig, authority):
    return f"{rig.database_url}?sslmode=verify-full&sslrootcert={authority}"


@pytest.mark.parametrize(
    ("listener", "mechanism"),
    [
        pytest.param("SSL", None, marks=slow),
        pytest.param("MUTUAL_SSL", None, marks=slow),
        pytest.param("SASL_PLAINTEXT", "PLAIN", marks=slow),
        pytest.param("SASL_PLAINTEXT", "SCRAM-SHA-256", marks=slow),
        pytest.param("SASL_SSL", "PLAIN", marks=slow),
        ("SASL_SSL", "SCRAM-SHA-512"),
    ],
)
async def test_whole_path_works_over_a_secure_listener_and_logs_no_secret(bare_rig, listener, mechanism):
    rig, credentials = bare_rig, bare_rig.sandbox.credentials
    (rig.folder / "database-url").write_text(over_tls(rig, credentials.certificate))
    del rig.settings["DLEMC_DATABASE_URL"]
    rig.settings |= login(rig, listener, mechanism)
    rig.settings |= {"DLEMC_DATABASE_URL_FILE": str(rig.folder / "database-url"), "DLEMC_LOG_LEVEL": "DEBUG"}
    await rig.migrate()
    await rig.warm_up()
    assert await rig.discrepancies() == []

    own = "pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'dlemc-monitor'"
    assert {ssl for (ssl,) in await rig.query(f"SELECT ssl FROM {own} AND datname = current_database()")} == {True}
    database_password = rig.database_url.split(":")[2].partition("@")[0]
    for process in rig.processes:
        assert credentials.password not in process.output
        assert database_password not in process.output


async def refusal(rig, settings):
    """Why the daemon would not start."""
    daemon = rig.spawn("run", DLEMC_STARTUP_TIMEOUT="1", **settings)
    assert await rig.ended(daemon) == 1
    return daemon.logged("failed")[0]["error"], daemon.output


@pytest.mark.parametrize("mechanism", [pytest.param("PLAIN", marks=slow), "SCRAM-SHA-512"])
async def test_wrong_password_is_named_as_the_cause_and_not_logged(idle_rig, mechanism):
    settings = login(idle_rig, "SASL_SSL", mechanism)
    (idle_rig.folder / "kafka-password").write_text("not-the-password")
    cause, output = await refusal(idle_rig, settings)
    assert "cannot log in" in cause
    assert "not-the-password" not in output


@slow
async def test_servers_that_the_authority_did_not_sign_are_refused(idle_rig):
    stranger = Credentials.create(idle_rig.folder).certificate
    for settings in (
        login(idle_rig, "SSL") | {"DLEMC_KAFKA_CA_FILE": str(stranger)},
        {"DLEMC_DATABASE_URL": over_tls(idle_rig, stranger)},
    ):
        cause, _ = await refusal(idle_rig, settings)
        assert "certificate verify failed" in cause


@slow
async def test_plain_connection_to_a_tls_listener_points_at_the_protocol_setting(idle_rig):
    cause, _ = await refusal(idle_rig, {"DLEMC_KAFKA_SERVERS": idle_rig.sandbox.kafka.listeners["SSL"]})
    assert "DLEMC_KAFKA_SECURITY_PROTOCOL" in cause


@slow
async def test_a_certificate_that_does_not_name_the_broker_is_refused_unless_names_go_unchecked(idle_rig):
    settings = login(idle_rig, "SSL")
    settings["DLEMC_KAFKA_SERVERS"] = settings["DLEMC_KAFKA_SERVERS"].replace("127.0.0.1", "localhost")
    assert "DLEMC_KAFKA_CHECK_HOSTNAME=false" in (await refusal(idle_rig, settings))[0]
    await idle_rig.start(**settings, DLEMC_KAFKA_CHECK_HOSTNAME="false")

    stranger = {"DLEMC_KAFKA_CA_FILE": str(Credentials.create(idle_rig.folder).certificate)}
    cause, _ = await refusal(idle_rig, settings | stranger | {"DLEMC_KAFKA_CHECK_HOSTNAME": "false"})
    assert "certificate verify failed" in cause
