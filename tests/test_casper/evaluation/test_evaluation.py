import json
import re

import numpy as np
import pytest
from samples import EXAMPLES, generated_rows, read

from casper import InputError
from casper.evaluation import cross_validation
from casper.evaluation.dates import read_moments
from casper.evaluation.disguise import disguise
from casper.sources import Source
from solidity_aug import augment


def test_scoring_a_model(run, write_rows, tiny_model):
    rows = [*generated_rows(6, start=300), {"source": "", "label": 1}, {"source": "contract C {}"}]
    status, output, _ = run("evaluate", write_rows(rows), "--model", tiny_model, "--format", "json")
    figures = json.loads(output)
    assert (status, figures["rows"], figures["unlabelled"]) == (0, 7, 1)
    assert (figures["precision"], figures["recall"], figures["not_assessed"]) == (
        1,
        0.75,
        pytest.approx(1 / 7),
    )


def test_cross_validation_with_found_families(run, table, tiny_encoder):
    status, output, _ = run("evaluate", table, "--encoder", tiny_encoder)
    rows = {name: float(f1) for name, f1, *_ in map(str.split, output.splitlines()[1:4])}
    assert (status, list(rows)) == (0, ["casper", "supervised_only", "tfidf_baseline"])
    assert min(rows.values()) > 0.9


def test_no_fold_trains_on_its_own_rows_or_their_relatives(run, write_rows, tiny_encoder, fitted):
    tested = [row | {"fold": n // 4, "family": n} for n, row in enumerate(generated_rows(8))]
    same_fold, same_family = generated_rows(2, start=20)
    extra = [same_fold | {"fold": 0.0, "family": 50}, same_family | {"family": "4"}]
    pool = [{"source": augment(tested[0]["source"], "weak", 0)}, *generated_rows(1, start=30)]
    options = ["--also-train", write_rows(extra), "--unlabelled", write_rows(pool), "--encoder", tiny_encoder]
    assert run("evaluate", write_rows(tested), *options)[0] == 0
    assert [rows for rows, _ in fitted] == [[4, 5, 6, 7, 9, 11], [0, 1, 2, 3, 8, 10, 11]]


def test_a_model_knows_which_test_rows_it_has_seen(run, write_rows, tiny_model):
    seen = [row | {"source": augment(row["source"], "weak", 0)} for row in generated_rows(4)]
    rows = write_rows(seen + generated_rows(3, start=500))
    assert (
        json.loads(run("evaluate", rows, "--model", tiny_model, "--format", "json")[1])[
            "near_copies_in_training"
        ]
        == 4
    )


@pytest.fixture
def fitted(monkeypatch):
    """The training rows, and how many of them had a label, of each fit."""
    seen, fitter = [], cross_validation.Fitter

    def spy(examples, rows, settings):
        seen.append((rows.tolist(), int((examples.labels[rows] >= 0).sum())))
        return fitter(examples, rows, settings)

    monkeypatch.setattr(cross_validation, "Fitter", spy)
    return seen


def test_the_papers_split_with_label_fractions_and_a_plot(run, table, tiny_encoder, fitted, tmp_path):
    options = [
        "--split",
        "random",
        "--label-fractions",
        0.25,
        1,
        "--plot",
        tmp_path / "curve.svg",
        "--format",
        "json",
    ]
    figures = json.loads(run("evaluate", table, "--encoder", tiny_encoder, *options)[1])
    assert [(len(rows), labelled) for rows, labelled in fitted] == [(18, 6), (18, 18)]
    assert (figures["rows"], list(figures["label_fractions"])) == (6, ["0.25", "1"])
    assert figures["folds"]["random"]["pool"] == 12
    assert "tfidf_baseline" in (tmp_path / "curve.svg").read_text()


def test_a_split_by_date_trains_on_the_past(run, write_rows, tiny_encoder, fitted):
    rows = [row | {"Seen": f"{20 - n}/01/2018"} for n, row in enumerate(generated_rows(20))]
    rows[10]["Seen"] = None
    output = run(
        "evaluate", write_rows(rows), "--date-column", "seen", "--encoder", tiny_encoder, "--format", "json"
    )[1]
    assert fitted == [([*range(4, 10), *range(11, 20)], 15)]
    assert json.loads(output)["rows"] == 4


@pytest.mark.parametrize(
    "cells",
    [
        ["2018-02-01", "2018-01-13", None],
        ["2018-02-01T10:00:00Z", "2018/01/13", ""],
        ["01/02/2018", "13/01/2018", None],
        ["2/1/2018", "1/13/2018", None],
        ["1 Feb 2018", "Jan 13, 2018", None],
        [10_000_000, "999", None],
    ],
)
def test_dates_however_they_are_spelt(cells):
    later, earlier, missing = read_moments([Source("", columns={"date": text}) for text in cells], "date")
    assert later > earlier
    assert np.isnan(missing)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2018", "03/01/2018"], "day or the month"),
        (["2018-01-01", "soon"], "SOON"),
        ([None], "no row has"),
    ],
)
def test_unclear_dates_are_refused(cells, cause):
    with pytest.raises(InputError, match=cause):
        read_moments([Source("", columns={"date": text}) for text in cells], "date")


def test_a_disguise_keeps_no_declared_name():
    words = set(re.findall(r"\w+", disguise(read(EXAMPLES / "doubler.sol"))))
    assert words.isdisjoint({"Doubler", "Entry", "queue", "owed", "account", "owner", "next"})
    assert {"transfer", "msg", "value", "balance"} <= words
