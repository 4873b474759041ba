"""Runs an exported encoder without torch."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime

from casper.encoder.inputs import Window, WindowKey, collate

GRAPH_FILE = "encoder.onnx"
EARLIER_STATES = "earlier_states"
_WINDOWS_KEPT = 8192


class ExportedEncoder:
    """Most functions recur from contract to contract, so their states are kept.

    Each window is run alone. With no padding, its state is the same to the last bit wherever it occurs.
    """

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # one window is too little work to share
        graph = (folder / GRAPH_FILE).read_bytes()
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._no_states = np.zeros((0, self._session.get_inputs()[-1].shape[1]), np.float32)
        self._state = lru_cache(_WINDOWS_KEPT)(lambda key: self._run(key, self._no_states)[0])

    def embed(self, windows: Sequence[Window]) -> np.ndarray:
        """The embedding of one contract, which is zeros if it has no window."""
        if not windows:
            return np.zeros(2 * self._no_states.shape[1], np.float32)
        # The graph pools as it encodes a window, so the shortest is run again for that.
        shortest, *others = sorted((window.key for window in windows), key=lambda key: (len(key[0]), key))
        return self._run(shortest, np.concatenate([self._no_states, *map(self._state, others)]))[1]

    def _run(self, key: WindowKey, earlier: np.ndarray) -> list[np.ndarray]:
        batch = collate([Window(*map(list, key))])
        return self._session.run(None, {**batch._asdict(), EARLIER_STATES: earlier})
