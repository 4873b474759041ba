"""The checks that run over whole tables, with no compiler."""

from pathlib import Path

import dfg
from checks.sample import rows
from checks.tally import Tally
from solidity_aug import LEVELS, augment


def check_exceptions(data: Path, seed: int, tally: Tally) -> None:
    """Both graphs and the three views of every source. A refusal at a limit counts as an exception."""
    seen = set()
    for table in sorted(data.glob("*.parquet")):
        for row in rows(table):
            if (key := hash(row["source"])) in seen:
                continue
            seen.add(key)
            problem = ""
            try:
                analysis = dfg.Analysis(row["source"])
                dfg.to_dot(dfg.extract(analysis), dfg.value_flow(analysis))
                for level in LEVELS:
                    augment(row["source"], level, seed)
            except Exception as error:
                problem = f"{table.name} {row['id']}, {error!r}"
            tally.add("Sources analysed without an exception", not problem, problem)


def check_payouts(data: Path, tally: Tally) -> None:
    """Whether a path runs from a deposit to a payment that a labelled payout function makes or leads to."""
    for row in rows(data / "reviewed.parquet"):
        if row["label"] != 1 or not row["payout_functions"]:
            continue
        wanted = set(row["payout_functions"].split("|"))
        payments = [payment for flow in dfg.value_flow(row["source"]) for payment in flow.payments]
        found = [item for item in payments if wanted & {item.path[-1].function, *item.entry_points}]
        links = {payment.link for payment in found if payment.link}
        tally.add("Ponzis whose payout function is reached from a deposit", bool(links), row["id"])
        tally.add("Ponzis whose payout's amount derives from a deposit", "amount" in links)
        tally.add("Ponzis whose payout function holds or leads to any payment", bool(found))
