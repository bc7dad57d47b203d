"""What comes in: messages, feeds' records and files."""
