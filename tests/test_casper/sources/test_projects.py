import os
import zipfile

import pytest
from scanning import DOUBLER, ESCROW, HARMLESS_QUEUE, QUEUE, club, results_of, verdicts_of, write, zipped

from casper import InputError
from casper.sources import archives, read_sources

PONZI_CLUB = [("Club", "ponzi")]
PROJECTS = {
    "foundry remappings.txt": {
        "remappings.txt": "\ufeff@kit/=lib/kit-v2/src\r\n\r\n@kit/=lib/old/\r\n",
        "src/Club.sol": club('import "@kit/Queue.sol";'),
        "lib/kit-v2/src/Queue.sol": QUEUE,
        "lib/old/Queue.sol": HARMLESS_QUEUE,
        "lib/old/Escrow.sol": ESCROW,
    },
    "remappings.txt before foundry.toml, and prefixes of whole folders": {
        "remappings.txt": "@kit=lib/new\n@kit/core/Q=lib/old/Q",
        "foundry.toml": '[profile.default]\nremappings = ["@kit/=lib/old/"]',
        "src/Club.sol": club('import "@kit/core/Queue.sol";'),
        "lib/new/core/Queue.sol": QUEUE,
        "lib/old/core/Queue.sol": HARMLESS_QUEUE,
        "lib/old/Queue.sol": HARMLESS_QUEUE,
    },
    "a remapped file": {
        "remappings.txt": "Line.sol=lib/new/Queue.sol",
        "src/Club.sol": club('import "Line.sol";'),
        "lib/new/Queue.sol": QUEUE,
        "lib/old/Queue.sol": HARMLESS_QUEUE,
    },
    "foundry.toml with a context": {
        "foundry.toml": '[profile.default]\nsrc = "code"\nlibs = ["deps"]\n'
        'remappings = ["code/:kit/=deps/b/", "kit/=deps/a/"]',
        "code/Club.sol": club('import {Queue as Line} from "kit/Queue.sol";', "Line"),
        "deps/a/Queue.sol": HARMLESS_QUEUE,
        "deps/b/Queue.sol": QUEUE,
        "test/Club.t.sol": 'import "forge-std/Test.sol"; contract ClubTest is Test {}',
        "script/Deploy.s.sol": "contract Deploy is Script {}",
        "out/Club.sol/Club.json": '{"bytecode": "0x60"}',
    },
    "foundry's own remappings, and a dependency's": {
        "foundry.toml": "",
        "src/Club.sol": club('import * as Kit from "kit/All.sol";', "Kit.Queue"),
        "lib/kit/src/All.sol": 'import "base/Queue.sol";',
        "lib/kit/remappings.txt": "base/=vendor/",
        "lib/kit/vendor/Queue.sol": QUEUE,
        "lib/other/Queue.sol": HARMLESS_QUEUE,
    },
    "hardhat": {
        "hardhat.config.ts": "",
        "package.json": '{"name": "club"}',
        "contracts/Club.sol": club('import "hardhat/console.sol"; import "contracts/lib/Line.sol";', "Line"),
        "contracts/lib/Line.sol": 'import "@kit/core/Queue.sol"; abstract contract Line is Queue {}',
        "node_modules/@kit/core/Queue.sol": QUEUE,
        "node_modules/@kit/core/Escrow.sol": ESCROW,
        "node_modules/other/Queue.sol": HARMLESS_QUEUE,
    },
    "truffle with a cycle": {
        "truffle-config.js": "",
        "contracts/Club.sol": club(),
        "contracts/Queue.sol": f'import "./Club.sol";\n{QUEUE}',
        "build/contracts/Club.json": '{"contractName": "Club", "source": "contract Club {}"}',
    },
    "files saved side by side": {"Club.sol": club('import "@kit/core/Queue.sol";'), "Queue.sol": QUEUE},
    "files saved under other names": {"1_Club.sol": club(), "2_Queue.sol": QUEUE},
    "sourcify's folder": {
        "metadata.json": '{"sources": {"Club.sol": {"keccak256": "0x", "urls": []}}}',
        "sources/Club.sol": club(),
        "sources/Queue.sol": QUEUE,
    },
    "broken settings": {"foundry.toml": "[[[", "src/Club.sol": club(), "src/Queue.sol": QUEUE},
}


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
@pytest.mark.parametrize("packed", [False, True], ids=["folder", "zip"])
def test_a_project_gives_its_own_contracts_with_inherited_code(files, packed, tmp_path):
    nested = {f"club-main/{name}": text for name, text in files.items()}
    write(tmp_path, {"club.zip": zipped(nested)} if packed else nested)
    [result] = results_of(tmp_path / ("club.zip" if packed else "club-main"))
    assert (result.contract, result.verdict) == ("Club", "ponzi")
    assert all(step.text in result.source.files[step.file] for step in result.evidence)
    assert result.evidence[-1].file.endswith("Queue.sol")


def test_a_file_or_subfolder_finds_the_project_above_it(tmp_path, monkeypatch):
    write(tmp_path, PROJECTS["foundry remappings.txt"])
    monkeypatch.chdir(tmp_path / "src")
    for name in (".", "Club.sol"):
        [result] = results_of(name)
        assert (result.id, result.evidence[0].file) == ("Club.sol", "../lib/kit-v2/src/Queue.sol")
    assert verdicts_of("../lib/old") == [("Escrow", "not_ponzi")]


def test_two_contracts_with_one_name_keep_their_own_code(tmp_path):
    write(
        tmp_path,
        {"a/Club.sol": club(), "a/Queue.sol": HARMLESS_QUEUE, "b/Club.sol": club(), "b/Queue.sol": QUEUE},
    )
    assert verdicts_of(tmp_path) == [("Club", "not_ponzi"), ("Club", "ponzi")]


