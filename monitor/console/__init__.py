"""The web pages of `dlemc console`. docs/console.md is their manual."""
