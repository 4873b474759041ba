import json
import sys

import pytest
from samples import generated_rows

from casper.cli.main import main

TINY = ["--width", "32", "--vocabulary", "300", "--masked-slots", "512", "--batch-size", "4"]


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """So that the tests neither fill the user's cache of data sets nor draw on it."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_DATASETS_CACHE", str(folder))
        if config := sys.modules.get("datasets.config"):
            patch.setattr(config, "HF_DATASETS_CACHE", folder)
        yield


@pytest.fixture
def run(capsys):
    """Run the command, and return its status, standard output and standard error."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def write_rows(tmp_path_factory):
    def write(rows):
        path = tmp_path_factory.mktemp("table") / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture(scope="session")
def table(write_rows):
    return write_rows(generated_rows(30))


@pytest.fixture(scope="session")
def pretrain_command(table):
    return [
        "pretrain",
        str(table),
        *TINY,
        "--masked-steps",
        "40",
        "--contrastive-steps",
        "6",
        "--save-every",
        "4",
    ]


@pytest.fixture(scope="session")
def tiny_encoder(pretrain_command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    assert main([*pretrain_command, "--output", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def tiny_model(table, tiny_encoder, write_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    pool = write_rows(generated_rows(10, start=100))
    options = ["--encoder", tiny_encoder, "--unlabelled", pool, "--output", folder, "--confidence", 0.7]
    assert main(["train", str(table), *map(str, options)]) == 0
    return folder
