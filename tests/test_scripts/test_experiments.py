"""Runs each experiment in its quick mode, on generated tables laid out as the public data is."""

import importlib
import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from samples import ROOT, generated_rows

SCRIPTS = sorted(path.stem for path in (ROOT / "scripts").glob("paper_*.py"))
TYPES = ("chain", "tree", "waterfall", "handover")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, listed = tmp_path_factory.mktemp("data"), ["id,ebd,epsd"]
    for number, name in enumerate(
        ("xblock", "other_lists", "honeypot", "trapdoor", "phishing", "unlabelled")
    ):
        rows = generated_rows(16, start=100 * number)
        for n, row in enumerate(rows):
            scheme = TYPES[n // 4] if row["label"] else None
            row |= {
                "family": row["id"],
                "fold": n // 2 % 2 * 3,
                "label_reviewed": row["label"],
                "scheme": scheme,
            }
            listed += [f"{row['id']},{row['label']},{row['label'] if number else ''}"] * (number < 2)
        pq.write_table(pa.Table.from_pylist(rows), folder / f"{name}.parquet")
    (folder / "lists.csv").write_text("\n".join(listed))
    return folder


@pytest.mark.parametrize("name", SCRIPTS)
def test_an_experiment_runs_and_resumes(name, data, tiny_encoder, monkeypatch, capsys):
    encoders = ["--encoder", tiny_encoder, "--masked-encoder", tiny_encoder]
    monkeypatch.setattr(
        sys, "argv", list(map(str, [name, data, "--work", data / "work", "--quick", *encoders]))
    )
    script = importlib.import_module(name)
    script.main()
    table = [line for line in capsys.readouterr().out.splitlines() if line.startswith("| ")]
    saved = json.loads(
        (data / "work" / "quick" / "results" / f"{name.removeprefix('paper_')}.json").read_text()
    )
    assert len(table) - 1 == len(saved["rows"]) >= 3
    assert max(figures["auprc"] for figures in saved["rows"].values()) > 0.9

    for method in ("casper", "supervised"):
        monkeypatch.setattr(script.Study, method, lambda *_, **__: pytest.fail("it was measured again"))
    script.main()
    assert [line for line in capsys.readouterr().out.splitlines() if line.startswith("| ")] == table
