"""An evaluation's figures as a small table."""

from typing import Any

_COLUMNS = ("f1", "precision", "recall", "auprc", "false_alarm_rate", "not_assessed")


def figures_table(figures: dict[str, Any]) -> str:
    rows = {"casper": figures} | {
        name: row for name, row in figures.items() if isinstance(row, dict) and "f1" in row
    }
    widths = {column: max(len(column), 5) + 2 for column in _COLUMNS}
    lines = [
        f"{figures['rows']} rows".ljust(16) + "".join(column.rjust(width) for column, width in widths.items())
    ]
    for name, row in rows.items():
        lines.append(
            name.ljust(16) + "".join(f"{row[column]:{width}.3f}" for column, width in widths.items())
        )
    return "\n".join(lines)
