"""Solidity text -> repaired syntax -> scopes -> data flow -> money, with no compiler."""

from dfg.analysis import Analysis, Sources
from dfg.graph import Graph, extract
from dfg.money import MoneyFlow, follow_money
from dfg.parser import parse
from dfg.text import SourceError

__all__ = ["Analysis", "Graph", "MoneyFlow", "SourceError", "Sources", "extract", "follow_money", "parse"]
