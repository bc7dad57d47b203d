"""From the database to the receivers."""
