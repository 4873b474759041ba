"""Parses arguments and prints. Each command imports its work only when it runs."""
