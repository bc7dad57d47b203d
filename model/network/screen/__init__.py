"""The small network that spares BERT the windows without events."""
