"""The overall scores as a table for the terminal."""

import pyarrow as pa

from silic.evaluation.rows import FIVE_FOLDS, PAPER_SPLIT, Row

PROTOCOLS = {
    FIVE_FOLDS: "five folds by household",
    PAPER_SPLIT: "one 80/20 split by household",
}
_HEADINGS = {
    "accuracy": "accuracy",
    "weighted_f1": "weighted F1",
    "auc": "AUC",
    "calibration_error": "calibration",
    "skill": "skill",
}


def summary(rows: pa.Table) -> str:
    groups: dict[tuple[str, str], dict[str, dict[str, Row]]] = {}
    for row in rows.to_pylist():
        if row["experiment"] in PROTOCOLS and row["class"] is None:
            methods = groups.setdefault((row["attribute"], row["experiment"]), {})
            methods.setdefault(row["method"], {})[row["metric"]] = row
    blocks = []
    for (attribute, experiment), methods in groups.items():
        lines = [_line("method", "n", list(_HEADINGS.values()), "95% interval")]
        for method, scores in methods.items():
            values = [_number(scores.get(metric, {}).get("value")) for metric in _HEADINGS]
            skill = scores["skill"]
            interval = f"{_number(skill['lower'])} to {_number(skill['upper'])}"
            lines.append(_line(method, str(skill["n"]), values, interval))
        blocks.append("\n".join([f"{attribute}, in {PROTOCOLS[experiment]}", *lines]))
    return "\n\n".join(blocks) or "No attribute had enough labels to score."


def _line(method: str, n: str, values: list[str], interval: str) -> str:
    widths = (max(len(heading), 6) for heading in _HEADINGS.values())
    cells = "  ".join(value.rjust(width) for value, width in zip(values, widths, strict=True))
    return f"  {method:<16} {n:>6}  {cells}  {interval}"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
