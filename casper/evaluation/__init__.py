"""Held-out figures for a detector, beside its baselines."""
