"""Time stay detection against fastmob, on the same points in memory and the same cores.

fastmob is no dependency of silic: docs/speed.md says how to install it.
"""

import argparse
from functools import partial
from timeit import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from fastmob.preprocessing import stay_locations

from silic.gps.fixes import MAX_ACCURACY_M
from silic.gps.tables import find_stays
from silic.simulator import simulate


def simulated_points(n_points: int, ping_seconds: int) -> pa.Table:
    """fastmob has no filter for accuracy, so both are given accurate fixes only."""
    chunks = simulate(int(1.05 * n_points * ping_seconds / (7 * 86400)) + 1, 7, 1, ping_seconds)
    points = pa.concat_tables(chunk["points"] for chunk in chunks if "points" in chunk)
    points = points.filter(pc.field("accuracy_m") <= MAX_ACCURACY_M).drop_columns("accuracy_m")
    points = points.set_column(1, "tracked_at", points["tracked_at"].cast(pa.timestamp("us")))
    return points[:n_points].combine_chunks()


def compare(label: str, points: pa.Table) -> None:
    """Neither is told the order of the rows. Each time is the best of five."""
    names = {
        "uid_col": "person_id",
        "datetime_col": "tracked_at",
        "lat_col": "lat",
        "lng_col": "lon",
    }
    peer = partial(stay_locations, points, minutes_for_a_stop=5, spatial_radius_km=0.1, **names)
    ours, theirs = (
        len(points) / min(repeat(work, number=1, repeat=5)) / 1e6
        for work in (partial(find_stays, points), peer)
    )
    print(
        f"{label}: silic {ours:.1f}, fastmob {theirs:.1f} million a second: {ours / theirs:.1f} x"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=10_000_000)
    parser.add_argument("--ping-seconds", type=int, default=60)
    arguments = parser.parse_args()
    points = simulated_points(arguments.points, arguments.ping_seconds)
    numbers = points["person_id"].combine_chunks().dictionary_encode().indices.cast(pa.int64())
    for ids, table in {
        "Text": points,
        "Integer": points.set_column(0, "person_id", numbers),
    }.items():
        compare(f"{ids} ids, by person and time", table)
        compare(f"{ids} ids, by time", table.sort_by("tracked_at"))
        compare(
            f"{ids} ids, shuffled", table.take(np.random.default_rng(0).permutation(len(table)))
        )
