"""Write the paper's tables and figures for the user's data, beside the published values."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from silic.errors import SilicError
from silic.evaluation.baselines import LEARNERS, TOP_PERCENT
from silic.evaluation.experiments import FIGURES, PERCENTS, curve_metric
from silic.evaluation.methods import METHODS, REWARD_VARIANTS
from silic.evaluation.metrics import CLASS_METRICS
from silic.evaluation.rows import (
    CONTEXT_STATISTICS,
    EVALUATION,
    FEATURE_SELECTION,
    FILTERS,
    KEY,
    PAPER_SPLIT,
    REWARD_ABLATION,
    Row,
    RowKey,
    published,
)

_COMPARISONS = {1: "gender", 2: "age_band", 7: "employment", 8: "income_band"}
_OVERALL = ("accuracy", "weighted_f1")
_REASONINGS = ("llm_plain", "llm_cot", "llm_ccr")
_TITLES = METHODS | REWARD_VARIANTS
_HEADINGS = {"f1": "F1", "weighted_f1": "Weighted F1", "kl": "KL", "l1": "L1"}
_INTRODUCTION = """# The paper's experiments on your data

Each cell has your value, and in brackets the published one. A dash is a value that could not be
computed here. The published values are from 617 people of the 2017 Puget Sound survey, 124 of them
tested, with GPT-4o as the LLM. The paper's class rows for SILIC in table 7 are garbled, and left
out. The CSV files add 95% intervals and counts."""


def write_paper(rows: pa.Table, lacking: list[str], folder: Path) -> list[Path]:
    """Write paper.md, a CSV file for each table, and the figures. Return their paths."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return _write(rows.to_pylist(), list(lacking), folder)
    except OSError as error:
        raise SilicError(f"Cannot write in {folder}: {error.strerror}. Choose another.") from None


def _write(rows: list[Row], lacking: list[str], folder: Path) -> list[Path]:
    ours = {tuple(row[name] for name in KEY): row for row in rows}
    blank = dict.fromkeys(EVALUATION.names)
    both = ours | {
        key: blank | dict(zip(KEY, key, strict=True)) | {"published": value}
        for key, value in published().items()
        if key not in ours and key[0] != FILTERS
    }
    sections, paths = [], []
    for name, (title, own, labels) in _tables(list(both.values())).items():
        if all(row["value"] is None for row in own):
            lacking.append(f"{title} has no value from your data.")
        paths.append(folder / f"{name}.csv")
        with paths[-1].open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, EVALUATION.names)
            writer.writeheader()
            writer.writerows(own)
        sections.append(f"## {title}\n\n{_markdown(own, labels)}")
    for number, attribute in FIGURES.items():
        path, title = folder / f"figure_{number}.png", f"Figure {number}: {attribute}"
        if _draw(ours, attribute, path):
            paths.append(path)
            sections.append(f"## {title}\n\n![F1 by the share of features kept]({path.name})")
        else:
            path.unlink(missing_ok=True)
            lacking.append(f"{title} has no value from your data.")
    if lacking:
        sections.insert(0, "## What is lacking\n\n" + "\n".join(f"- {line}" for line in lacking))
    page = folder / "paper.md"
    page.write_text("\n\n".join([_INTRODUCTION, *sections]) + "\n", encoding="utf-8")
    return [page, *paths]


def _tables(rows: list[Row]) -> dict[str, tuple[str, list[Row], Sequence[str]]]:
    """Each file's title, its rows, and the columns that label a line of it."""

    def of(experiment: str) -> list[Row]:
        own = [row for row in rows if row["experiment"] == experiment]
        seen = [None, *_TITLES, *dict.fromkeys(row[name] for row in own for name in KEY[2:4])]
        return sorted(own, key=lambda row: [seen.index(row[name]) for name in KEY[1:4]])

    scores = [row for row in of(PAPER_SPLIT) if row["metric"] in (*_OVERALL, *CLASS_METRICS)]
    reasonings = [
        row
        for row in scores
        if row["method"] in _REASONINGS
        and row["metric"] in _OVERALL
        and row["attribute"] in (_COMPARISONS[1], _COMPARISONS[2])
    ]
    tables: dict[int, tuple[str, list[Row], Sequence[str]]] = {
        3: ("guidance of the reward", of(REWARD_ABLATION), ["method"]),
        4: ("ways of reasoning", reasonings, ["method", "attribute"]),
        6: ("context", of(CONTEXT_STATISTICS), ["attribute", "class"]),
    }
    compared = [row for row in scores if row["method"] not in _REASONINGS[:-1]]
    for number, attribute in _COMPARISONS.items():
        own = [row for row in compared if row["attribute"] == attribute]
        tables[number] = (attribute, own, ["method", "class"])
    return {"filters": ("The count after each filter", of(FILTERS), ["attribute"])} | {
        f"table_{number}": (f"Table {number}: {title}", own, labels)
        for number, (title, own, labels) in sorted(tables.items())
    }


def _markdown(rows: list[Row], labels: Sequence[str]) -> str:
    if not rows:
        return "Nothing was counted."
    lines: dict[tuple[str, ...], dict[str, str]] = {}
    for row in rows:
        names = [_TITLES[row[name]] if name == "method" else row[name] or "all" for name in labels]
        cell = _number(row["value"], row["metric"])
        if row["published"] is not None:
            cell += f" ({_number(row['published'], row['metric'])})"
        lines.setdefault(tuple(names), {})[row["metric"]] = cell
    metrics = list(dict.fromkeys(row["metric"] for row in rows))
    first = ["filter"] if rows[0]["experiment"] == FILTERS else labels
    headings = [_HEADINGS.get(name, name.capitalize()) for name in (*first, *metrics)]
    body = [[*names, *(cells.get(name, "") for name in metrics)] for names, cells in lines.items()]
    return "\n".join(map(_line, [headings, ["---"] * len(headings), *body]))


def _line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _number(value: float | None, metric: str) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if metric in ("people", "trips") or value >= 1000 else f"{value:.3f}"


def _draw(rows: dict[RowKey, Row], attribute: str, path: Path) -> bool:
    """Whether there was a curve to draw."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4), dpi=150, layout="constrained")
    axes = figure.subplots()
    for learner in LEARNERS:
        keys = [(FEATURE_SELECTION, learner, attribute, None, curve_metric(p)) for p in PERCENTS]
        if keys[0] in rows:
            axes.plot(PERCENTS, [rows[key]["value"] for key in keys], "o-", label=METHODS[learner])
    if not axes.lines:
        return False
    axes.axvline(TOP_PERCENT, color="grey", linestyle=":", label="Used in the tables")
    axes.set(title=attribute, xlabel="Features kept, by ANOVA (%)", xticks=PERCENTS)
    axes.set_ylabel("Weighted F1, five folds of the training part")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path)
    return True
