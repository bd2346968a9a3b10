"""Check the interval of the gap in transit share between low and high incomes.

python benchmarks/intervals.py FOLDER, where FOLDER holds trips, persons, zones and labels as CSV.
Each draw keeps the labels of some households and refits the panel model on them. The truth is the
gap with every label.
"""

import tempfile
from pathlib import Path

import click
import duckdb
import numpy as np
import pyarrow as pa

from silic.attributes.model import load_model
from silic.panel import refinement
from silic.panel.people import People
from silic.panel.profiles import profile_people
from silic.planning.estimates import travel_by_group
from silic.settings import Settings
from silic.warehouse.build import build

INCOME = "income_band"
CLASSES = {INCOME: load_model().classes[INCOME]}
# A journey's legs end in change_mode, all but the last. It is by transit if any leg is.
JOURNEYS = """
    with legs as (
        select *, count(*) filter (dest_purpose is distinct from 'change_mode') over (
            partition by person_id order by depart_time, arrive_time, dest_purpose
            rows between unbounded preceding and 1 preceding
        ) as journey
        from trips_enriched where depart_time is not null
    )
    select
        person, if(bool_or(mode = 'transit'), 'transit', 'other') as mode, 'other' as purpose,
        hour(min(depart_time)) as hour, 1 as n_trips, null::double as miles
    from legs join people using (person_id)
    group by person, journey
    having isodow(min(depart_time) - interval 3 hour) < 6
"""


def read_survey(folder: Path) -> tuple[People, np.ndarray, pa.Table]:
    """The people who gave their income, their numbers of days, and their journeys."""
    with tempfile.TemporaryDirectory() as scratch:
        path = f"{scratch}/intervals.duckdb"
        inputs = {name: str(folder / f"{name}.csv") for name in ("trips", "persons", "zones")}
        build(Settings(database=path, **inputs))
        with duckdb.connect(path) as database:
            database.read_csv(str(folder / "labels.csv"), all_varchar=True).create("answers")
            chances = ", ".join(f"p_{INCOME}_{name}" for name in CLASSES[INCOME])
            database.execute(f"""
                create table people as select
                    person_id, row_number() over (order by person_id) - 1 as person, n_days, weight,
                    dense_rank() over (order by household_id) as household, [{chances}] as chances,
                    list_position({CLASSES[INCOME]}, {INCOME}) - 1 as label
                from person_attributes join answers using (person_id)
                where status = 'ok' and {INCOME} is not null and weight > 0
            """)
            own = database.sql("from people order by person").fetchnumpy()
            query = "from int_silic__model_inputs semi join people using (person_id)"
            days = database.sql(query).order("person_id, day").to_arrow_table().combine_chunks()
            journeys = database.sql(JOURNEYS).to_arrow_table()
    starts = np.unique(days["person_id"].to_pylist(), return_index=True)[1]
    people = People(
        profile=profile_people(days.to_batches()[0], np.append(starts, len(days))),
        probabilities={INCOME: np.stack(own["chances"]).astype(float)},
        llm_probabilities={},
        zone_shares={},
        household=own["household"],
        weight=own["weight"],
        labels={INCOME: own["label"]},
        is_panel=np.zeros(len(starts), bool),
    )
    return people, own["n_days"], journeys


def panel_probabilities(people: People, is_labelled: np.ndarray, seed: int) -> np.ndarray:
    shares = {INCOME: people.probabilities[INCOME].mean(axis=0)}
    model, unseen = refinement.fit(people.take(is_labelled), CLASSES, shares, seed)
    chances = model.predict(people)[INCOME]
    chances[is_labelled] = unseen[INCOME]
    return chances


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--draws", default=100)
@click.option("--labelled", default=0.3, help="The share of households that keep their labels.")
def main(folder: Path, draws: int, labelled: float) -> None:
    people, n_days, journeys = read_survey(folder)
    households, labels = np.unique(people.household), people.labels[INCOME]

    def gap(chances: np.ndarray, known: np.ndarray | bool, weight: np.ndarray) -> list[float]:
        """In points, with its interval."""
        table = pa.table(
            {
                "zone_id": pa.nulls(len(labels), pa.string()),
                "household": people.household,
                "weight": weight,
                "n_days": n_days,
                "probabilities": chances.tolist(),
                "labels": np.where(known, labels, -1)[:, None].tolist(),
            }
        )
        wanted = (CLASSES[INCOME][0], "transit", "trip_share")
        rows = travel_by_group(table, journeys.to_batches(), CLASSES, {"mode"}).to_pylist()
        (row,) = (row for row in rows if (row["class"], row["category"], row["measure"]) == wanted)
        return [100 * (row[name] or np.nan) for name in ("gap", "gap_lower", "gap_upper")]

    weights = {"Equal weights": np.ones(len(labels)), "The survey's weights": people.weight}
    results: dict[str, dict[str, list[list[float]]]] = {title: {} for title in weights}
    for seed in range(draws):
        chosen = np.random.default_rng(seed).permutation(households)
        known = np.isin(people.household, chosen[: round(labelled * len(households))])
        chances = panel_probabilities(people, known, seed)
        for title, weight in weights.items():
            for name, result in {
                "probabilities alone": gap(chances, False, weight),
                "labelled people alone": gap(chances, known, weight * known),
                "corrected": gap(chances, known, weight),
            }.items():
                results[title].setdefault(name, []).append(result)

    print(f"{len(labels)} people in {len(households)} households, {draws} draws")
    for title, weight in weights.items():
        truth = gap(people.probabilities[INCOME], True, weight)[0]
        print(f"{title}: the true gap is {truth:.2f} points")
        for name, own in results[title].items():
            value, lower, upper = np.array([row for row in own if np.isfinite(row).all()]).T
            print(
                f"  {name:<22} bias {value.mean() - truth:+.2f} "
                f"(standard error {value.std() / len(value) ** 0.5:.2f})  "
                f"coverage {((lower <= truth) & (truth <= upper)).mean():.1%}  "
                f"width {(upper - lower).mean():.2f}  hidden {draws - len(value)}"
            )


if __name__ == "__main__":
    main()
