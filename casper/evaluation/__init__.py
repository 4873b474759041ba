"""Families, splits, metrics and the baseline."""
