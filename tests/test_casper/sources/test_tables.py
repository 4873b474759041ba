import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scanning import results_of

from casper import InputError
from casper.sources import read_sources
from casper.sources.labels import cell

ROWS = [["007", 'contract A {\n string s = "é;,\t";\n}', "1"], ["b", "contract B {}" + " " * 200_000, "0"]]
EXPECTED = [(id_, source) for id_, source, _ in ROWS]


def as_csv(header=("id", "source", "label"), rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


def read(path, text=None):
    if text is not None:
        path.write_bytes(text.encode())
    return list(read_sources([path]))


def contents(sources):
    return [(source.id, *source.files.values()) for source in sources]


@pytest.mark.parametrize(
    "text",
    [
        as_csv(),
        as_csv(delimiter=";"),
        as_csv(delimiter="\t", lineterminator="\n"),
        as_csv(quoting=csv.QUOTE_ALL),
        as_csv(header=(" ID", "Source ", "LABEL")),
        "\ufeff" + as_csv(),
        "Contracts to check,,\n\n" + as_csv(),
        as_csv(rows=[[], ROWS[0], ["", "", ""], ROWS[1], []]),
        as_csv(rows=[[*ROWS[0][:2], "TRUE"], [*ROWS[1][:2], "0.0", ""]]),
    ],
    ids=range(9),
)
def test_csv_as_people_save_it(text, tmp_path):
    sources = read(tmp_path / "rows.CSV", text)
    assert contents(sources) == EXPECTED
    assert [cell(source, "label") for source in sources] in (["1", "0"], ["true", "0"])


def test_parquet_and_jsonl(tmp_path):
    rows = [{"id": id_, "Source": source} for id_, source in EXPECTED]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "rows.parquet")
    assert contents(read(tmp_path / "rows.parquet")) == EXPECTED
    pq.write_table(pa.table({"id": ["a"], "source": [b"contract A {}"]}), tmp_path / "bytes.parquet")
    assert contents(read(tmp_path / "bytes.parquet")) == [("a", "contract A {}")]
    assert contents(read(tmp_path / "rows.jsonl", "\n\n".join(map(json.dumps, rows)))) == EXPECTED


@pytest.mark.parametrize("first", [{}, {"abi": []}, {"contractName": "A"}, {"details": {"match": True}}])
def test_a_json_list_is_a_table_whatever_its_other_columns(first, tmp_path):
    rows = [first | {"id": id_, "source": source} for id_, source in EXPECTED]
    assert contents(read(tmp_path / "rows.json", json.dumps(rows, indent=1))) == EXPECTED


def test_blanks_and_numbers_as_pandas_saves_them(tmp_path):
    blank = float("nan")
    columns = {"id": ["a", "b"], "source": ["x", "y"], "contract": [blank, blank], "chain": [56.0, blank]}
    pq.write_table(pa.table(columns), tmp_path / "rows.parquet")
    sources = read(tmp_path / "rows.parquet")
    assert [(source.contract, source.chain) for source in sources] == [(None, "56"), (None, None)]


def test_a_bad_row_keeps_its_place(tmp_path):
    sources = read(tmp_path / "rows.jsonl", '{"id": "a"}\n{broken\n{"id": 0, "source": "x"}\n{"source": 5}')
    assert [bool(source.problem) for source in sources] == [True, True, False, True]
    assert sources[2].id == "0"
    assert read(tmp_path / "rows.csv", "id,source\na,function f(uint a, uint b)")[0].problem


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("rows.csv", "id,code\n1,x", "no `source` column"),
        ("rows.jsonl", '{"id": 1, "code": "x"}', "no `source` column"),
        ("rows.csv", "id,source\n", "no rows"),
        ("rows.csv", "", "is empty"),
        ("rows.csv", "source,Source\nx,y", "more than one"),
        ("rows.csv", 'id,source\na,"contract {\nb,cut off', "not valid CSV"),
        ("rows.parquet", "not parquet", "not a readable Parquet"),
    ],
)
def test_unusable_tables(name, text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name, text)


@pytest.mark.parametrize("title", ["", "Source,Etherscan\nExported,2024\n\n"])
@pytest.mark.parametrize("table", ['id,source\na,"{0}"\n', 'source,id\n"{0}",a\n'])
def test_a_note_that_names_a_source_is_no_header(title, table, tmp_path):
    code = "contract C {\n function f(uint a) public { g(a,\nsource,\na); } }"
    (tmp_path / "rows.csv").write_text(title + table.format(code))
    assert [(result.id, result.verdict) for result in results_of(tmp_path / "rows.csv")] == [
        ("a", "not_ponzi")
    ]
