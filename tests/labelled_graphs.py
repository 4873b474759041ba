"""A small labelled crawl: doublers that share their players, and fundraisers that share their donors."""

from random import Random

from histories import doubling, etherscan_api, ledger, person, write_csv, write_parquet

CONTRACTS = 30


def contract(number):
    return person(1000 + number)


def write_histories(folder):
    """Odd contracts are Ponzis. A family has two contracts, and there are three folds."""
    calls, rows = [], []
    for number in range(CONTRACTS):
        random, label = Random(number), number % 2
        people = [person(20 * label + place) for place in random.sample(range(20), random.randint(5, 9))]
        gifts = [(donor, random.randint(1, 5)) for donor in people]
        calls += ledger(doubling(people) if label else [*gifts, (person(100 + number), -4)], contract(number))
        family = number // 4 * 2 + label
        rows.append({"address": contract(number), "label": label, "family": family, "fold": number // 4 % 3})
    etherscan_api(calls, folder)
    write_csv(folder / "contracts.csv", rows)
    return folder


def write_merged(data, folder):
    """The same graph as the papers give theirs, with no time."""
    graph, edges = data.graph, data.graph.edges
    labels = dict(zip(data.addresses.tolist(), data.labels.tolist(), strict=True))
    nodes = [
        {"address": address, "type": "ca" if is_contract else "eoa", "label": labels.get(address)}
        for address, is_contract in zip(graph.addresses.tolist(), graph.is_contract, strict=True)
    ]
    rows = [
        {
            "from": nodes[a]["address"],
            "to": nodes[b]["address"],
            "relation": kind,
            "count": 1,
            "value_eth": ether,
        }
        for a, b, ether in zip(edges.sender, edges.receiver, edges.ether, strict=True)
        for kind in ["trans", *["call"] * int(graph.is_contract[b])]
    ]
    write_parquet(folder / "nodes.parquet", nodes)
    write_parquet(folder / "edges.parquet", rows)
    return folder
