"""An evaluation's figures as a small table."""

from typing import Any

_COLUMNS = ("f1", "precision", "recall", "auprc", "false_alarm_rate", "not_assessed")
_NAME_WIDTH = 24


def figures_table(figures: dict[str, Any]) -> str:
    parts = {f" at {share}": part for share, part in figures.get("label_fractions", {}).items()} or {
        "": figures
    }
    widths = {column: max(len(column), 5) + 2 for column in _COLUMNS}
    header = "".join(column.rjust(width) for column, width in widths.items())
    lines = [f"{figures['rows']} rows".ljust(_NAME_WIDTH) + header + "  f1, 95% interval"]
    for suffix, part in parts.items():
        others = {name: row for name, row in part.items() if isinstance(row, dict) and "rows" in row}
        for name, row in ({"casper": part} | others).items():
            cells = "".join(f"{row[column]:{width}.3f}" for column, width in widths.items())
            lines.append(
                (name + suffix).ljust(_NAME_WIDTH)
                + cells
                + "    {:.3f} to {:.3f}".format(*row["intervals"]["f1"])
            )
    lines.append("")
    if "macro_f1" in figures:
        lines.append(
            f"Over the classes, accuracy is {figures['accuracy']:.3f} and mean F1 {figures['macro_f1']:.3f}."
        )
    lines.append(f"{figures['near_copies_in_training']} of the rows have a near-copy in the training data.")
    return "\n".join(lines)
