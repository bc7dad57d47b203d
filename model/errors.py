class ModelError(Exception):
    """A model, its encoder or its device cannot be had. The message says what to do."""


class DataError(Exception):
    """Labelled data cannot be used. The message names the file, the line and the cause."""
