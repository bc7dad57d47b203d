"""Text, HTML and tables as programs and people save them. Nothing here knows what the content means."""
