"""Contracts -> passages -> windows -> embeddings. Only `model` and `export` import torch."""
