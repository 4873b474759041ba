"""The real command, in a process with 2 GB of memory."""

import json
import os
import resource
import signal
import subprocess
import sys

import pytest
from samples import ROOT, generated_contract, generated_rows, in_function
from scanning import DOUBLER, write

DEEP = 100_000
# Ten times the largest contract of the public data sets.
LARGE_BYTES = 3_200_000


def start(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job would ignore it

    # Each thread reserves address space, so the cap would otherwise depend on the number of cores.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    command = [sys.executable, "-m", "casper", "scan", *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, cwd=ROOT, env=environment, preexec_fn=cap, text=True, **pipes)


def test_huge_and_deep_sources(tmp_path):
    unit = f"library L {{ {generated_contract(0, False).partition('{')[2]} /* {'A long notice. ' * 200} */\n"
    files = {
        "a_large.sol": "".join(unit.replace("L", f"L{n}", 1) for n in range(LARGE_BYTES // len(unit)))
        + DOUBLER,
        "b.sol": in_function(f"a = {'(' * DEEP}1{')' * DEEP};"),
        "c.sol": in_function("{" * DEEP + "}" * DEEP),
        "d.sol": in_function("({[" * DEEP),
        "e.sol": '{"a":' * DEEP,
        "f.sol": DOUBLER * 10_000,
    }
    write(tmp_path, files)
    output, errors = (process := start(tmp_path, "/dev/zero", "--format", "jsonl")).communicate()
    large, *refused = map(json.loads, output.splitlines())
    assert (process.returncode, large["verdict"], errors) == (
        1,
        "ponzi",
        "7 results: 1 ponzi, 6 not_assessed\n",
    )
    causes = [
        "nested more than 200",
        "nested more than 200",
        "broken",
        "malformed",
        "over the limit",
        "over the limit",
    ]
    assert [cause in result["reason"] for cause, result in zip(causes, refused, strict=True)] == [True] * 6


@pytest.fixture(scope="module")
def long_table(write_rows):
    return write_rows(generated_rows(2) * 5000)


def test_a_closed_pipe_ends_the_scan_quietly(long_table):
    with start(long_table, "--format", "jsonl") as process:
        assert json.loads(process.stdout.readline())["id"] == "row0"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 2)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_earlier_report(stop, long_table, tmp_path):
    write(tmp_path, {"out/report.html": "earlier"})
    os.mkfifo(tmp_path / "pipe")
    with start(tmp_path / "pipe", long_table, "--output", tmp_path / "out/report.html") as process:
        (tmp_path / "pipe").write_text(DOUBLER)  # returns once the scan is under way
        process.send_signal(stop)
        assert (process.communicate()[1], process.returncode) == ("casper: interrupted\n", 2)
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {
        "report.html": "earlier"
    }
