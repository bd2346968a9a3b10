"""Score a model and both rewards on a labelled survey that took no part in training.

python benchmarks/accuracy.py FOLDER, where FOLDER holds trips, persons, zones and labels as CSV.
"""

import tempfile
from pathlib import Path

import click
import duckdb
import numpy as np
from sklearn.metrics import roc_auc_score

from silic.attributes.model import Model, load_model
from silic.irl.diaries import Diaries
from silic.irl.fit import evaluate_rewards, fit_rewards
from silic.irl.rewards import Reward, paper_reward
from silic.settings import Settings
from silic.warehouse.build import build

REQUIRED = "person_id, depart_time, arrive_time"
COARSE = "if(dest_purpose in ('home', 'work'), dest_purpose, 'other') as dest_purpose"
HIDDEN = ", ".join(
    f"if({end} = 'home', {end}, null) as {end}" for end in ("origin_purpose", "dest_purpose")
)


def macro_auc(truth: np.ndarray, chances: np.ndarray) -> float:
    return float(np.mean([roc_auc_score(*pair) for pair in zip(truth.T, chances.T, strict=True)]))


def calibration_error(truth: np.ndarray, chances: np.ndarray) -> float:
    """The gap between probability and frequency in ten bins, averaged over people and classes."""
    gaps = [
        np.abs(np.bincount((chance * 10).astype(int), chance - actual)).sum() / len(chance)
        for actual, chance in zip(truth.T, chances.T, strict=True)
    ]
    return float(np.mean(gaps))


def score_attributes(database: duckdb.DuckDBPyConnection, labels: Path, model: str | None) -> None:
    database.register("labels", database.read_csv(str(labels), all_varchar=True))
    start = 0
    for attribute, names in load_model(model).classes.items():
        rows = database.sql(f"""
            select {attribute}, probabilities[{start + 1}:{start + len(names)}]
            from int_silic__scores join labels using (person_id)
            where {attribute} is not null order by person_id
        """).fetchall()
        start += len(names)
        truth = np.array([[label == name for name in names] for label, _ in rows])
        chances = np.array([own for _, own in rows])
        draws = np.random.default_rng(0).integers(len(rows), size=(300, len(rows)))
        low, high = np.quantile([macro_auc(truth[d], chances[d]) for d in draws], [0.025, 0.975])
        print(
            f"  {attribute:<12} n {len(rows)}  AUC {macro_auc(truth, chances):.3f} "
            f"({low:.2f} to {high:.2f})  "
            f"accuracy {(chances.argmax(1) == truth.argmax(1)).mean():.3f} "
            f"(largest class {truth.mean(0).max():.3f})  "
            f"calibration error {calibration_error(truth, chances):.3f}  "
            f"worst share {100 * np.abs((chances - truth).mean(0)).max():.1f} points off"
        )


def score_purposes(database: duckdb.DuckDBPyConnection) -> None:
    """Compare inferred purposes with `stated`, over the trips that do not go home."""
    database.execute("""
        create temporary table pairs as
        select
            person_id, replace(stated.dest_purpose, 'medical', 'personal_business') as truth,
            trips.dest_purpose as guess, truths.activity as true_activity,
            guesses.activity as guessed_activity
        from int_silic__trips as trips
        join stated using (person_id, trip_number)
        join silic_activities as truths on stated.dest_purpose = truths.purpose
        join silic_activities as guesses on trips.dest_purpose = guesses.purpose
        where stated.dest_purpose != 'home'
    """)
    pairs = database.table("pairs").fetchnumpy()
    levels = {"purpose": ("truth", "guess"), "activity": ("true_activity", "guessed_activity")}
    for level, (truth, guess) in levels.items():
        counts = np.unique(pairs[truth], return_counts=True)[1]
        print(
            f"  {level:<12} n {counts.sum()}  accuracy {np.mean(pairs[truth] == pairs[guess]):.3f}"
            f" (largest class {counts.max() / counts.sum():.3f})"
        )
    for activity in np.unique(pairs["true_activity"]):
        truth, guess = (pairs[column] == activity for column in levels["activity"])
        print(
            f"  {activity:<12} stated {truth.sum()}  inferred {guess.sum()}  "
            f"precision {(truth & guess).sum() / max(guess.sum(), 1):.3f}  "
            f"recall {guess[truth].mean():.3f}"
        )
    for employment, count, stated, inferred in database.sql("""
        select employment, count(*), avg(stated::int), avg(inferred::int)
        from (
            select person_id, bool_or(truth = 'work') as stated, bool_or(guess = 'work') as inferred
            from pairs group by person_id
        )
        join labels using (person_id)
        where employment is not null group by employment order by employment
    """).fetchall():
        print(
            f"  {employment:<12} n {count}  with work: stated {stated:.1%}  inferred {inferred:.1%}"
        )


