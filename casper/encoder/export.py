"""Writes the torch encoder, with its node averaging and pooling, as one ONNX graph."""

import hashlib
import logging
import warnings
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor, nn

from casper.encoder.inputs import END, NODE, START, Batch, Window, collate
from casper.encoder.model import GraphEncoder, pool
from casper.encoder.runtime import EARLIER_STATES, GRAPH_FILE

_GRAPHS_KEPT = 3
_RECENT: dict[bytes, bytes] = {}


class _Pooled(nn.Module):
    """Takes a contract's windows one group at a time, so that memory does not grow with its length."""

    def __init__(self, encoder: GraphEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(
        self, input_ids: Tensor, position_ids: Tensor, roles: Tensor, mask: Tensor, earlier: Tensor
    ) -> tuple[Tensor, Tensor]:
        states = torch.cat([earlier, self.encoder(input_ids, position_ids, roles, mask)[:, 0]])
        return states, pool(states)


def export_encoder(encoder: GraphEncoder, folder: Path) -> None:
    """Tracing takes seconds, and a search fits on one encoder many times, so the last graphs are kept."""
    described = encoder.roberta.config.to_json_string().encode()
    key = hashlib.sha256(described + save(encoder.state_dict())).digest()
    graph = _RECENT.pop(key, None) or _trace(encoder)
    _RECENT[key] = graph
    if len(_RECENT) > _GRAPHS_KEPT:
        del _RECENT[next(iter(_RECENT))]
    (folder / GRAPH_FILE).write_bytes(graph)


def _trace(encoder: GraphEncoder) -> bytes:
    example = Window([START, NODE, NODE, END], [1, 2], [2, 3], [0, 1], [0], [1])
    batch = [torch.from_numpy(array) for array in collate([example] * 3)]
    earlier = torch.zeros(2, encoder.roberta.config.hidden_size)
    free = torch.export.Dim.DYNAMIC
    rows, slots = {0: free}, {0: free, 1: free}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            _Pooled(encoder).cpu().eval(),
            (*batch, earlier),
            input_names=[*Batch._fields, EARLIER_STATES],
            output_names=["window_states", "contract_embedding"],
            dynamic_shapes=(slots, slots, slots, {**slots, 2: free}, rows),
            verbose=False,
        )
    model = program.model_proto
    # The exporter records stack traces, which hold the paths of the machine that trained the model.
    for part in (
        model.graph,
        *model.graph.node,
        *model.graph.value_info,
        *model.graph.input,
        *model.graph.output,
    ):
        del part.metadata_props[:]
    return model.SerializeToString()
