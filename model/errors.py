class ModelError(Exception):
    """A model, its encoder or its device cannot be had. The message says what to do."""


class DataError(Exception):
    """Labelled data cannot be used. Each line of the message names a file, a row and a cause."""
