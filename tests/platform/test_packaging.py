import ast
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
DAEMON_ONLY = {"monitor", "migrations", "aiokafka", "kafka", "sqlalchemy", "asyncpg", "alembic", "sqlite3", "asyncio"}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module


def imports_of(package):
    return {(path, name) for path in (ROOT / package).rglob("*.py") for name in imported_modules(path)}


def test_the_daemon_uses_only_the_models_public_names():
    used = {name for _, name in imports_of("monitor") if name.partition(".")[0] == "model"}
    assert used == {"model", "model.training"}


def test_model_knows_nothing_of_kafka_sql_asyncio_or_the_daemon():
    imports = {(path, name.partition(".")[0]) for path, name in imports_of("model")}
    assert "torch" in {name for _, name in imports}
    assert [(path, name) for path, name in imports if name in DAEMON_ONLY] == []


def test_the_package_asks_for_ranges_and_the_lock_pins_a_version_in_each_without_an_address():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lock = (ROOT / "requirements.lock").read_text("utf-8")
    pins = [line.split()[0].split("==") for line in lock.splitlines() if not line.startswith("#")]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        assert any(name == wanted.name and version in wanted.specifier for name, version in pins), wanted
    for wanted in map(Requirement, project["dependencies"]):
        assert {clause.operator for clause in wanted.specifier} == {">=", "<"}, wanted
    assert "://" not in lock
