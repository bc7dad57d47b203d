"""The running process: its start, its chores and its end."""
