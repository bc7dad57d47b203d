"""The frozen BERT under the network, and its faster forms."""
