"""`dlemc collect`: brings announcements from cninfo or from a folder to the input topic."""
