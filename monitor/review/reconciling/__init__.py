"""Compares the book with a list of halts, and says which decisions would make them agree. Nothing here does I/O."""
