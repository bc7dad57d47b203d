"""The Alembic history of the stored schema. `dlemc migrate` applies it."""
