"""The two-layer graph networks that both papers compare with, from PyTorch Geometric's layers."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from scipy import sparse
from torch import nn
from torch_geometric import nn as geometric

from casper.graph.detectors.descent import Network, descend
from casper.graph.detectors.inputs import Inputs, manual_features, row_means
from casper.graph.detectors.interface import Scorer
from casper.graph.detectors.sampling import (
    NEIGHBOURS,
    edge_index,
    receptive_field,
    sampled_neighbours,
    standardised,
    strongest,
)

Layer = Callable[[int, int], nn.Module]
_DROPOUT = 0.5


class TwoLayers(Network):
    """The first `rows` nodes are the targets. `edges` is what each layer takes after the features."""

    def __init__(self, layer: Layer, hidden: int, features: torch.Tensor, edges: tuple, rows: int) -> None:
        super().__init__()
        self.features, self.edges, self.rows = features, edges, rows
        self.first, self.second = layer(features.shape[1], hidden), layer(hidden, 1)

    def forward(self) -> torch.Tensor:
        hidden = self.first(self.features, *self.edges).relu()
        return self.second(nn.functional.dropout(hidden, _DROPOUT, self.training), *self.edges)[
            : self.rows, 0
        ]


def _homogeneous(layer: Layer, hidden: int, learning_rate: float, inputs: Inputs) -> Scorer:
    links = inputs.links()
    nodes = receptive_field(inputs, sampled_neighbours(inputs, links))
    features, edges = standardised(manual_features(inputs)[nodes]), (edge_index(links[nodes][:, nodes]),)
    build = partial(TwoLayers, layer, hidden, features, edges, len(inputs.targets))
    return partial(descend, build, learning_rate=learning_rate)


def _gin_layer(width: int, out: int) -> nn.Module:
    return geometric.GINConv(
        geometric.MLP([width, 128, out], norm="layer_norm", norm_kwargs={"mode": "node"})
    )


_gcn_layer = partial(geometric.GCNConv, cached=True)
# The widths and learning rates are those of the TMFAug paper.
gcn = partial(_homogeneous, _gcn_layer, 128, 0.01)
gat = partial(_homogeneous, geometric.GATConv, 32, 0.1)
gin = partial(_homogeneous, _gin_layer, 128, 0.1)
sage = partial(_homogeneous, geometric.SAGEConv, 128, 0.01)


def fa_gnn(inputs: Inputs) -> Scorer:
    """A GCN on each node's largest counterparties, with their mean features at one and two hops added."""
    amounts = inputs.adjacency(inputs.graph.edges.ether)
    kept = strongest(amounts + amounts.T, NEIGHBOURS).sign()
    nodes, own, mean = receptive_field(inputs, kept[inputs.targets]), manual_features(inputs), row_means(kept)
    near = mean @ own
    features = standardised(np.hstack([own[nodes], near[nodes], mean[nodes] @ near]))
    build = partial(
        TwoLayers, _gcn_layer, 128, features, (edge_index(kept[nodes][:, nodes]),), len(inputs.targets)
    )
    return partial(descend, build, learning_rate=0.01)


class _Simplified(Network):
    def __init__(self, features: torch.Tensor, edges: torch.Tensor, rows: int) -> None:
        super().__init__()
        self.features, self.edges, self.rows = features, edges, rows
        self.layer = geometric.SGConv(features.shape[1], 1, K=2, cached=True)

    def forward(self) -> torch.Tensor:
        return self.layer(self.features, self.edges)[: self.rows, 0]


def sgc(inputs: Inputs) -> Scorer:
    links = inputs.links()
    nodes = receptive_field(inputs, sampled_neighbours(inputs, links))
    features, edges = standardised(manual_features(inputs)[nodes]), edge_index(links[nodes][:, nodes])
    return partial(descend, partial(_Simplified, features, edges, len(inputs.targets)), learning_rate=0.1)


def _relations(inputs: Inputs) -> tuple[np.ndarray, list[sparse.csr_array]]:
    """The nodes, and among them the calls and the transfers, each in both directions."""
    nodes, edges = receptive_field(inputs, sampled_neighbours(inputs, inputs.links())), inputs.graph.edges
    calls = edges.calls * inputs.graph.is_contract[edges.receiver]
    forward = [inputs.adjacency(counts)[nodes][:, nodes] for counts in (calls, edges.transfers)]
    return nodes, [*forward, *(matrix.T.tocsr() for matrix in forward)]


def _relational(layer: Callable[..., nn.Module], hidden: int, inputs: Inputs) -> Scorer:
    nodes, relations = _relations(inputs)
    kinds = torch.tensor(np.repeat(np.arange(len(relations)), [matrix.nnz for matrix in relations]))
    edges = torch.cat(list(map(edge_index, relations)), dim=1), kinds
    features, typed = (
        standardised(manual_features(inputs)[nodes]),
        partial(layer, num_relations=len(relations)),
    )
    build = partial(TwoLayers, typed, hidden, features, edges, len(inputs.targets))
    return partial(descend, build, learning_rate=0.01)


rgcn = partial(_relational, geometric.RGCNConv, 32)
rgat = partial(_relational, geometric.RGATConv, 16)


class _Transformer(Network):
    def __init__(
        self, features: dict[str, torch.Tensor], edges: dict[tuple, torch.Tensor], rows: int
    ) -> None:
        super().__init__()
        self.features, self.edges, self.rows = features, edges, rows
        width, hidden, kinds = features["contract"].shape[1], 16, (list(features), list(edges))
        self.entry = geometric.HeteroDictLinear(width, hidden, types=list(features))
        self.layers = nn.ModuleList(geometric.HGTConv(hidden, hidden, kinds) for _ in range(2))
        self.head = nn.Linear(hidden, 1)

    def forward(self) -> torch.Tensor:
        states = {kind: state.relu() for kind, state in self.entry(self.features).items()}
        for layer in self.layers:
            states |= layer(states, self.edges)
        return self.head(states["contract"][: self.rows])[:, 0]


def hgt(inputs: Inputs) -> Scorer:
    nodes, relations = _relations(inputs)
    is_contract, features = inputs.graph.is_contract[nodes], standardised(manual_features(inputs)[nodes])
    kinds = {"contract": np.flatnonzero(is_contract), "account": np.flatnonzero(~is_contract)}
    edges = {
        (source, f"relation{number}", target): edge_index(part)
        for number, matrix in enumerate(relations)
        for source in kinds
        for target in kinds
        if (part := matrix[kinds[target]][:, kinds[source]]).nnz
    }
    by_kind = {kind: features[places] for kind, places in kinds.items() if len(places)}
    return partial(descend, partial(_Transformer, by_kind, edges, len(inputs.targets)), learning_rate=0.01)
