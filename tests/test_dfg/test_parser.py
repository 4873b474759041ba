from random import Random

import pytest
from samples import CASES, SOLIDITY_FILES, in_function, read

import dfg
from dfg.text import MAX_BYTES, SourceText


def bracketed(node):
    parts = [bracketed(child) for child in node.children]
    match node.kind:
        case "binary" | "assign":
            return f"({parts[0]} {node.text} {parts[1]})"
        case "ternary":
            return f"({parts[0]} ? {parts[1]} : {parts[2]})"
        case "prefix":
            return f"({node.text} {parts[0]})"
        case "postfix":
            return f"({parts[0]}{node.text})"
        case "member":
            return f"{parts[0]}.{node.text}"
        case "index":
            return f"{parts[0]}[{parts[1]}]"
        case "call":
            return f"{parts[0]}({', '.join(parts[1:])})"
        case "group":
            return parts[0]
    return node.text


def shape(expression, pragma="^0.8.0"):
    unit = dfg.parse(in_function(f"return {expression};", pragma=pragma))
    assert not unit.errors
    return bracketed(unit.contracts[0].functions[0].body.children[0].children[0])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a + b[i]", "(a + b[i])"),
        ("a + b.c * d", "(a + (b.c * d))"),
        ("!to.send(v)", "(! to.send(v))"),
        ("delete a[i]", "(delete a[i])"),
        ("c ? a : d[i]", "(c ? a : d[i])"),
        ("v > 9 ? 3 : v > 4 ? 2 : 1", "((v > 9) ? 3 : ((v > 4) ? 2 : 1))"),
        ("a & 1 == 1", "((a & 1) == 1)"),
        ("a ** 3 ** 2", "(a ** (3 ** 2))"),
        ("-a ** 2", "((- a) ** 2)"),
        ("a = b += c[i]++", "(a = (b += (c[i]++)))"),
        ("a - b - c", "((a - b) - c)"),
        ("ok && to.call.value(v)()", "(ok && to.call.value(v)())"),
    ],
)
def test_precedence(source, expected):
    assert shape(source) == expected


@pytest.mark.parametrize("pragma", ["^0.4.24", ">=0.6.0 <0.8.0", "0.7.6"])
def test_power_groups_left_before_0_8(pragma):
    assert shape("a ** 3 ** 2", pragma) == "((a ** 3) ** 2)"


def test_random_trees_survive_printing_with_the_fewest_brackets():
    levels = ["||", "&&", "==", "<", "|", "^", "&", "<<", "+", "*"]
    prefix, postfix = len(levels), len(levels) + 1

    def tree(rng, depth, loosest):
        """The expression with the brackets it needs in a place that binds as `loosest`, and with all."""
        if depth == 0:
            return (rng.choice("abc"),) * 2
        rank = rng.choice([*range(len(levels)), prefix, *[postfix] * 6])
        left, full_left = tree(rng, depth - 1, rank)
        if rank == postfix:
            inner, full_inner = tree(rng, rng.randrange(depth), 0)
            form = rng.choice(["{}.m", "{}[{}]", "{}({})"])
            return form.format(left, inner), form.format(full_left, full_inner)
        if rank == prefix:
            plain, full = f"! {left}", f"(! {full_left})"
        else:
            right, full_right = tree(rng, depth - 1, rank + 1)
            plain, full = f"{left} {levels[rank]} {right}", f"({full_left} {levels[rank]} {full_right})"
        return f"({plain})" if rank < loosest else plain, full

    for seed in range(300):
        plain, full = tree(Random(seed), 4, 0)
        assert shape(plain) == full, plain


