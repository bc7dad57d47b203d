"""Which alerts are owed, what they say, and their way to each receiver."""
