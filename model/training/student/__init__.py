"""Distils a small encoder that stands in for BERT."""