def test_2016_syntax():
    unit = dfg.parse(read(CASES / "no_pragma_2016.sol"))
    functions = {function.name: function for function in unit.contracts[0].functions}
    kinds = {name: [node.kind for node in function.body.walk()] for name, function in functions.items()}
    assert not unit.errors
    assert "placeholder" in kinds["byKeeper"]
    assert kinds["thenClear"][:3] == ["block", "placeholder", "expression"]
    assert functions["Relay"].kind == "constructor"
    assert functions["peek"].modifiers == []
    assert kinds["fallback"].count("throw") == 2
    assert "10 finney" in [node.text for node in functions["fallback"].body.walk()]


@pytest.mark.parametrize("body", ["if(x)_", "if (x) f(); else {_}", " _ ", "_\r\n", "_ /* rest */ x = 1;"])
def test_placeholder_without_semicolon(body):
    unit = dfg.parse(f"contract C {{ modifier m {{{body}}} }}")
    assert not unit.errors
    assert [node.kind for node in unit.contracts[0].functions[0].body.walk()].count("placeholder") == 1


def test_tron_units_keep_their_offsets():
    source = in_function('uint sun = 5 trx + 20 sun; string memory s = "5 trx"; a =+ sun;')
    unit = dfg.parse(source)
    literals = [node for node in unit.contracts[0].functions[0].body.walk() if node.kind == "literal"]
    assert not unit.errors
    assert [source[node.start : node.end] for node in literals] == ["5 trx", "20 sun", '"5 trx"']


@pytest.mark.parametrize("path", SOLIDITY_FILES, ids=lambda path: path.name)
def test_tokens_cover_all_code(path):
    file = SourceText("", read(path))
    joined = "".join(token.text for token in file.tokens(0, len(file.data)))
    assert "".join(joined.split()) == "".join(file.code.decode().split())


def test_strings_are_whole_tokens_and_hide_comment_marks():
    file = SourceText("", 'f("a // b", hex"00ff", unicode"é", 10 ether); // gone "')
    texts = [token.text for token in file.tokens(0, len(file.data))]
    assert texts == ["f", "(", '"a // b"', ",", 'hex"00ff"', ",", 'unicode"é"', ",", "10", "ether", ")", ";"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_with_any_ending_and_a_byte_order_mark(end):
    graph = dfg.extract(end.join(["\ufeff// é\udcff", "contract C {", "uint x;", "}"]))
    assert [(node.name, node.line) for node in graph.nodes] == [("x", 3)]
    assert not graph.not_understood


def test_errors_are_part_of_the_result():
    graph = dfg.extract(in_function("uint x = a;\nb = = 3;\nc = x;"))
    assert [error.line for error in graph.not_understood] == [3]
    assert [node.line for node in graph.nodes if node.name == "x"] == [2, 4]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (in_function("a = " + "(" * 100_000 + "1" + ")" * 100_000 + ";"), "nested"),
        (in_function("a = " + "a + " * 5000 + "1;"), "nested"),
        (in_function("{" * 5000 + "}" * 5000), "nested"),
        (in_function("if (a) " * 5000 + "a = 1;"), "nested"),
        (in_function("if (a > 0) b += 1;" * 700), "edges"),
        (" " * (MAX_BYTES + 1), "limit"),
        ("\x7fELF\0\0", "binary"),
    ],
    ids=range(7),
)
def test_limits(source, cause):
    with pytest.raises(dfg.SourceError, match=cause):
        dfg.extract(source)


@pytest.mark.parametrize("form", ["f({})", "({})", "a[{}]", "a + {}", "a ? b : {}", "!{}", "[{}]", "a = {}"])
def test_any_depth_is_analysed_or_refused(form):
    expression, outcomes = "a", set()
    for depth in range(260):
        expression = form.format(expression)
        if depth % 8 == 0:
            try:
                outcomes.add(bool(dfg.extract(in_function(f"b = {expression};")).nodes))
            except dfg.SourceError:
                outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_a_long_else_if_chain_is_not_nesting():
    graph = dfg.extract(in_function(" else ".join(f"if (a == {n}) b = {n};" for n in range(400))))
    assert sum(node.name == "b" and node.written for node in graph.nodes) == 401
