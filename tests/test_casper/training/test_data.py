import json

import datasets
import numpy as np
import pyarrow.parquet as pq
import pytest
from samples import EXAMPLES, generated_rows, read

from casper import Detector, EmbedColumn, InputError
from casper.sources import Source
from casper.sources.contracts import find_candidates
from casper.sources.labels import read_classes, read_labels
from casper.training.data import DataOptions, from_rows, read_data
from casper.training.rows import to_dataset, to_source
from dfg import ExtractColumn, extract
from solidity_aug import AugmentColumn

ROWS = generated_rows(6)
RENAMED = datasets.Dataset.from_list(ROWS).rename_columns({"source": "Code", "label": "bad", "id": "address"})
COLUMNS = {"source": "code", "label": "bad", "id": "address"}


def as_rows(sources):
    sources = list(sources)
    labels = read_labels(sources).values
    return [
        {"id": source.id, "source": source.files[source.id], "label": label}
        for source, label in zip(sources, labels, strict=True)
    ]


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("form", ["rows.parquet", "rows.csv", "rows.json", "saved", "folder"])
def test_every_form_gives_the_same_rows(form, streaming, tmp_path):
    path = tmp_path / form
    if form == "saved":
        datasets.DatasetDict(train=RENAMED).save_to_disk(path)
    elif form == "folder":
        RENAMED.to_parquet(path / "train.parquet")
    else:
        getattr(RENAMED, f"to_{path.suffix[1:]}")(path)
    assert as_rows(read_data([path], DataOptions(COLUMNS, streaming=streaming, max_rows=5))) == ROWS[:5]


def test_a_name_goes_to_the_hub(monkeypatch):
    asked = []

    def load_dataset(*arguments, **options):
        asked.append((arguments, options))
        return {"train": RENAMED.to_iterable_dataset(), "test": []}

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    assert (
        as_rows(read_data(["some-lab/contracts"], DataOptions(COLUMNS, "v2", "train", streaming=True)))
        == ROWS
    )
    assert asked == [(("some-lab/contracts", "v2"), {"streaming": True})]
    with pytest.raises(InputError, match="train, test"):
        read_data(["some-lab/contracts"])
    with pytest.raises(InputError, match="does not exist"):
        read_data(["absent/rows.parquet"])


def test_a_missing_column_is_named(table):
    with pytest.raises(InputError, match=r"no `verdict` column.*--label-column"):
        list(read_data([table], DataOptions({"label": "verdict"})))


def test_class_labels_keep_their_names():
    kinds = datasets.ClassLabel(names=["Safe", "Trap", "Drain"])
    rows = datasets.Dataset.from_dict({"source": [""] * 6, "label": [0, 0, 1, 2, -1, None]}).cast_column(
        "label", kinds
    )
    labels = read_classes(list(from_rows(rows)))
    assert (labels.classes, labels.values.tolist()) == (("Safe", "Drain", "Trap"), [0, 0, 1, 1, -1, -1])


@pytest.mark.parametrize("function", [AugmentColumn("strong"), ExtractColumn(), EmbedColumn()], ids=type)
def test_columns_map_in_any_way_and_are_cached(function, tmp_path):
    datasets.Dataset.from_list([*ROWS, {"source": None}]).save_to_disk(tmp_path)
    dataset = datasets.load_from_disk(tmp_path)
    plain = dataset.map(function)
    shared = dataset.map(function, batched=True, batch_size=2, num_proc=2)
    assert plain.to_dict() == shared.to_dict()
    assert [cell is None for cell in plain[function.output]] == [False] * 6 + [True]
    files = sorted(tmp_path.iterdir())
    assert datasets.load_from_disk(tmp_path).map(function).cache_files == plain.cache_files
    assert sorted(tmp_path.iterdir()) == files


def test_the_graph_column_is_the_graph():
    graph = ExtractColumn()(ROWS[1])["graph"]
    assert graph["edge_target"] == [edge.target for edge in extract(ROWS[1]["source"]).edges]


@pytest.mark.parametrize("suffix", [".parquet", ".jsonl", ".npy"])
def test_embed_keeps_a_row_for_what_it_cannot_read(suffix, run, write_rows, tmp_path):
    path = tmp_path / f"vectors{suffix}"
    status, _, _ = run("embed", write_rows([ROWS[0], {"id": "x", "source": ""}, ROWS[1]]), "--output", path)
    if suffix == ".npy":
        first, missing, last = np.load(path)
        assert np.isnan(missing).all()
    else:
        rows = (
            pq.read_table(path).to_pylist()
            if suffix == ".parquet"
            else list(map(json.loads, path.read_text().splitlines()))
        )
        first, missing, last = (row["embedding"] for row in rows)
        assert ([row["id"] for row in rows], missing) == (["row0", "x", "row1"], None)
    assert status == 2
    assert np.array_equal([first, last], Detector.load().embed(row["source"] for row in ROWS[:2]))


def test_a_bare_encoder_embeds_as_its_detector(tiny_encoder, tiny_model):
    bare, exported = (
        EmbedColumn(**which)(ROWS[1])["embedding"]
        for which in ({"encoder": tiny_encoder}, {"model": tiny_model})
    )
    np.testing.assert_allclose(bare, exported, atol=1e-4)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["ponzi", "safe"], [1, 0]),
        (["Non-Ponzi", "Ponzi"], [0, 1]),
        (["honeypot", "normal"], [1, 0]),
        (["1", "0"], [1, 0]),
    ],
)
def test_two_class_names_say_which_is_clean(names, expected):
    rows = datasets.Dataset.from_dict({"source": ["", ""], "label": [0, 1]})
    assert (
        read_labels(
            list(from_rows(rows.cast_column("label", datasets.ClassLabel(names=names))))
        ).values.tolist()
        == expected
    )
    with pytest.raises(InputError, match="has the label 'a'"):
        read_labels(list(from_rows(rows.cast_column("label", datasets.ClassLabel(names=["a", "b"])))))


def test_a_proxy_is_trained_on_with_its_logic():
    logic = Source("logic", {"logic": read(EXAMPLES / "doubler.sol")}, contract="Doubler")
    [row] = to_dataset([Source("proxy", {"proxy": "contract P {}"}, logic=(logic,))])
    assert [item.name for item in find_candidates(to_source(row))] == ["Doubler"]
