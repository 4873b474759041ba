"""Embeddings of sources, for `Dataset.map` and for files."""
