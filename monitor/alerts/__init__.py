"""Who wants an event, and what they must be told now that a book has changed. No I/O."""
