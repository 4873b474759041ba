from dataclasses import replace
from random import Random

import numpy as np
import pytest
from histories import ETHER, OTHER_CONTRACTS, PEOPLE, TARGET, doubling, ledger, random_history

from casper.graph.money import paid_from_later_deposits
from casper.graph.profile import PROFILE_NAMES, profiles

A, B, C, D, _ = PEOPLE


def traced_coins(moves):
    """Follows each coin, marked with its depositor and the step of its deposit."""
    coins, joined, later = [], {}, 0
    for step, (account, ether) in enumerate(moves):
        if ether > 0:
            coins += [(account, step)] * ether
            joined.setdefault(account, step)
        for _ in range(min(-ether, len(coins))):
            coin = min(coins, key=lambda coin: (coin[0] != account, coin[1]))
            coins.remove(coin)
            later += coin[0] != account and coin[1] > joined.get(account, len(moves))
    return later


@pytest.mark.parametrize("seed", range(10))
def test_later_deposits_match_the_traced_coins(graph_of, seed):
    random = Random(seed)
    moves = [(A, 3)] + [(random.choice(PEOPLE), random.choice([1, 2, 5, -1, -3, -4])) for _ in range(40)]
    assert paid_from_later_deposits(graph_of(ledger(moves)), TARGET) == traced_coins(moves) * ETHER > 0


def test_refunds_and_an_owners_withdrawal_come_from_no_later_deposit(graph_of):
    moves = [(A, 1), (B, 2), (C, 3), (C, -3), (A, -1), (D, -2)]
    assert paid_from_later_deposits(graph_of(ledger(moves)), TARGET) == 0


def test_the_outcomes_of_a_doubler(graph_of):
    row = profiles(graph_of(ledger(doubling([A, B, C, D]))), [TARGET])[0]
    found = dict(zip(PROFILE_NAMES, row, strict=True))
    expected = {"depositors_gained": 0.5, "payees_deposited": 1, "largest_depositor": 0.25, "balance": 0}
    assert {name: found[name] for name in expected} == expected
    assert [found["median_return"], found["log_p11"], found["log_p12"]] == pytest.approx(np.log1p([2, 6, 2]))


@pytest.mark.parametrize("seed", range(3))
def test_one_export_gives_the_profile_that_the_whole_crawl_gives(graph_of, seed):
    calls = random_history(seed)
    own = [call for call in calls if TARGET in (call.sender, call.receiver) and call.moved]
    own = [replace(call, trace=(place,) if call.trace else ()) for place, call in enumerate(own)]
    whole, alone = profiles(graph_of(calls), [TARGET]), profiles(graph_of(own, contracts=[TARGET]), [TARGET])
    assert np.isfinite(whole).all() and whole == pytest.approx(alone)


def test_a_contract_with_no_transfer_has_an_empty_profile(graph_of):
    assert not profiles(graph_of(ledger([(A, 0), (B, 0)])), [TARGET, OTHER_CONTRACTS[0]]).any()
