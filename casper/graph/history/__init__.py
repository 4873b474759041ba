"""Exports of transactions -> one table."""

from casper.graph.history.reading import read_history
from casper.graph.history.table import SCHEMA, Gap, History

__all__ = ["SCHEMA", "Gap", "History", "read_history"]