def without_reward(path: str | None) -> Model:
    """The model with every person's reward held at the training mean."""
    model = load_model(path)
    scaling = model.weekday.scaling
    for number, name in enumerate(scaling.features):
        if name.startswith("reward."):
            scaling.spreads[number] = 1e12
    return model


def last_day_loss(people: list[list[str]], reward: Reward) -> float:
    """Log loss per decision on each person's last day, fitted without it."""
    earlier = Diaries.from_text([days[:-1] for days in people])
    policy = evaluate_rewards(earlier, reward, fit_rewards(earlier, reward).theta).policy
    last = Diaries.from_text([days[-1:] for days in people]).days
    travels = last[:, 1:] != last[:, :-1]
    is_first = (travels.cumsum(axis=1) == travels).astype(int)
    chance = policy[np.arange(len(last))[:, None], np.arange(23), last[:, :-1], is_first]
    return float(-np.log(np.where(travels, chance, 1 - chance)).mean())


def score_rewards(database: duckdb.DuckDBPyConnection, model: str | None) -> None:
    days = "select list(activities order by day) from int_silic__diaries group by person_id"
    people = [own for (own,) in database.sql(days).fetchall() if len(own) > 1]
    for name, reward in {"hourly": load_model(model).prior, "paper": paper_reward()}.items():
        count, kl, l1, converged, iterations = database.sql(f"""
            select count(*), avg(kl), avg(l1), avg(converged::int), median(iterations)
            from person_rewards where reward_model = '{name}'
        """).fetchall()[0]
        print(
            f"  {name + ' reward':<14} n {count}  KL {kl:.3f}  L1 {l1:.3f}"
            f"  converged {converged:.1%}  median iterations {iterations:.0f}"
            f"  last-day log loss {last_day_loss(people, reward):.3f} (n {len(people)})"
        )


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model")
@click.option("--min-days", default=2)
def main(folder: Path, model: str | None, min_days: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = f"{scratch}/accuracy.duckdb"
        with duckdb.connect(path) as database:
            trips = database.read_csv(str(folder / "trips.csv"), all_varchar=True)
            trips.select(f"{REQUIRED}, dest_purpose").create("required")
            trips.select(f"{REQUIRED}, {COARSE}").create("coarse")
            trips.select(f"* replace ({HIDDEN})").create("hidden")
            trips.select(f"{REQUIRED}, distance_miles, {HIDDEN}").create("like_gps")
            trips.filter("isodow(depart_time::timestamp - interval 3 hour) < 6").create("weekdays")
        blind = Path(scratch, "blind.json")
        without_reward(model).save(blind)
        everything = {name: str(folder / f"{name}.csv") for name in ("trips", "persons", "zones")}
        cases = {
            "Every column": everything | {"reward_model": "paper"},
            "Every column, weekday trips only": everything | {"trips": "weekdays"},
            "Every column, with the reward hidden": everything | {"model": str(blind)},
            "Required columns only": {"trips": "required"},
            "Required columns, with purposes home, work and other": {"trips": "coarse"},
            "Every column, with purposes inferred": everything | {"trips": "hidden"},
            "Times and distances, with purposes inferred": {"trips": "like_gps"},
        }
        for title, inputs in cases.items():
            build(Settings(database=path, min_days=min_days, **{"model": model} | inputs))
            print(title)
            with duckdb.connect(path) as database:
                score_attributes(database, folder / "labels.csv", model)
                if "reward_model" in inputs:
                    score_rewards(database, model)
                    database.execute("create table stated as from int_silic__trips")
                if inputs["trips"] == "like_gps":
                    score_purposes(database)


if __name__ == "__main__":
    main()
