"""The user's files of securities: watchlists and renumbered codes."""