def test_a_misplaced_import_is_noted_and_never_guessed_between_two(tmp_path):
    write(tmp_path, {"Club.sol": club(), "a/Queue.sol": HARMLESS_QUEUE})
    [result] = results_of(tmp_path)
    assert (result.verdict, "a/Queue.sol was used" in result.warnings[0]) == ("not_ponzi", True)
    write(tmp_path, {"b/Queue.sol": QUEUE})
    assert verdicts_of(tmp_path) == [("Club", "not_assessed")]


@pytest.mark.parametrize(
    "files",
    [
        {"hardhat.config.js": "", "test/mocks/Queue.sol": HARMLESS_QUEUE},
        {"foundry.toml": "", "src/Mock.t.sol": HARMLESS_QUEUE},
        {"remappings.txt": "@kit/=lib/kit/src/", "lib/other/Queue.sol": HARMLESS_QUEUE},
    ],
    ids=["a mock by its path", "a mock by its name", "another library"],
)
def test_nothing_stands_in_for_a_dependency_that_is_not_installed(files, tmp_path):
    write(tmp_path, files | {"src/Club.sol": club('import "@kit/Queue.sol";')})
    [result] = results_of(tmp_path)
    assert (result.verdict, "with its dependencies" in result.reason) == ("not_assessed", True)


def test_lib_is_a_dependency_only_under_foundry(tmp_path):
    write(tmp_path, {"lib/Doubler.sol": DOUBLER, "test/Escrow.sol": ESCROW})
    assert verdicts_of(tmp_path) == [("Doubler", "ponzi"), ("Escrow", "not_ponzi")]


def test_a_break_in_an_import_counts_only_if_its_code_is_used(tmp_path):
    write(tmp_path, {"Club.sol": club('import "./Queue.sol"; import "./Other.sol";')})
    write(tmp_path, {"Queue.sol": HARMLESS_QUEUE, "Other.sol": "library Other { function ("})
    assert verdicts_of(tmp_path / "Club.sol") == [("Club", "not_ponzi")]
    write(tmp_path, {"Queue.sol": HARMLESS_QUEUE.replace("length;", "length; function f() public { x = ; }")})
    assert "Queue.sol does not parse" in results_of(tmp_path / "Club.sol")[0].reason


def test_links_pipes_and_other_languages_in_a_folder(tmp_path):
    write(tmp_path, {"own/a.vy": "x: uint256", "elsewhere/Doubler.sol": DOUBLER, "notes.txt": "private"})
    write(tmp_path, {"own/photos.zip": zipped({"a.png": "x"}), "own/empty.json": "", "Escrow.sol": ESCROW})
    (tmp_path / "own/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "own/up").symlink_to(tmp_path)
    (tmp_path / "own/notes.sol").symlink_to(tmp_path / "notes.txt")
    os.mkfifo(tmp_path / "own/pipe.sol")
    vyper, linked, notes, pipe = results_of(tmp_path / "own")
    assert ("Vyper" in vyper.reason, linked.verdict, notes.source.files) == (True, "ponzi", {})
    assert "not a regular file" in pipe.reason


def test_an_archive_never_touches_the_disk(tmp_path):
    files = {"../../Club.sol": club('import "./sub/Queue.sol";'), "sub\\Queue.sol": QUEUE}
    files |= {
        "/Far.sol": f'import "{tmp_path}/Line.sol"; contract Far is Line {{}}',
        "__MACOSX/._Club.sol": "\0",
    }
    write(tmp_path, {"in/a.zip": zipped(files), "Line.sol": "contract Line {}"})
    before = set(tmp_path.rglob("*"))
    for name in ("in/a.zip", "in"):
        assert verdicts_of(tmp_path / name) == [*PONZI_CLUB, ("Far", "not_assessed")]
    assert set(tmp_path.rglob("*")) == before


def test_a_member_that_cannot_be_read_does_not_stop_the_others(tmp_path):
    data = zipped(
        {"a.sol": ESCROW, "b.sol": DOUBLER, "c.zip": zipped({"c.sol": DOUBLER})}, zipfile.ZIP_STORED
    )
    write(tmp_path, {"a.zip": data.replace(b"contract Escrow", b"contract Escrov")})
    damaged, sound, inner = results_of(tmp_path / "a.zip")
    assert damaged.reason.endswith("; download it again.")
    assert ("damaged" in damaged.reason, sound.verdict, "unpack" in inner.reason) == (True, "ponzi", True)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"a.sol": ESCROW})[:-30], "damaged"),
        (zipped({"a.sol": ESCROW, "../a.sol": DOUBLER}), "two different files"),
        (zipped({"a.sol": " " * 20_000}), "bytes when unpacked"),
        (zipped({f"{number}.sol": "" for number in range(11)}), "10 files"),
        (zipped({"a/" * 200 + "a.sol": ESCROW}), "nested folders"),
        (zipped({"xl/workbook.xml": ""}), "save it as CSV"),
        (zipped({"mimetype": "", "content.xml": ""}), "save it as CSV"),
        (zipped({"content.xml": ""}), "no .sol files"),
        (zipped({"notes.txt": ""}), "no .sol files"),
    ],
    ids=range(9),
)
def test_unusable_archives(data, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_UNPACKED_BYTES", 10_000)
    monkeypatch.setattr(archives, "MOST_ENTRIES", 10)
    write(tmp_path, {"a.zip": data})
    with pytest.raises(InputError, match=cause):
        read_sources([tmp_path / "a.zip"])
