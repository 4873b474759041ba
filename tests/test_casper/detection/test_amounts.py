"""The searches that stop at storage and share the rest, against one plain search for each payment."""

import pytest
from samples import CASES, read

from casper.detection.amounts import Amounts
from casper.detection.quantities import Quantities
from dfg import Analysis, Tracing, follow_money
from dfg.payments import contract_payments


@pytest.mark.parametrize("path", sorted((CASES / "pairs").glob("*.sol")), ids=lambda path: path.stem)
def test_shared_searches_find_what_a_plain_one_does(path):
    analysis = Analysis(read(path))
    tracing = Tracing(follow_money(analysis, analysis.program.contracts[-1]))
    deposits = {item for inlet in tracing.inlets if not inlet.by_owner for item in inlet.amount}
    quantities, paths, payments = Quantities(tracing), tracing.money.paths, contract_payments(tracing)
    amounts = Amounts(paths, quantities, {"deposit": deposits})
    assert payments
    for _, transfer, payment in payments:
        assert (payment.link == "amount") == bool(
            deposits.intersection(tracing.paths.upstream(transfer.amount))
        )
        plain, found = paths.upstream(transfer.amount), amounts.ingredients(transfer.amount)
        assert found.variables == {item.variable for item in plain}
        assert found.products == quantities.products(plain)
        assert bool(found.traits) == bool(deposits.intersection(plain))
