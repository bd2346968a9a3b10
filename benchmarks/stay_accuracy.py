"""Score stays and homes against the truth, beside trackintel if it is installed.

docs/accuracy.md describes the scores and the folders.
"""

import argparse
from collections.abc import Callable
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from silic.gps.earth import to_space
from silic.gps.fixes import MAX_ACCURACY_M
from silic.gps.places import Places, find_places
from silic.gps.tables import find_stays
from silic.gps.traces import read_traces
from silic.simulator import simulate
from silic.stages import person_offsets

# People, ping seconds, motion-triggered.
PHONES = {
    "1 Hz": (5, 1, False),
    "Every minute": (100, 60, False),
    "Motion-triggered, 15 s": (100, 15, True),
    "Irregular, mean 5 min": (100, 300, False),
    "Irregular, mean 15 min": (100, 900, False),
    "Irregular, mean 1 h": (100, 3600, False),
}


def seconds(column: pa.ChunkedArray) -> np.ndarray:
    return column.to_numpy().astype("datetime64[s]").astype(np.int64)


def of_person(table: pa.Table, person: pa.Scalar) -> pa.Table:
    return table.filter(pc.field("person_id") == person)


def spans(table: pa.Table) -> np.ndarray:
    return np.column_stack([seconds(table["started_at"]), seconds(table["ended_at"])])


