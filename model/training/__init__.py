"""Labelled data, the training loop, and the figures that a model is judged by."""
