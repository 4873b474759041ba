"""solc and an EVM judge the samples, and the judges are shown to notice a difference."""

from contextlib import closing

import pytest
from checks import behaviour, syntax
from checks.compiler import INSTALL, Compiler, is_installed
from checks.files import check_file
from checks.sample import draw, read_case
from checks.tally import Tally
from samples import CASES, DATA, SOLIDITY_FILES, needs_data

from solidity_aug import Compose, augment

pytestmark = pytest.mark.skipif(not is_installed(), reason=f"solc is not installed; run: {INSTALL}")

# No release that npm has reads Solidity 0.3.
COMPILING = [path for path in SOLIDITY_FILES if path.name != "no_pragma_2016.sol"]


@pytest.fixture(scope="module")
def compiler():
    with closing(Compiler()) as compiler:
        yield compiler


@pytest.mark.parametrize("path", COMPILING, ids=lambda path: path.name)
def test_samples_meet_every_target(path, compiler):
    case, tally = read_case(path, compiler), Tally()
    assert [difference for _, difference in syntax.compare(case.source, case.build.ast) if difference] == []
    for seed in range(2):
        check_file(case, compiler, seed, tally)
    assert tally.missed() == []
    assert not compiler.build(augment(case.source, Compose("medium", "strong", "weak")), case.series).error


@needs_data
def test_real_files_meet_every_target(compiler):
    tally = Tally()
    for case in draw(DATA, 10, 0, compiler, development=True):
        check_file(case, compiler, 0, tally)
    assert tally.share("Views that act as the original, strong") == 1
    assert tally.missed() == []


def test_another_shape_or_binding_is_noticed(compiler):
    case = read_case(CASES / "names_0_4.sol", compiler)
    as_newer = case.source.replace("^0.4.24", "^0.8.24")  # `**` and the scope of locals change
    assert {kind for kind, difference in syntax.compare(as_newer, case.build.ast) if difference} == {
        "shapes",
        "bindings",
    }


def test_another_payment_is_noticed(compiler):
    case = read_case(CASES / "names_0_6.sol", compiler)
    changed = compiler.build(case.source.replace("{value: sum}", "{value: sum / 2}"), 6)
    history = behaviour.run(*case.build.contracts["Pool"], 0)
    assert any(step.paid_out for step in history)
    assert behaviour.run(*changed.contracts["Pool"], 0) != history
