"""The board, sent to receivers at set times. Nothing here may hold up an alert, or end the daemon."""
