"""What an evaluation gives: its figures, and the scores behind them."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from casper.metrics import precision_recall


class Outcome(NamedTuple):
    figures: dict[str, Any]
    labels: np.ndarray
    scores: dict[str, np.ndarray]

    def plot(self, path: Path) -> None:
        """Draw each model's precision against its recall."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6, 4.5), layout="constrained")
        axes = figure.subplots()
        for (name, scores), style in zip(self.scores.items(), ("-", "--", ":"), strict=False):
            precision, recall = precision_recall(self.labels, scores)
            axes.step([0, *recall], [*precision[:1], *precision] or [0], style, where="pre", label=name)
        axes.plot(self.figures["recall"], self.figures["precision"], "ko", label="at the threshold")
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
        axes.set_title(f"{len(self.labels):,} rows, {(self.labels == 1).sum():,} positive")
        axes.legend(loc="lower left")
        axes.grid(alpha=0.3)
        figure.savefig(path, dpi=150)
