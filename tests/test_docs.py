import re

import pytest
from samples import ROOT, read

BLOCKS = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in sorted((ROOT / "docs").glob("*.md"))
    for number, block in enumerate(re.findall(r"```python\n(.*?)```", read(page), re.DOTALL))
]


@pytest.mark.parametrize("block", BLOCKS)
def test_python_examples_run_and_print(block, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(block, {})
    assert capsys.readouterr().out.strip()
