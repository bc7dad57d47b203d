"""`make check-image`: build the container image, and run a daemon in it as a user would."""


class CheckFailed(Exception):
    """The image, or a tool that builds it, did not do what it should."""
