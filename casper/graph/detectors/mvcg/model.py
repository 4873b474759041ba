"""An encoder for each view, their weighted sum, and a linear head."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch_geometric.nn import SAGEConv
from torch_geometric.utils import dropout_edge

from casper.graph.detectors.descent import Loss, Network, descend
from casper.graph.detectors.inputs import Inputs, manual_features
from casper.graph.detectors.interface import Scorer
from casper.graph.detectors.mvcg.contrast import contrastive_loss
from casper.graph.detectors.mvcg.views import View, build_views
from casper.graph.detectors.mvcg.weighting import ViewWeights
from casper.graph.detectors.sampling import edge_index, receptive_field, sampled_neighbours, standardised

_HIDDEN, _PROJECTED = 128, 32
_LEARNING_RATE = 0.01
_NOISE = 0.3
_CONTRASTED_ROWS = 96
_ACTIONS_PER_EPOCH = 3


class _Encoded(NamedTuple):
    """A view's nodes, with the targets first, and its edges from a node to a row."""

    features: torch.Tensor
    edges: torch.Tensor


class MultiView(Network):
    def __init__(self, views: list[_Encoded], rows: int, seed: int, tuned: bool, contrasted: bool) -> None:
        super().__init__()
        self.views, self.rows, self.tuned, self.contrasted = views, rows, tuned, contrasted
        # With the neighbours' means among the features, a linear layer is a first layer of GraphSAGE.
        self.first = nn.ModuleList(nn.Linear(view.features.shape[1], _HIDDEN) for view in views)
        self.second = nn.ModuleList(SAGEConv(_HIDDEN, _HIDDEN) for _ in views)
        self.projection, self.head = nn.Linear(_HIDDEN, _PROJECTED), nn.Linear(_HIDDEN, 1)
        self.agent = ViewWeights(len(views), seed)

    def training_loss(self, fit: Loss) -> torch.Tensor:
        states = self._node_states()
        embeddings = self._embed(states)
        loss = fit(_weighted(self.agent.weights, self.head(embeddings)))
        if not self.contrasted:
            return loss
        batch = torch.randperm(self.rows)[:_CONTRASTED_ROWS]
        return loss + contrastive_loss(
            *(self.projection(z[:, batch]) for z in (embeddings, self._embed(states)))
        )

    def validated_logits(self, validate: Loss) -> torch.Tensor:
        # The head is linear and the weights sum to 1, so weighing its outputs is weighing the embeddings.
        logits = self.head(self._embed(self._node_states()))
        for _ in range(_ACTIONS_PER_EPOCH * self.tuned):
            self.agent.step(lambda weights: -validate(_weighted(weights, logits)).item())
        return _weighted(self.agent.weights, logits)

    def _node_states(self) -> list[torch.Tensor]:
        return [layer(view.features).relu() for layer, view in zip(self.first, self.views, strict=True)]

    def _embed(self, states: list[torch.Tensor]) -> torch.Tensor:
        """Shape (views, rows, hidden). In training, edges and parts of the rows' own states are dropped."""
        embeddings = []
        for layer, view, state in zip(self.second, self.views, states, strict=True):
            own = nn.functional.dropout(state[: self.rows], _NOISE, self.training)
            edges = dropout_edge(view.edges, _NOISE, training=self.training)[0]
            embeddings.append(layer((state, own), edges).relu())
        return torch.stack(embeddings)


def _weighted(weights: np.ndarray, logits: torch.Tensor) -> torch.Tensor:
    return torch.tensor(weights, dtype=logits.dtype) @ logits[:, :, 0]


def mvcg_sps(
    inputs: Inputs, *, tuned: bool = True, contrasted: bool = True, metapaths: bool = True
) -> Scorer:
    """Each option that is turned off gives one of the paper's ablations."""
    views = [view for name, view in build_views(inputs).items() if metapaths or name == "graph"]
    encoded = [_encode(inputs, view) for view in views]
    build = partial(MultiView, encoded, len(inputs.targets), inputs.seed, tuned, contrasted)
    return partial(descend, build, learning_rate=_LEARNING_RATE)


def _encode(inputs: Inputs, view: View) -> _Encoded:
    neighbours = sampled_neighbours(inputs, view.members)
    nodes = receptive_field(inputs, neighbours)
    features = standardised(view.describe(manual_features(inputs))[nodes])
    return _Encoded(features, edge_index(neighbours[:, nodes]))
