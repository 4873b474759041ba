"""The analysis and the augmentations beside the bare parser, and on ever longer contracts."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tree_sitter_solidity
from tabulation import print_table
from tree_sitter import Language, Parser

import dfg
from casper import Detector
from solidity_aug import LEVELS, augment
from speed.measuring import median_seconds, sample_sources

_PARSER = Parser(Language(tree_sitter_solidity.language()))
_TIMED: dict[str, Callable[[str], object]] = {
    "`dfg.extract`": dfg.extract,
    "`dfg.value_flow`": dfg.value_flow,
    **{f"`augment`, {level}": partial(augment, level=level) for level in LEVELS},
}
_LENGTHENED = 12


def bare_parse(source: str) -> None:
    """Parse, and step on every node."""
    cursor = _PARSER.parse(source.encode()).walk()
    while True:
        if not cursor.goto_first_child():
            while not cursor.goto_next_sibling():
                if not cursor.goto_parent():
                    return


def beside_the_parser(data: Path, scratch: Path) -> None:
    unseen = sorted(sample_sources(data / "unlabelled.parquet", 300), key=len)
    samples = {
        "XBlock": sample_sources(data / "xblock.parquet", 200),
        "The shortest third of `unlabelled`": unseen[:100],
        "The longest tenth": unseen[-30:],
    }
    bare = [_milliseconds_each(bare_parse, sources) for sources in samples.values()]
    rows = [["Parsing and a bare walk", *(f"{taken:.1f} ms" for taken in bare)]]
    for name, function in _TIMED.items():
        times = (_milliseconds_each(function, sources) for sources in samples.values())
        rows.append([name, *(f"{ours / theirs:.1f} times" for ours, theirs in zip(times, bare, strict=True))])
    print_table(["For each source", *samples], rows)


def longer_contracts(data: Path, scratch: Path) -> None:
    detector = Detector.load()
    real = sample_sources(data / "reviewed.parquet", 20 * _LENGTHENED)
    sources = [item for item in real if len(dfg.parse(item).contracts) == 1][:_LENGTHENED]
    rows = []
    for name, function in ({"`Detector.scan`": detector.scan} | _TIMED).items():
        once = _milliseconds_each(function, sources)
        longer = ([lengthened(item, 10, shared) for item in sources] for shared in (False, True))
        rows.append([name, *(f"{_milliseconds_each(function, part) / once:.1f} times" for part in longer)])
    print_table(["Ten times as long", "Each copy with its own state", "All sharing one state"], rows)


def lengthened(source: str, times: int, shares_state: bool) -> str:
    """One contract with its functions, and perhaps its variables, repeated under new names."""
    unit = dfg.parse(source)
    [contract], code = unit.contracts, unit.file.code
    functions = [item for item in contract.functions if item.kind in ("function", "modifier")]
    names = {item.name for item in (functions if shares_state else contract.declarations)} - {contract.name}
    opening = code.index(b"{", contract.start) + 1
    whole = code[opening : contract.end - 1]
    body = b"\n".join(code[item.start : item.end] for item in contract.functions) if shares_state else whole
    # A contract has only one of each of these.
    special = rf"\b(?:function\s*(?:{contract.name})?|constructor|receive|fallback)\s*\(".encode()
    body = re.sub(special, b"function special(", body)
    words = re.compile(
        rf"(?<!msg\.)(?<![\w$])({'|'.join(map(re.escape, [*names, 'special']))})(?![\w$])".encode()
    )
    copies = [words.sub(rb"\1_%d" % number, body) for number in range(1, times)]
    return b"".join([code[:opening], whole, *copies, code[contract.end - 1 :]]).decode(errors="replace")


def _milliseconds_each(function: Callable[[str], object], sources: list[str]) -> float:
    return 1000 * median_seconds(lambda: [bool(function(item)) for item in sources], 3) / len(sources)
