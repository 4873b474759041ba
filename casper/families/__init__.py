"""Families of near-copies: finding them, and keeping them from swaying training or its figures."""
