import numpy as np
import pyarrow.parquet as pq
import pytest
from samples import generated_rows

from casper.encoder.model import GraphEncoder
from casper.training import embeddings
from casper.training.corpus import analyse_corpus
from casper.training.data import from_rows
from casper.training.examples import analyse_sources

ROWS = [{"id": "unread", "source": "not code"}, *generated_rows(35)]


def test_the_batches_for_a_gpu_give_what_a_scan_does(tiny_encoder, monkeypatch):
    encoder = GraphEncoder.load(tiny_encoder)
    rows = analyse_sources(list(from_rows(ROWS)), encoder.builder.settings)
    scanned = list(embeddings.embed_as_scan(rows.select_columns("passages"), encoder))
    monkeypatch.setattr(embeddings, "inference_device", lambda: "cpu:0")  # stands for a GPU
    monkeypatch.delattr(embeddings, "embed_as_scan")
    batched = list(embeddings.embed_rows(rows, encoder))
    assert list(map(len, batched)) == list(map(len, scanned)) == [0] + [1] * (len(ROWS) - 1)
    ours, theirs = (np.frombuffer(b"".join(map(b"".join, found)), np.float32) for found in (batched, scanned))
    assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("option", ["--model", "--encoder"])
def test_workers_and_formats_give_the_same_embeddings(
    option, run, write_rows, tiny_model, tiny_encoder, tmp_path
):
    command = ["embed", write_rows(ROWS), option, tiny_model if option == "--model" else tiny_encoder]
    assert run(*command, "--output", tmp_path / "a.npy", "--workers", 2)[0] == 2
    assert run(*command, "--output", tmp_path / "a.parquet", "--workers", 1)[0] == 2
    array, column = (
        np.load(tmp_path / "a.npy"),
        pq.read_table(tmp_path / "a.parquet")["embedding"].to_pylist(),
    )
    assert np.isnan(array[0]).all() and column[0] is None
    assert array[1:].tolist() == column[1:]


def test_several_processes_analyse_as_one_does(tiny_encoder, monkeypatch):
    encoder, sources = GraphEncoder.load(tiny_encoder), list(from_rows(ROWS))

    def analysed():
        rows, corpus = (
            analyse(sources, encoder.builder.settings) for analyse in (analyse_sources, analyse_corpus)
        )
        return rows.to_list(), corpus.to_list(), list(embeddings.embed_rows(rows, encoder))

    alone = analysed()
    monkeypatch.setattr("casper.training.columns._ROWS_PER_WORKER", 10)
    monkeypatch.setattr("casper.training.columns.cpu_count", lambda: 2)
    assert analysed() == alone
