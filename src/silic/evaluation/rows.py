"""The table `evaluation`, the paper's published values, and the rows that need no classifier."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from silic.arrays import Floats
from silic.evaluation.metrics import Key, Score, bootstrap
from silic.inputs.contract import CONTEXT

FIVE_FOLDS, PAPER_SPLIT = "five_folds", "paper_split"
FEATURE_SELECTION, REWARD_ABLATION = "feature_selection", "reward_ablation"
CONTEXT_STATISTICS, FILTERS, LACKING = "context", "filters", "lacking"

KEY = ("experiment", "method", "attribute", "class", "metric")
EVALUATION = pa.schema(
    [
        *((name, pa.string()) for name in KEY),
        *((name, pa.float64()) for name in Score._fields),
        ("n", pa.int64()),
        ("published", pa.float64()),
        ("note", pa.string()),
    ]
)

Row = dict[str, Any]
RowKey = tuple[str | None, ...]


@cache
def published() -> dict[RowKey, float]:
    """The paper's tables 1 to 4 and 6 to 8, less the garbled class rows of SILIC in table 7."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8", newline="") as file:
        return {
            tuple(line[name] or None for name in KEY): float(line["published"])
            for line in csv.DictReader(file)
        }


def row(key: RowKey, score: Score | float, n: int | None) -> Row:
    numbers = score if isinstance(score, Score) else Score(score, math.nan, math.nan)
    values = {name: own if math.isfinite(own) else None for name, own in numbers._asdict().items()}
    return dict(zip(KEY, key, strict=True)) | values | {"n": n, "published": published().get(key)}


def as_table(rows: Iterable[Row]) -> pa.Table:
    return pa.Table.from_pylist(list(rows), EVALUATION)


def lacking_rows(sentences: Iterable[str]) -> pa.Table:
    """A row for each thing that could not be run."""
    return as_table({"experiment": LACKING, "note": sentence} for sentence in sentences)


def reward_rows(variants: Mapping[str, tuple[Floats, Floats]], seed: int = 0) -> pa.Table:
    """Table 3, from each person's KL and L1 under any of REWARD_VARIANTS. NaN is left out."""
    rows = []
    for variant, pair in variants.items():
        values = np.column_stack(pair)
        values = values[np.isfinite(values).all(axis=1)]

        def means(weights: Floats, values: Floats = values) -> dict[Key, Floats]:
            kl, l1 = (weights @ values).T / len(values)
            return {("kl", None): kl, ("l1", None): l1}

        scores = bootstrap(means, np.arange(len(values)), seed) if len(values) else {}
        for (metric, _), score in scores.items():
            rows.append(row((REWARD_ABLATION, variant, None, None, metric), score, len(values)))
    return as_table(rows)


def context_rows(features: pa.Table) -> pa.Table:
    """Table 6, from whichever context columns have values."""
    rows = []
    for name in CONTEXT:
        values = features[name].drop_null() if name in features.column_names else []
        if not len(values):
            continue
        statistics: dict[tuple[str | None, str], Any]
        if name == "housing_type":
            kinds = sorted(pc.unique(values).to_pylist())
            statistics = {(kind, "share"): pc.mean(pc.equal(values, kind)) for kind in kinds}
        elif name == "urban":
            statistics = {(None, "share"): pc.mean(values)}
        else:
            statistics = {(None, "mean"): pc.mean(values), (None, "std"): pc.stddev(values, ddof=1)}
        rows += [
            row((CONTEXT_STATISTICS, None, name, *key), float(value.as_py()), len(values))
            for key, value in statistics.items()
            if value.is_valid
        ]
    return as_table(rows)


def filter_rows(steps: Sequence[tuple[str, int, int]]) -> pa.Table:
    """The people and trips left after each named filter. The paper gives only the last counts."""
    rows = [
        row((FILTERS, None, name, None, metric), count, people)
        for name, people, trips in steps
        for metric, count in (("people", people), ("trips", trips))
    ]
    for last in rows[-2:]:
        last["published"] = published()[FILTERS, None, None, None, last["metric"]]
    return as_table(rows)
