"""Folding, windows, mentions and typed values."""
