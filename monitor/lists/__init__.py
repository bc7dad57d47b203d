"""The user's files of securities: watchlists, the list of securities, and renumbered codes."""
