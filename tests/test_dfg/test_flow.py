from random import Random

import pytest
from samples import CASES, SOLIDITY_FILES, damaged, in_function, read

import dfg


def edges(source, *kinds):
    graph = dfg.extract(source)
    names = [f"{node.name}:{node.line}" for node in graph.nodes]
    return {
        (names[edge.source], names[edge.target]) for edge in graph.edges if not kinds or edge.kind in kinds
    }


def reaching(body, use, **options):
    """The definitions that reach a use. The body starts on line 2, and the parameters are on line 1."""
    return {source for source, target in edges(in_function(body, **options), "comesFrom") if target == use}


@pytest.mark.parametrize(
    ("body", "use", "expected"),
    [
        ("a = 1;\nb = a;", "a:3", {"a:2"}),
        ("if (c > 0) a = 1;\nb = a;", "a:3", {"a:1", "a:2"}),
        ("if (c > 0) a = 1;\nelse a = 2;\nb = a;", "a:4", {"a:2", "a:3"}),
        ("if (c > 0) { a = 1; return; }\nb = a;", "a:3", {"a:1"}),
        ("if (c > 0) { a = 1; revert(); }\nb = a;", "a:3", {"a:1"}),
        ("while (c > 0) {\nb = a;\na = 1; }", "a:3", {"a:1", "a:4"}),
        ("while (c > 0) a = 1;\nb = a;", "a:3", {"a:1", "a:2"}),
        ("do { a = 1; } while (c > 0);\nb = a;", "a:3", {"a:2"}),
        ("for (;;) { a = 1;\nif (c > 0) break;\na = 2; }\nb = a;", "a:5", {"a:2"}),
        ("a += 1;", "a:2", {"a:1"}),
        ("uint[] memory m;\nm[a] = 1;\nb = a;", "a:4", {"a:1"}),
        ("{ uint a = 1; }\nb = a;", "a:3", {"a:1"}),
        ("c > 0 && (a = 1) > 0;\nb = a;", "a:3", {"a:1", "a:2"}),
        ("assembly { a := 1 }\nb = a;", "a:3", {"a:2"}),
    ],
)
def test_reaching_definitions(body, use, expected):
    assert reaching(body, use) == expected


def test_locals_are_function_wide_only_before_0_5():
    body = "{ uint x = 1; }\nb = x;"
    assert reaching(body, "x:3", state="uint x;", pragma="^0.4.24") == {"x:2"}
    assert reaching(body, "x:3", state="uint x;", pragma="^0.5.0") == {"x:1"}


def test_reaching_definitions_equal_a_search_of_the_control_flow():
    for seed in range(150):
        rng = Random(seed)
        lines, following = [], {1: set()}

        def line(text, before, lines=lines, following=following):
            lines.append(text)
            following[len(lines) + 1] = set()
            for earlier in before:
                following[earlier].add(len(lines) + 1)
            return {len(lines) + 1}

        def block(ends, depth, loop, rng=rng, following=following):
            for _ in range(rng.randint(1, 3)):
                kind = rng.choice(
                    ["a = 0;", "b = a;"] + ["if", "while"] * (depth > 0) + ["break", "continue"] * bool(loop)
                )
                if kind == "if":
                    test = line("if (c > 0) {", ends)
                    then = block(test, depth - 1, loop)
                    line("} else {", [])
                    ends = then | block(test, depth - 1, loop)
                    line("}", [])
                elif kind == "while":
                    inner = {"continue": set(), "break": line("while (c > 0) {", ends)}
                    test = set(inner["break"])
                    for end in block(test, depth - 1, inner) | inner["continue"]:
                        following[end] |= test
                    line("}", [])
                    ends = inner["break"]
                elif kind in ("break", "continue"):
                    ends = line(f"if (c > 0) {kind};", ends)
                    loop[kind] |= ends
                else:
                    ends = line(kind, ends)
            return ends

        block({1}, 3, None)
        text = dict(enumerate(lines, 2))
        expected = set()
        for definition in [1, *(number for number in text if text[number] == "a = 0;")]:
            seen = list(following[definition])
            for number in seen:
                if text[number] == "b = a;":
                    expected.add((f"a:{definition}", f"a:{number}"))
                if text[number] != "a = 0;":
                    seen += following[number].difference(seen)
        found = edges(in_function("\n".join(lines)), "comesFrom")
        assert {edge for edge in found if edge[0].startswith("a:")} == expected, seed


def test_tuples_are_assigned_by_element():
    found = edges(in_function("(uint x, uint y) = (a, b);"), "computedFrom")
    assert found == {("a:2", "x:2"), ("b:2", "y:2")}


def test_flow_crosses_arguments_returns_and_state():
    source = """contract C { uint total;
        function twice(uint v) internal returns (uint r) { r = v * 2; }
        function put() public payable { total = twice(msg.value); }
        function take() public { msg.sender.transfer(total); } }"""
    path = ["msg.value:3", "v:2", "r:2", "twice:3", "total:3", "total:1", "total:4", "transfer:4"]
    assert {(path[i], path[i + 1]) for i in range(len(path) - 1)} <= edges(source)


def test_overrides_super_and_using_for():
    source = """library L { function half(uint l) internal returns (uint) { return l / 2; } }
        contract A { function g(uint a) internal virtual {} function f(uint x) public { g(x); } }
        contract B is A { function g(uint b) internal virtual override { super.g(b); } }
        contract C is A { using L for uint; function g(uint c) internal virtual override { c.half(); } }
        contract D is C, B {}"""
    assert {("x:2", "b:3"), ("b:3", "c:4"), ("c:4", "l:1")} <= edges(source, "argument")


