import re
from random import Random

import pytest
from datasets import Dataset
from samples import CASES, SOLIDITY_FILES, in_function, read

import dfg
from solidity_aug import LEVELS, AugmentColumn, Compose, SplitVariables, StubFunctionBodies, augment


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("path", SOLIDITY_FILES, ids=lambda path: path.name)
def test_views_are_seeded_and_parse(path, level):
    source = read(path)
    view = augment(source, level, 3)
    assert view == augment(source, level, 3)
    assert not dfg.parse(view).errors


@pytest.mark.parametrize("level", LEVELS)
def test_seeds_give_different_views(level):
    source = read(CASES / "logic_after_512.sol")
    assert len({source, *(augment(source, level, seed) for seed in range(3))}) == 4


@pytest.mark.parametrize("path", SOLIDITY_FILES, ids=lambda path: path.name)
def test_renaming_keeps_the_graph(path):
    before, after = dfg.extract(read(path)), dfg.extract(augment(read(path), "weak", 1))
    assert after.edges == before.edges
    assert [node.name for node in after.nodes] != [node.name for node in before.nodes]


def test_renaming_leaves_members_strings_comments_and_getters():
    source = """contract C { struct S { uint value; } S public s;
        /// @param value the value
        function f(uint value) public payable { s.value = value + msg.value; g({n: 1}); "value"; }
        function g(uint n) public {} }"""
    view = augment(source, "weak", 0)
    name = re.search(r"function f\(uint (\w+)", view)[1]
    assert name != "value"
    expected = source.replace("@param value", f"@param {name}").replace("f(uint value", f"f(uint {name}")
    assert view == expected.replace("= value +", f"= {name} +")


@pytest.mark.parametrize("level", ["weak", "strong"])
def test_bytes_outside_the_edits_survive(level):
    source = read(CASES / "bytes_crlf.sol") + "// \udcff"
    view = augment(source, level, 0)
    assert view != source
    assert view.split("\r\n")[:5] == source.split("\r\n")[:5]
    assert 'unicode"谢谢"' in view
    assert view.endswith("// \udcff")


def as_python(source):
    """Run the straight-line and `if` statements of f(a, b, c) as Python, and return the state."""
    header, body = re.search(r"function f\((.*?)\) public payable \{(.*)\} \}", source, re.DOTALL).groups()
    values = dict(zip(re.findall(r"uint (\w+)", header), (5, 7, 11), strict=True), out=1)
    for statement in body.replace("uint ", "").split(";"):
        exec(re.sub(r"^if (\(.*?\))", r"if \1:", statement.strip()), values)
    return values["out"]


def test_splitting_keeps_behaviour():
    for seed in range(100):
        rng = Random(seed)
        names, statements = ["a", "b", "c"], []
        for name in ("x", "y")[: seed % 3]:
            statements.append(f"uint {name} = {rng.choice(names)} * 3;")
            names.append(name)
        for _ in range(6):
            first, second, third = rng.choices(names, k=3)
            statements.append(rng.choice([f"{first} += {second};", f"if ({first} > {second}) {third} *= 2;"]))
        source = in_function(" ".join([*statements, f"out = {' * 31 + '.join(names)};"]), "uint out;")
        view = augment(source, "strong", seed)
        assert view != source
        assert as_python(view) == as_python(source), view


def test_split_makes_k_parts_and_avoids_taken_names():
    view = SplitVariables((4, 4))(in_function("uint x = a; x_2 = x;", "uint x_2;"), Random(0))
    assert re.findall(r"uint (x\w*) =", view) == ["x__1", "x__2", "x__3", "x__4"]
    assert "x_2 = x__4;" in view


def test_split_falls_back_to_an_intermediate_value():
    view = SplitVariables((2, 2))(
        "contract C { uint t; function f() payable { t += msg.value; } }", Random(0)
    )
    assert "{ uint t_1 = msg.value; uint t_2 = t_1; t += t_2; }" in view


def test_split_leaves_a_hoisted_local_that_outlives_its_block():
    source = "pragma solidity ^0.4.24; contract C { function f() { { uint x = 1; g(x); } g(x); } }"
    assert augment(source, "strong", 0) == source


@pytest.mark.parametrize(
    ("results", "body"),
    [
        ("", "{ return; }"),
        ("returns (bool)", "{ return true; }"),
        ("returns (uint8, address, string memory)", '{ return (0, address(0), ""); }'),
        ("returns (uint[] memory)", "{ uint[] memory result; return result; }"),
        ("returns (S memory s)", "{ return s; }"),
        ("returns (S storage s)", "{ g(); }"),
    ],
)
def test_stubs_are_typed_and_spare_constructors_and_modifiers(results, body):
    frame = "contract C {{ constructor() {{ g(); }} modifier m {{ _; }} function f() {} {} }}"
    assert StubFunctionBodies(1)(frame.format(results, "{ g(); }"), Random(0)) == frame.format(results, body)


def test_a_share_of_the_bodies_is_stubbed():
    source = "contract C {" + " ".join(f"function f{n}() {{ g(); }}" for n in range(10)) + "}"
    assert StubFunctionBodies(0.4)(source, Random(0)).count("g();") == 6


def test_unknown_level():
    with pytest.raises(ValueError, match="'mild'"):
        augment("contract C {}", "mild", 0)


def test_split_puts_no_declaration_under_a_documentation_comment():
    source = "contract C { uint t; function f(uint a) public {\n/// doc\nt = a; }"
    source += " function g() public {\n/** doc */ t = 1; } }"
    view = SplitVariables((2, 2))(source, Random(0))
    assert "{ uint a_2 = a_1;\n/// doc\nt = a_2; }" in view
    assert "{\n/** doc */ t = 1; }" in view


def test_old_assembly_names_of_slots_are_renamed():
    view = augment("contract C { uint held; function f() { assembly { sstore(held_slot, 1) } } }", "weak")
    name = re.search(r"uint (\w+);", view)[1]
    assert name != "held"
    assert f"sstore({name}_slot, 1)" in view


def test_composing_applies_each_in_turn():
    source, rng = read(CASES / "postfix_binding.sol"), Random(4)
    expected = LEVELS["weak"](SplitVariables((3, 3))(source, rng), rng)
    assert augment(source, Compose(SplitVariables((3, 3)), "weak"), 4) == expected != source


def test_a_mapped_view_depends_only_on_its_source_and_seed():
    sources = [*map(read, SOLIDITY_FILES), None]
    dataset, function = (
        Dataset.from_dict({"source": sources}),
        AugmentColumn(Compose("strong", "weak"), seed=1),
    )
    views = list(dataset.map(function)["view"])
    assert [view != source for view, source in zip(views, sources, strict=True)] == [True] * len(
        SOLIDITY_FILES
    ) + [False]
    backwards = dataset.select(range(len(sources))[::-1]).map(
        function, batched=True, batch_size=3, num_proc=2
    )
    assert list(backwards["view"]) == views[::-1]
    assert list(dataset.map(AugmentColumn(function.level, seed=2))["view"]) != views
