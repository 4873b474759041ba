import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from samples import EXAMPLES, generated_rows, read
from transformers import AutoModel, AutoTokenizer, RobertaConfig, RobertaForMaskedLM

from casper import Detector, InputError
from casper.encoder.inputs import END, START
from casper.encoder.model import GraphEncoder
from casper.sources import Source
from casper.sources.contracts import find_candidates


@pytest.fixture(scope="module")
def roberta(tiny_encoder, tmp_path_factory):
    """A folder laid out as GraphCodeBERT's is, with nothing of CASPER's in it."""
    folder, tokenizer = tmp_path_factory.mktemp("roberta"), AutoTokenizer.from_pretrained(tiny_encoder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    RobertaForMaskedLM(
        RobertaConfig(vocab_size=len(tokenizer), max_position_embeddings=514, **sizes)
    ).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def test_a_saved_encoder_opens_with_the_auto_classes(tiny_encoder):
    inputs = AutoTokenizer.from_pretrained(tiny_encoder)("caller payCoin ( deposit )", return_tensors="pt")
    own = GraphEncoder.load(tiny_encoder).roberta(**inputs)[0]
    assert inputs["input_ids"][0, [0, -1]].tolist() == [START, END]
    torch.testing.assert_close(AutoModel.from_pretrained(tiny_encoder)(**inputs)[0], own)


def test_the_papers_method_from_pre_training_to_a_scan(run, roberta, table, tmp_path):
    paper = ["--preset", "paper", "--encoder"]
    assert (
        run(
            "pretrain",
            table,
            *paper,
            roberta,
            "--max-steps",
            2,
            "--batch-size",
            2,
            "--output",
            tmp_path / "e",
        )[0]
        == 0
    )
    record = json.loads((tmp_path / "e" / "casper.json").read_text())["pretraining"]
    assert (record["steps"], record["temperature"]) == ({"masked": 0, "contrastive": 2}, 2)
    before, after = (
        GraphEncoder.load(name).roberta.embeddings.word_embeddings.weight
        for name in (roberta, tmp_path / "e")
    )
    assert 0 < (before - after).abs().max() < 1e-4
    assert run("train", table, *paper, tmp_path / "e", "--output", tmp_path / "d")[0] == 0
    detector = Detector.load(tmp_path / "d")
    assert (len(detector.classifier.space.features), detector.builder.settings.node_slots) == (0, 64)
    assert len({detector.scan(row["source"]).probability for row in generated_rows(4, start=200)}) > 1


@pytest.mark.parametrize(("length", "node_slots"), [(320, 64), (60, 8), (640, 128)])
def test_truncation_follows_graphcodeberts_rule(roberta, length, node_slots):
    inputs = {"functions": "file", "nodes": "plain", "window_length": length, "node_slots": node_slots}
    builder = GraphEncoder.load(roberta, **inputs).builder
    source = Source("", {"": read(EXAMPLES / "doubler.sol")})
    [passage] = builder.settings.passages(find_candidates(source)[0].tracing)
    [window] = builder.windows([passage])
    pieces = builder.tokenizer.encode(" ".join(passage.tokens), add_special_tokens=False).ids
    room = min(509, length - 3 - min(len(passage.roles), node_slots))
    assert passage.tokens[:2] == ["contract", "Doubler"]
    assert window.ids == [START, *pieces[:room], END]
    assert window.slots <= length
    assert not any(window.roles)
    for node, (start, end) in enumerate(zip(window.starts, window.ends, strict=True)):
        words = passage.tokens[passage.starts[node] : passage.ends[node]]
        assert builder.tokenizer.decode(window.ids[start:end]).split() == words


def test_nodes_can_be_left_out_or_read_alone(tiny_encoder):
    tracing = find_candidates(Source("", {"": read(EXAMPLES / "doubler.sol")}))[0].tracing
    [passage] = GraphEncoder.load(tiny_encoder).builder.settings.passages(tracing)
    alone = passage.with_nodes("alone")
    assert passage.with_nodes("none") == (passage.tokens, [], [], [], [], [])
    assert alone.tokens == [passage.tokens[start] for start in passage.starts]
    assert (alone.starts, alone.sources) == (list(range(len(passage.roles))), passage.sources)


def pickled(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


def incomplete(folder):
    weights = load_file(folder / "model.safetensors")
    save_file(
        {key: value for key, value in weights.items() if "query" not in key}, folder / "model.safetensors"
    )


def of_another_family(folder):
    (folder / "config.json").write_text('{"model_type": "gpt2"}')


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (pickled, "model.safetensors"),
        (incomplete, "incomplete"),
        (of_another_family, "gpt2"),
        (shutil.rmtree, "not a folder"),
    ],
)
def test_what_is_no_whole_roberta_is_refused(damage, cause, roberta, tmp_path):
    folder = shutil.copytree(roberta, tmp_path / "model")
    damage(folder)
    with pytest.raises(InputError, match=cause):
        GraphEncoder.load(folder)


def test_a_window_must_fit_the_encoder(tiny_encoder):
    with pytest.raises(InputError, match="more than the 192"):
        GraphEncoder.load(tiny_encoder, window_length=193)
