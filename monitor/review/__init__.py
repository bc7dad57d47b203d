"""Decisions: what a person, or the exchange's list, says of the book's facts. Nothing here does I/O."""