def test_imports_with_aliases_across_files():
    graph = dfg.extract(
        {
            "src/Main.sol": 'import {Base as B} from "../lib/Base.sol"; contract M is B { uint y = x; }',
            "lib/Base.sol": "contract Base { uint x; }",
            "other/Base.sol": "contract Base { uint x; }",
        }
    )
    found = {
        (graph.nodes[e.source].file, graph.nodes[e.target].file) for e in graph.edges if e.kind == "comesFrom"
    }
    assert found == {("lib/Base.sol", "src/Main.sol")}


def test_postfix_case():
    source = read(CASES / "postfix_binding.sol")
    assert {("msg.value:11", "paid:3"), ("paid:3", "paid:14"), ("who:14", "send:14")} <= edges(source)
    written = [(node.line, node.written) for node in dfg.extract(source).nodes if node.name == "waiting"]
    assert written == [(7, True), (9, False), (10, True), (16, True)]


@pytest.mark.parametrize("path", SOLIDITY_FILES, ids=lambda path: path.name)
def test_each_node_is_the_text_at_its_span(path):
    data = path.read_bytes()
    nodes = dfg.extract(read(path)).nodes
    assert nodes
    for node in nodes:
        assert data[node.start : node.end].decode() == node.name
        assert data[: node.start].count(b"\n") + 1 == node.line


def test_damaged_sources_give_a_graph():
    rng = Random(0)
    for _ in range(400):
        graph = dfg.extract(damaged(read(rng.choice(SOLIDITY_FILES)), rng))
        assert all(0 <= end < len(graph.nodes) for edge in graph.edges for end in (edge.source, edge.target))


@pytest.mark.parametrize(
    "code",
    [
        "function f(bool c) public { uint[] storage p = one; if (c) p = two; p.push(1); }",
        "function f(bool c) public { uint[] storage p = c ? one : two; p[0] = 1; }",
        "function add(uint[] storage p) internal { p.push(1); } function f() public { add(one); add(two); }",
        """function pick(bool c) internal returns (uint[] storage) { if (c) return one; return two; }
           function f() public { uint[] storage p = pick(true); p.push(other[0]); }""",
    ],
)
def test_a_write_through_a_pointer_is_stored_in_all_that_it_may_point_at(code):
    found = edges(f"contract C {{ uint[] one; uint[] two; uint[] other;\n{code} }}", "stores")
    assert {target for _, target in found} == {"one:1", "two:1"}


def test_a_write_to_a_copy_in_memory_is_not_stored():
    assert not edges(in_function("uint[] memory m = list; m[0] = 1;", "uint[] list;"), "stores")


def test_arguments_reach_the_constructors_of_bases():
    source = """contract A { constructor(uint a) {} } contract B { constructor(uint b) {} }
        contract C is A(1), B { constructor(uint c) B(c) {} }"""
    assert edges(source, "argument") == {("1:2", "a:1"), ("c:2", "b:1")}


def test_a_condition_decides_and_is_no_operand():
    source = in_function("uint x = a > 0 ? b : c;")
    assert edges(source, "computedFrom") == {("b:2", "x:2"), ("c:2", "x:2")}
    assert ("a:2", "b:2") in edges(source, "decides")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("a = missing;", "missing is not defined in the input"),
        ("missing(a);", "missing is not defined in the input"),
        ("super.f(a);", "super.f is not defined in the input"),
        ("hook(a);", "hook holds a function, whose call is not followed"),
        ('msg.sender.delegatecall("");', "code from another address runs as this contract"),
        ("assembly { sstore(0, a) }", "assembly uses storage by slot"),
        ("assembly { function g() {} g() }", "g is an assembly function, whose call is not followed"),
    ],
)
def test_what_is_not_understood_is_listed_with_its_line(body, reason):
    graph = dfg.extract({"c.sol": in_function(body, "function (uint) internal hook;")})
    assert [(item.file, item.line, item.reason) for item in graph.not_understood] == [("c.sol", 2, reason)]


def test_the_samples_are_understood_apart_from_one_slot():
    found = [item for path in SOLIDITY_FILES for item in dfg.extract({path.name: read(path)}).not_understood]
    assert [(item.file, item.reason) for item in found] == [
        ("names_0_4.sol", "assembly uses storage by slot")
    ]


@pytest.mark.parametrize(
    ("directive", "call"),
    [
        ('import "./Lib.sol";', "half(v)"),
        ('import {half as part} from "./Lib.sol";', "part(v)"),
        ('import * as Lib from "./Lib.sol";', "Lib.half(v)"),
        ('import "./Lib.sol" as Lib;', "Lib.half(v)"),
        ('import {half} from "./Again.sol";', "half(v)"),
        ('import {half} from "./Lib.sol"; using {half} for uint;', "v.half()"),
    ],
)
def test_a_free_function_is_reached_through_each_kind_of_import(directive, call):
    graph = dfg.extract(
        {
            "Main.sol": f"{directive} contract M {{ function f(uint v) public {{ {call}; }} }}",
            "Other.sol": "function half(uint wrong) returns (uint) { return wrong; }",
            "Again.sol": 'import "./Lib.sol";',
            "Lib.sol": "function half(uint x) returns (uint) { return x / 2; }",
        }
    )
    ends = [
        (graph.nodes[edge.source], graph.nodes[edge.target])
        for edge in graph.edges
        if edge.kind == "argument"
    ]
    assert [(source.name, target.name, target.file) for source, target in ends] == [("v", "x", "Lib.sol")]
    assert graph.not_understood == []


def test_an_overridden_modifier_gets_the_argument():
    source = """contract A { modifier m(uint a) virtual { _; } function f(uint x) public m(x) {} }
        contract B is A { modifier m(uint b) override { _; } }"""
    assert edges(source, "argument") == {("x:1", "a:1"), ("x:1", "b:2")}
