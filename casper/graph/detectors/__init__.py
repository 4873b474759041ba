"""Detectors that tell a Ponzi scheme from transactions alone. They need the `graph` extra."""
