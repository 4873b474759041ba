"""What the tests of scanning share: small contracts, and ways to lay them out."""

import io
import json
import zipfile
from functools import cache

from samples import EXAMPLES, read

from casper import Detector
from casper.sources.inputs import read_inputs

DOUBLER, ESCROW = read(EXAMPLES / "doubler.sol"), read(EXAMPLES / "escrow.sol")
QUEUE = DOUBLER.replace("contract Doubler", "abstract contract Queue")
HARMLESS_QUEUE = "abstract contract Queue { uint length; }"

shipped_detector = cache(Detector.load)


def club(imports='import "./Queue.sol";', base="Queue"):
    return f"{imports}\ncontract Club is {base} {{}}"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def standard_json(files, **settings):
    sources = {path: {"content": text} for path, text in files.items()}
    return json.dumps({"language": "Solidity", "sources": sources, "settings": settings})


def etherscan_reply(source, name, **fields):
    return {
        "status": "1",
        "message": "OK",
        "result": [{"SourceCode": source, "ContractName": name, **fields}],
    }


def results_of(*inputs):
    return list(shipped_detector().scan_all(read_inputs(list(map(str, inputs))).sources))


def verdicts_of(*inputs):
    return [(result.contract, result.verdict) for result in results_of(*inputs)]
