"""Solidity text -> repaired syntax -> scopes -> data flow -> value flow, with no compiler."""

from dfg.analysis import Analysis, Sources
from dfg.columns import ExtractColumn
from dfg.drawing import to_dot
from dfg.graph import Graph, extract
from dfg.money import MoneyFlow, follow_money
from dfg.parser import parse
from dfg.payments import Deposit, Payment, ValueFlow, value_flow
from dfg.steps import Step
from dfg.text import SourceError
from dfg.tracing import Tracing

__all__ = [
    "Analysis",
    "Deposit",
    "ExtractColumn",
    "Graph",
    "MoneyFlow",
    "Payment",
    "SourceError",
    "Sources",
    "Step",
    "Tracing",
    "ValueFlow",
    "extract",
    "follow_money",
    "parse",
    "to_dot",
    "value_flow",
]
