"""Seeded random histories, and each service's export of them."""

import csv
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
from samples import CASES

TRANSACTION_CASES = CASES / "transactions"
ETHER = 10**18
TARGET, *OTHER_CONTRACTS = CONTRACTS = ["0x" + digit * 40 for digit in "cde"]
PEOPLE = ["0x" + digit * 40 for digit in "1234a"]
START = 1_700_000_000


@dataclass(frozen=True)
class Call:
    """`reverted` is the call's own fault. `failed` is also true under a reverted call."""

    hash: str
    block: int
    index: int
    trace: tuple[int, ...]
    sender: str
    receiver: str
    wei: int
    type: str = "call"
    reverted: bool = False
    failed: bool = False

    @property
    def timestamp(self):
        return START + 40_000 * (self.block // 2)  # so blocks tie too

    @property
    def moved(self):
        return 0 if self.failed or self.type == "delegatecall" else self.wei


def random_history(seed, transactions=25, people=PEOPLE):
    """Calls in the order they ran, with shared blocks, failures, nesting, self-calls and equal payouts."""
    random, calls, block = Random(seed), [], 10

    def run(transaction, trace, sender, receiver, doomed):
        type_ = "delegatecall" if trace and receiver in CONTRACTS and random.random() < 0.2 else "call"
        wei = random.choice([0, ETHER, ETHER, 20 * ETHER + 1, random.randrange(10**22)])
        reverted = random.random() < 0.12
        calls.append(Call(*transaction, trace, sender, receiver, wei, type_, reverted, doomed or reverted))
        if receiver in CONTRACTS and len(trace) < 3:
            actor = sender if type_ == "delegatecall" else receiver
            for child in range(random.choice([0, 1, 2, 3, 12 if not trace else 1])):
                callee = random.choice(CONTRACTS if random.random() < 0.3 else people)
                run(transaction, (*trace, child), actor, callee, doomed or reverted)

    for index in range(transactions):
        block += random.random() < 0.5
        transaction = f"0x{random.getrandbits(256):064x}", block, index
        run(transaction, (), random.choice(people), random.choice([TARGET, *CONTRACTS]), False)
    return calls


def write_csv(path, rows, **dialect):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_reply(path, rows):
    path.write_text(json.dumps({"status": "1", "message": "OK", "result": rows}))
    return path


def write_parquet(path, rows):
    pq.write_table(pa.Table.from_pylist(rows), path)
    return path


def _external(calls):
    return [call for call in calls if not call.trace]


def _internal(calls):
    return [call for call in calls if call.trace]


def _trace(call, separator):
    return separator.join(map(str, call.trace))


def _date(call):
    return f"{datetime.fromtimestamp(call.timestamp, UTC):%Y-%m-%d %H:%M:%S}"


def _numbered(calls):
    """Each internal call, with its running number in its transaction."""
    number = 0
    for call in calls:
        number = number + 1 if call.trace else 0
        if call.trace:
            yield number, call


def _api_row(call, **fields):
    row = {"blockNumber": call.block, "timeStamp": call.timestamp, "from": call.sender, "to": call.receiver}
    return {
        name: str(cell) for name, cell in (row | {"value": call.wei, "contractAddress": ""} | fields).items()
    }


def txlist(calls):
    return [
        _api_row(c, hash=c.hash, transactionIndex=c.index, isError=int(c.failed)) for c in _external(calls)
    ]


def txlistinternal(calls):
    return [
        _api_row(c, hash=c.hash, traceId=_trace(c, "_"), type=c.type, isError=int(c.failed))
        for c in _internal(calls)
    ]


def blockscout_internal(calls):
    return [
        _api_row(c, transactionHash=c.hash, index=number, type="call", callType=c.type, isError=int(c.failed))
        for number, c in _numbered(calls)
    ]


def etherscan_api(calls, folder):
    write_reply(folder / "txlist.json", txlist(calls))
    write_reply(folder / "txlistinternal.json", txlistinternal(calls))


def blockscout_api(calls, folder):
    write_reply(folder / "blockscout.json", txlist(calls)[::-1])
    write_reply(folder / "blockscout_internal.json", blockscout_internal(calls)[::-1])


def etherscan_web(calls, folder):
    def row(call, to):
        ether = f"{call.wei // ETHER}.{call.wei % ETHER:018}"
        received, sent = (ether, 0) if call.receiver == TARGET else (0, ether)
        cells = {
            "Txhash": call.hash,
            "Blockno": call.block,
            "UnixTimestamp": call.timestamp,
            "From": call.sender,
        }
        return cells | {to: call.receiver, "Value_IN(BNB)": received, "Value_OUT(BNB)": sent}

    normal = [row(c, "To") | {"Status": "Error(0)" * c.failed} for c in _external(calls)]
    internal = [row(c, "TxTo") | {"Status": int(c.failed), "Type": c.type} for c in _internal(calls)]
    write_csv(folder / "web.csv", normal)
    write_csv(folder / "web_internal.csv", internal)


def blockscout_csv(calls, folder):
    def row(call):
        cells = {"TxHash": call.hash, "BlockNumber": call.block, "UnixTimestamp": f"{_date(call)}.000000Z"}
        cells |= {"FromAddress": call.sender, "ToAddress": call.receiver, "Value": call.wei}
        return cells | {"ErrCode": "Reverted" * call.failed}

    normal = [row(c) | {"Type": "IN", "Status": "error" if c.failed else "ok"} for c in _external(calls)]
    internal = [row(c) | {"Index": n, "Type": "call", "CallType": c.type} for n, c in _numbered(calls)]
    write_csv(folder / "blockscout.csv", normal)
    write_csv(folder / "blockscout_internal.csv", internal)


def _etl_row(call):
    cells = {"block_number": call.block, "transaction_index": call.index, "value": call.wei}
    return cells | {"from_address": call.sender, "to_address": call.receiver}


def etl_transactions(calls):
    return [_etl_row(c) | {"hash": c.hash, "block_timestamp": c.timestamp} for c in _external(calls)]


def etl_traces(calls):
    return [
        _etl_row(c)
        | {"transaction_hash": c.hash, "trace_type": "call", "call_type": c.type}
        | {"trace_address": _trace(c, ","), "error": "Reverted" * c.reverted, "status": int(not c.failed)}
        for c in calls
    ]


def ethereum_etl(calls, folder):
    write_csv(folder / "transactions.csv", etl_transactions(calls))
    write_csv(folder / "traces.csv", etl_traces(calls))


def geth_etl(calls, folder):
    write_csv(folder / "geth_transactions.csv", etl_transactions(calls))
    write_csv(folder / "geth_traces.csv", [row | {"transaction_hash": ""} for row in etl_traces(calls)])


def bigquery(calls, folder):
    rows = [
        row | {"block_timestamp": f"{_date(c)} UTC"} for row, c in zip(etl_traces(calls), calls, strict=True)
    ]
    lines = (json.dumps({name: cell for name, cell in row.items() if cell != ""}) + "\n" for row in rows)
    (folder / "bigquery.json").write_text("".join(lines))


def cryo(calls, folder):
    def row(call, sender, receiver):
        cells = {"transaction_hash": call.hash, sender: call.sender, receiver: call.receiver}
        cells = {name: bytes.fromhex(text[2:]) for name, text in cells.items()}
        return cells | {"block_number": call.block, "transaction_index": call.index}

    transactions = [
        row(c, "from_address", "to_address")
        | {
            "value_string": str(c.wei),
            "value_f64": float(c.wei),
            "success": not c.failed,
            "timestamp": c.timestamp,
        }
        for c in _external(calls)
    ]
    traces = [
        row(c, "action_from", "action_to")
        | {"action_value": str(c.wei), "action_type": "call", "trace_address": _trace(c, "_")}
        | {"action_call_type": c.type.replace("ec", "e_c"), "error": "Reverted" if c.reverted else None}
        for c in calls
    ]
    write_parquet(folder / "cryo_transactions.parquet", transactions)
    write_parquet(folder / "cryo_traces.parquet", traces)


EXPORTS = [
    etherscan_api,
    blockscout_api,
    etherscan_web,
    blockscout_csv,
    ethereum_etl,
    geth_etl,
    bigquery,
    cryo,
]


def person(number):
    return f"0x{number + 1:040x}"


def ledger(moves, contract=TARGET):
    """A history from (account, ether) pairs: above zero a deposit, below zero a payout in the last call."""
    calls = []
    for step, (account, ether) in enumerate(moves):
        wei = round(abs(ether) * 1000) * ETHER // 1000
        if ether >= 0:
            calls.append(Call(f"0x{contract[2:]}{step:024x}", 10 + step, 0, (), account, contract, wei))
        else:
            calls.append(Call(calls[-1].hash, calls[-1].block, 0, (step,), contract, account, wei))
    return calls


def doubling(people):
    """Each second deposit pays the next in the queue twice its stake."""
    moves = []
    for place, account in enumerate(people):
        moves += [(account, 1), *[(people[place // 2], -2)] * (place % 2)]
    return moves
