"""The docs' `python` and `sh` blocks run. Commands that need a network or real data are in `text` blocks."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from samples import CASES, EXAMPLES, ROOT, generated_rows, read

from casper.cli.main import build_parser

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return [text for kind, text in FENCE.findall(read(page)) if kind == language]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def parsers(parser):
    yield parser
    for action in parser._actions:
        for inner in (
            action.choices.values()
            if isinstance(action.choices, dict) and action.dest == "==SUPPRESS=="
            else ()
        ):
            yield from parsers(inner)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """As a checkout, with the tables that the examples name."""
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    shutil.copytree(CASES, tmp_path / "tests" / "cases")
    for number, name in enumerate(["labelled.csv", "test.csv"]):
        pd.DataFrame(generated_rows(40, 100 * number)).to_csv(tmp_path / name, index=False)
    for number, name in enumerate(["unlabelled", "contracts", "honeypots"], 2):
        pd.DataFrame(generated_rows(40, 100 * number)).to_parquet(tmp_path / f"{name}.parquet")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_run_and_print(page, folder, capsys):
    for block in blocks(page, "python"):
        exec(block, {})
        assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run(page, folder):
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        finished = subprocess.run(line, shell=True, capture_output=True, text=True)
        found_ponzi = line.startswith("casper scan") and finished.returncode == 1
        assert finished.returncode == 0 or found_ponzi, f"{line}\n{finished.stderr}"


@each_page
def test_other_commands_name_real_options(page):
    assert not blocks(page, ""), "a block must say its language, so that none goes untested"
    helps = {parser.prog: parser.format_help() for parser in parsers(build_parser())}
    for command, rest in re.findall(r"\b(casper(?: graph)? [a-z]+)([^\n&#]*)", "".join(blocks(page, "text"))):
        assert set(re.findall(r"--[\w-]+", rest)) <= set(re.findall(r"--[\w-]+", helps[command]))


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", read(page))):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(linked), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


@pytest.mark.parametrize("parser", parsers(build_parser()), ids=lambda parser: parser.prog)
def test_every_help_has_an_example_that_parses(parser):
    example = parser.epilog.removeprefix("example: ")
    assert example.startswith(parser.prog)
    assert build_parser().parse_args(example.split()[1:]).run
