"""`casper scan`."""

import logging
import pkgutil
import signal
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casper.cli.explorers import add_explorer_options, open_lookup
from casper.cli.options import add_command, add_workers
from casper.detection.result import Result
from casper.errors import InputError
from casper.output import open_output, remove_partials
from casper.reports.summary import Summary
from casper.sources.inputs import STANDARD_INPUT, read_inputs

if TYPE_CHECKING:
    from casper.detection.detector import Detector
    from casper.detection.progress import Progress

logger = logging.getLogger(__name__)

# By name, so that only the one in use is imported.
_WRITERS = {
    "table": "casper.reports.table:write_table",
    "json": "casper.reports.records:write_json",
    "jsonl": "casper.reports.records:write_jsonl",
    "csv": "casper.reports.records:write_csv",
    "sarif": "casper.reports.sarif:write_sarif",
    "html": "casper.reports.html:write_html",
}
_STREAMED = ("json", "jsonl", "csv", "html")


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "scan", scan, "examples/ --output report.html")
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a Solidity file, a project's folder or zip, an explorer's download, a table, an address, "
        "a link, a list of addresses, or - for standard input",
    )
    parser.add_argument(
        "--model", type=Path, metavar="DIR", help="a folder from `casper train` (default: the shipped model)"
    )
    parser.add_argument(
        "--threshold", type=float, metavar="P", help="flag from this probability (default: the model's)"
    )
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="FILE",
        help="an earlier report: what it shows does not fail this scan",
    )
    parser.add_argument(
        "--transactions",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="exports of the contract's transactions, or a folder of them, to add to the verdict",
    )
    parser.add_argument("--format", choices=_WRITERS, help="(default: the suffix of --output, else table)")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="write the report here, not to standard output"
    )
    parser.add_argument(
        "--resume",
        action="store_true",
        help="keep the results of a scan to the same --output that was stopped",
    )
    add_workers(parser)
    add_explorer_options(parser)


def scan(arguments: Namespace) -> int:
    """Judge contracts. Exits with 1 if any is a Ponzi, else 2 if any was not assessed, else 0."""
    if arguments.resume and arguments.output is None:
        raise InputError("--resume needs --output, beside which a scan keeps its progress")
    lookup = cache(lambda: open_lookup(arguments))
    if any(
        option is not None for option in (arguments.chain, arguments.explorer, arguments.url, arguments.rate)
    ):
        lookup()  # a bad option is refused before any work
    sources, expected = read_inputs(arguments.inputs, lambda text, chain: lookup().source(text, chain))
    format_ = arguments.format or _format_of(arguments.output)

    from tqdm import tqdm

    from casper.detection.detector import Detector

    mark = _baseline_marker(arguments.baseline)
    detector, summary = Detector.load(arguments.model, arguments.threshold), Summary()
    add_histories = _history_adder(arguments.transactions, detector)
    with (
        _interrupted_by_sigterm(),
        _progress(arguments) as progress,
        open_output(arguments.output, _files_read(arguments)) as stream,
    ):
        # Records that scroll by on the terminal show progress themselves.
        hidden = True if stream.isatty() and format_ in _STREAMED else None
        with (
            tqdm(sources, "Scanning", expected, leave=False, unit=" sources", delay=1, disable=hidden) as bar,
            closing(detector.scan_all(bar, arguments.workers, progress)) as results,
        ):
            write = pkgutil.resolve_name(_WRITERS[format_])
            write(summary.counting(mark(add_histories(results))), stream)
    if arguments.output or format_ != "table":
        logger.info("%s", summary)
    return summary.exit_status


def _progress(arguments: Namespace) -> AbstractContextManager["Progress | None"]:
    output = arguments.output
    if output is None or not output.parent.is_dir() or (output.exists() and not output.is_file()):
        return nullcontext()
    from casper.detection.progress import kept_progress

    if arguments.resume:
        remove_partials(output)
    return kept_progress(output.resolve(), arguments.resume)


def _baseline_marker(path: Path | None) -> Callable[[Iterator[Result]], Iterator[Result]]:
    if path is None:
        return iter
    from casper.reports.baseline import Baseline

    return Baseline(path).marking


def _history_adder(
    paths: list[Path] | None, detector: "Detector"
) -> Callable[[Iterator[Result]], Iterator[Result]]:
    if paths is None:
        return iter
    from casper.detection.histories import Histories

    return partial(Histories.read(*paths).apply, detector=detector)


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    """So that a scan which a supervisor stops leaves no partial file."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _format_of(output: Path | None) -> str:
    suffix = output.suffix.lower()[1:] if output else ""
    return suffix if suffix in _WRITERS else "table"


def _files_read(arguments: Namespace) -> Iterator[Path]:
    from casper.detection.detector import SHIPPED_MODEL
    from casper.sources.projects import holds_source

    yield from (Path("/dev/stdin" if name == STANDARD_INPUT else name) for name in arguments.inputs)
    yield from filter(None, [arguments.baseline])
    if arguments.transactions:
        from casper.graph.history.reading import list_files

        yield from list_files(arguments.transactions)
    yield from filter(holds_source, [arguments.output])  # it may lie in a folder that is scanned
    yield from (arguments.model or SHIPPED_MODEL).iterdir()
