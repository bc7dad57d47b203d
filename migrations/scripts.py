"""Runs the SQL files of a migration."""

from pathlib import Path

from alembic import op


def run_scripts(version: str, *more: str) -> None:
    """Those in migrations/sql/VERSION, by their names, and then `more`."""
    run = op.get_bind().exec_driver_sql
    # The functions keep this path, so that they find the tables whoever calls them.
    run("SELECT set_config('search_path', quote_ident(current_schema()) || ', pg_temp', true)")
    files = sorted((Path(__file__).parent / "sql" / version).glob("*.sql"))
    for script in (*(file.read_text(encoding="utf-8") for file in files), *more):
        # The driver takes one statement at a time, and EXECUTE any number.
        run(f"DO $do$ BEGIN EXECUTE $script${script}$script$; END $do$")
