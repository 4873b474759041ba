import re

import pytest
from samples import ROOT


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("dfg", {"solidity_aug", "casper", "torch"}),
        ("solidity_aug", {"casper", "torch"}),
        ("casper", {"scripts"}),
    ],
)
def test_imports_run_one_way(package, forbidden):
    code = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / package).rglob("*.py"))
    imported = set(re.findall(r"^\s*(?:from|import) (\w+)", code, re.MULTILINE))
    assert "dfg" in imported
    assert not imported & forbidden
