"""Distils the screen, which spares the encoder the text that cannot matter."""