def overlaps(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    ends = np.minimum(one[:, None, 1], other[:, 1])
    return np.maximum(ends - np.maximum(one[:, None, 0], other[:, 0]), 0)


def score(found: pa.Table, stays: pa.Table, known: pa.Table | None = None) -> str:
    """Stays that lie mostly outside `known` time are not counted."""
    n_right = n_found = n_true = 0
    for person in stays["person_id"].unique():
        ours, true = spans(of_person(found, person)), spans(of_person(stays, person))
        true = true[np.diff(true)[:, 0] >= 300]
        if known is not None:
            inside = overlaps(ours, spans(of_person(known, person))).sum(axis=1)
            ours = ours[inside >= np.diff(ours)[:, 0] / 2]
        shared = overlaps(ours, true)
        n_right += (shared > (np.diff(ours) + np.diff(true).T - shared) / 2).any(axis=0).sum()
        n_found, n_true = n_found + len(ours), n_true + len(true)
    precision, recall = n_right / max(n_found, 1), n_right / n_true
    return (
        f"F1 {2 * n_right / (n_found + n_true):.2f}, precision {precision:.2f}, recall {recall:.2f}"
    )


def trackintel_stays(points: pa.Table, **options: float) -> pa.Table:
    import geopandas
    import trackintel

    frame = points.to_pandas().rename(columns={"person_id": "user_id"})
    if frame["tracked_at"].dt.tz is None:
        frame["tracked_at"] = frame["tracked_at"].dt.tz_localize("UTC")
    geometry = geopandas.points_from_xy(frame["lon"], frame["lat"], crs=4326)
    fixes = trackintel.Positionfixes(frame, geometry=geometry)
    _, stays = fixes.generate_staypoints(**options)
    names = {"user_id": "person_id", "started_at": "started_at", "finished_at": "ended_at"}
    return pa.table({ours: stays[theirs].to_numpy() for theirs, ours in names.items()})


def accurate(points: pa.Table) -> pa.Table:
    return points.filter(pc.field("accuracy_m") <= MAX_ACCURACY_M)


def detectors() -> dict[str, Callable[[pa.Table], pa.Table]]:
    peers = {
        "trackintel, defaults": trackintel_stays,
        "trackintel, our accuracy filter and gap": lambda points: trackintel_stays(
            accurate(points), gap_threshold=24 * 60, include_last=True
        ),
    }
    return {"silic": find_stays} | (peers if find_spec("trackintel") else {})


def settle(people: pa.ChunkedArray, **columns: object) -> tuple[Places, np.ndarray]:
    """Find the places of visits that state nothing."""
    blank = {name: pa.nulls(len(people)) for name in ("purpose", "home_lat", "home_lon")}
    visits = pa.table({"person_id": people} | blank | columns).combine_chunks().to_batches()[0]
    offsets = person_offsets(visits)
    return find_places(visits, offsets), offsets


def home_errors(found: pa.Table, homes: dict[str, list[float]], utc_offset: int = 0) -> np.ndarray:
    arrival, leaving = (spans(found) + utc_offset).T
    places, offsets = settle(
        found["person_id"], arrival=arrival, leaving=leaving, lat=found["lat"], lon=found["lon"]
    )
    true = np.array([homes[person] for person in found["person_id"].take(offsets[:-1]).to_pylist()])
    return np.linalg.norm(to_space(places.home_lat, places.home_lon) - to_space(*true.T), axis=1)


def real_traces(folder: Path) -> None:
    points, episodes = (pyarrow.csv.read_csv(folder / f"{n}.csv") for n in ("points", "episodes"))
    stays = episodes.filter(pc.field("kind") == "stay")
    known = episodes.filter(pc.field("kind") != "unknown")
    for name, detect in detectors().items():
        print(f"{name}: {score(detect(points), stays, known)}")
    # The truth has no coordinates: a home is the median of the fixes taken there.
    homes = {}
    for person in stays["person_id"].unique():
        own = accurate(of_person(points, person))
        at_home = spans(of_person(stays, person).filter(pc.field("place_role") == "home"))
        time = seconds(own["tracked_at"])[:, None]
        own = own.filter(((time >= at_home[:, 0]) & (time <= at_home[:, 1])).any(axis=1))
        homes[person.as_py()] = [np.median(own["lat"]), np.median(own["lon"])]
    first_time = (folder / "points.csv").read_text().splitlines()[1].split(",")[1]
    utc_offset = int(datetime.fromisoformat(first_time).utcoffset().total_seconds())
    print("Metres from the true homes:", home_errors(find_stays(points), homes, utc_offset).round())


def survey_homes(folder: Path) -> None:
    """Real timings with made-up coordinates: only home, work and school are revisited."""
    trips = pyarrow.csv.read_csv(folder / "trips.csv")
    trips = trips.filter(pc.field("arrive_time") >= pc.field("depart_time"))
    trips = trips.sort_by([("person_id", "ascending"), ("depart_time", "ascending")])
    offsets = person_offsets(trips.combine_chunks().to_batches()[0])
    firsts, ends = offsets[:-1], offsets[1:]
    origin, destination = (trips[f"{end}_purpose"].to_numpy() for end in ("origin", "dest"))
    purpose = np.insert(destination, firsts, origin[firsts])
    spot = np.select([purpose == name for name in ("home", "work", "school")], [0, 1, 2], -1)
    spot = np.where(spot < 0, 3 + np.arange(len(spot)) % 5000, spot)
    places, offsets = settle(
        trips["person_id"].take(np.insert(np.arange(len(trips)), firsts, firsts)),
        arrival=np.insert(seconds(trips["arrive_time"]).astype(float), firsts, np.nan),
        leaving=np.insert(seconds(trips["depart_time"]).astype(float), ends, np.nan),
        lat=spot / 100,
        lon=np.ones(len(spot)),
    )
    was_home = np.logical_or.reduceat(spot == 0, offsets[:-1])
    is_right = np.abs(places.home_lat[was_home]) < 0.001
    print(f"{folder.name}: {is_right.mean():.1%} of {len(is_right):,} homes right")


def covered_share(points: pa.Table, n_days: int) -> float:
    points = accurate(points)
    zeros = np.zeros(len(points), np.int32)
    columns = {name: points[name].combine_chunks() for name in ("person_id", "lat", "lon")}
    columns |= {"instant": seconds(points["tracked_at"]) * 10**6, "utc_offset": zeros}
    batch = pa.record_batch(columns | {"row_digest": zeros})
    days = read_traces(batch, person_offsets(batch))["days"]
    return len(pc.list_flatten(days)) / n_days


def simulated_traces() -> None:
    for phone, (n_people, *sampling) in PHONES.items():
        tables, *chunks = simulate(n_people, 7, 1, *sampling)
        points, stays = pa.concat_tables(chunk["points"] for chunk in chunks), tables["true_stays"]
        at_home = stays.filter(pc.field("purpose") == "home").to_pylist()
        homes = {stay["person_id"]: [stay["lat"], stay["lon"]] for stay in at_home}
        found = find_stays(points)
        print(
            f"{phone}: {score(found, stays)}, "
            f"homes {(home_errors(found, homes) < 100).sum() / n_people:.0%}, "
            f"days covered {covered_share(points, 7 * n_people):.0%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--truth", type=Path, help="A folder with points.csv and episodes.csv.")
    parser.add_argument(
        "--surveys", type=Path, nargs="*", default=[], help="Folders with trips.csv."
    )
    arguments = parser.parse_args()
    if arguments.truth:
        real_traces(arguments.truth)
    for survey in arguments.surveys:
        survey_homes(survey)
    simulated_traces()
