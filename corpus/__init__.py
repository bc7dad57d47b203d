"""Our labels for real text, and the scripts that turn them into the default model."""
