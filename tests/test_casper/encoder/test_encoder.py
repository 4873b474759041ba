import numpy as np
import pytest
import torch
from samples import CASES, SOLIDITY_FILES, in_function, read

from casper.detection.detector import SHIPPED_MODEL
from casper.encoder.folder import PRETRAINED_ENCODER
from casper.encoder.inputs import END, START, Window, WindowBuilder, collate
from casper.encoder.model import GraphEncoder
from casper.encoder.passages import Passage, passages
from casper.encoder.runtime import ExportedEncoder
from casper.encoder.settings import InputSettings
from casper.sources import Source
from casper.sources.contracts import find_candidates

SHORT = Window([START, 7, 8, 9, 10, END], [1, 3], [3, 4], [5, 0], [0], [1])
LONG = Window([START, *range(20, 40), END], [2], [3], [1], [], [])


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return GraphEncoder.load(tiny_encoder).requires_grad_(False)


def passages_of(source, functions="money", text="normal"):
    return passages(find_candidates(Source("", {"": source}))[0].tracing, functions, text)


def may_read(window, query, key):
    code, used = len(window.ids), window.slots
    if query >= used or key >= used:
        return query == key
    if query < code and (key < code or query in (0, code - 1)):
        return True
    if query >= code and key >= code:
        return (key - code, query - code) in zip(window.sources, window.targets, strict=True)
    node, piece = max(query, key) - code, min(query, key)
    return window.starts[node] <= piece < window.ends[node]


def test_layout_and_mask_follow_the_rules(encoder):
    real = [
        window for path in SOLIDITY_FILES[:3] for window in encoder.builder.windows(passages_of(read(path)))
    ]
    windows = [SHORT, Window([START, 5, END], [], [], [], [], []), *real[:4]]
    batch = collate(windows)
    assert batch.input_ids[0, :9].tolist() == [0, 7, 8, 9, 10, 2, 3, 3, 1]
    assert batch.position_ids[0, :9].tolist() == [2, 3, 4, 5, 6, 7, 0, 0, 1]
    assert batch.roles[0, 6, :4].tolist() == [1, 0, 1, 0]
    for window, mask in zip(windows, batch.mask, strict=True):
        assert mask.tolist() == [[may_read(window, q, k) for k in range(len(mask))] for q in range(len(mask))]


@pytest.mark.parametrize("implementation", ["sdpa", "eager"])
def test_the_encoder_equals_attention_written_by_hand(encoder, implementation):
    encoder.roberta.set_attn_implementation(implementation)
    batch, tables = collate([SHORT]), encoder.roberta.embeddings
    words = tables.word_embeddings.weight[SHORT.ids]
    nodes = torch.stack([words[1:3].mean(0), words[3]]) + encoder.heads["roles"](
        torch.tensor(batch.roles[0, 6:])
    )
    positions = tables.position_embeddings.weight[[2, 3, 4, 5, 6, 7, 0, 0]]
    states = tables.LayerNorm(torch.cat([words, nodes]) + positions + tables.token_type_embeddings.weight[0])
    for layer in encoder.roberta.encoder.layer:
        head = layer.attention.self  # the tiny encoder has one
        scores = head.query(states) @ head.key(states).T / 32**0.5
        weights = scores.masked_fill(~torch.tensor(batch.mask[0]), -torch.inf).softmax(1)
        states = layer.attention.output(weights @ head.value(states), states)
        states = layer.output(layer.intermediate(states), states)
    torch.testing.assert_close(encoder.hidden_states(batch)[0], states, atol=1e-5, rtol=0)


def test_an_embedding_does_not_depend_on_its_batch(encoder):
    together = encoder.embed([[LONG, SHORT], [], [SHORT]])
    torch.testing.assert_close(together[2], encoder.embed([[SHORT]])[0], atol=1e-5, rtol=0)
    torch.testing.assert_close(together[0], encoder.embed([[SHORT, LONG]])[0], atol=1e-5, rtol=0)
    assert not together[1].any()


def test_a_long_function_is_read_to_its_end(encoder):
    [passage] = passages_of(in_function("a += b * c;" * 200 + "msg.sender.transfer(a);"), text="source")
    windows = encoder.builder.windows([passage])
    decode = encoder.builder.tokenizer.decode
    assert len(windows) > 5
    assert max(window.slots for window in windows) <= 192
    assert decode([piece for window in windows for piece in window.ids]).split() == passage.tokens
    covered = [
        decode(w.ids[start:end]).strip() for w in windows for start, end in zip(w.starts, w.ends, strict=True)
    ]
    assert set(covered) == {"a", "b", "c", "msg . sender", "transfer"}


def test_only_money_functions_are_read_by_default():
    source = read(CASES / "logic_after_512.sol")
    assert [passage.tokens[1] for passage in passages_of(source, text="source")] == ["join"]
    assert len(passages_of(source, "all")) == 41


def test_special_tokens_in_the_code_stay_text(encoder):
    builder = WindowBuilder(encoder.builder.tokenizer, InputSettings())
    [window] = builder.windows([Passage(["</s>", "<mask>"], [], [], [], [], [])])
    assert min(window.ids[1:-1]) > 4


@pytest.mark.parametrize("shipped", [False, True])
def test_the_export_equals_the_torch_model(shipped, tiny_encoder, tiny_model):
    encoder = GraphEncoder.load(PRETRAINED_ENCODER if shipped else tiny_encoder).requires_grad_(False)
    exported = ExportedEncoder(SHIPPED_MODEL if shipped else tiny_model)
    contracts = [encoder.builder.windows(passages_of(read(path), "all")) for path in SOLIDITY_FILES]
    contracts += [[SHORT], []]
    found = np.stack([exported.embed(windows) for windows in contracts])
    np.testing.assert_allclose(found, encoder.embed(contracts).numpy(), atol=1e-4)
