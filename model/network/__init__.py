"""The neural network: BERT, the context encoder above it, the heads and the linker."""
