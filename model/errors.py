from model.events import Document


class ModelError(Exception):
    """A model, its encoder or its device cannot be had. The message says what to do."""


class DataError(Exception):
    """Labelled data cannot be used. Each line of the message names a file, a row and a cause."""


class DocumentRefused(ModelError):
    """One document has no trustworthy result, so it gets none. Others are not affected."""

    def __init__(self, document: Document, cause: str) -> None:
        super().__init__(f"{document.id[:80] or 'a document'} is refused: {cause}")
        self.document = document
