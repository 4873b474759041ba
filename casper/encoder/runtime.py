"""Runs an exported encoder without torch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from casper.encoder.inputs import Window, collate, group_by_length

GRAPH_FILE = "encoder.onnx"
EARLIER_STATES = "earlier_states"
_SLOTS_PER_GROUP = 512


class ExportedEncoder:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # one contract is too little work to share
        graph = (folder / GRAPH_FILE).read_bytes()
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._width = self._session.get_inputs()[-1].shape[1]

    def embed(self, windows: Sequence[Window]) -> np.ndarray:
        """The embedding of one contract, which is zeros if it has no window."""
        states = np.zeros((0, self._width), np.float32)
        embedding = np.zeros(2 * self._width, np.float32)
        for group in group_by_length([window.slots for window in windows], _SLOTS_PER_GROUP):
            batch = collate([windows[position] for position in group])
            states, embedding = self._session.run(None, {**batch._asdict(), EARLIER_STATES: states})
        return embedding
