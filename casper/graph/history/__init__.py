"""Exports of transactions -> one table."""

from casper.graph.history.reading import read_history
from casper.graph.history.table import SCHEMA, History

__all__ = ["SCHEMA", "History", "read_history"]
