import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from samples import EXAMPLES, read

import dfg


def drawing(source):
    return dfg.to_dot(dfg.extract(source), dfg.value_flow(source))


def test_both_graphs_are_drawn():
    dot = drawing(read(EXAMPLES / "doubler.sol"))
    for label in (
        "Value flow of Doubler",
        "RECORD in fallback, line 16",
        "coin to: earlier caller",
        "owed :20",
    ):
        assert label in dot


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_source_text_stays_text_in_the_picture():
    statement = r'a.call{value: 1}("\"]; \\N &lt;<b>");'
    source = f"contract C {{ function f(address a) public {{ {statement} missing(); }} }}"
    svg = subprocess.run(
        ["dot", "-Tsvg"], input=drawing(source).encode(), capture_output=True, check=True
    ).stdout
    texts = [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]
    assert statement in texts
    assert any("missing is not defined" in text for text in texts)
