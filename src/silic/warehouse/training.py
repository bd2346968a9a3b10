"""Train a model on a survey, through the SQL and IRL that serve predictions."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from silic.attributes.features import day_features
from silic.attributes.learning import (
    HIDDEN_SHARES,
    HIDDEN_SHARES_IF_INFERRED,
    Examples,
    fit_network,
)
from silic.attributes.model import Classes, Model
from silic.errors import SilicError
from silic.inputs.contract import CONTEXT
from silic.inputs.quoting import identifier
from silic.irl.diaries import Diaries, read_days
from silic.irl.fit import fit_population
from silic.settings import Settings
from silic.warehouse.build import build
from silic.warehouse.training_copies import copy_people, learn_purposes

MIN_HOUSEHOLDS = 10
_DAY = ("diary.", "hours.", "mode.", "duration.", "distance.")
_HOME = tuple(f"{name}." for name in CONTEXT)
# Whether a network scores weekdays, whether their purposes are inferred, and what it reads. The
# reward and the context count once, on the weekdays. Rewards fitted to GPS see days at home, which
# no surveyed traveller has, so they are not read beside inferred purposes.
_NETWORKS = {
    "weekday": (True, False, (*_DAY, *_HOME, "reward.")),
    "weekend": (False, False, _DAY),
    "inferred_weekday": (True, True, (*_DAY, *_HOME)),
    "inferred_weekend": (False, True, _DAY),
}


def train(settings: Settings, name: str, report: Callable[[str], object] = lambda _: None) -> Model:
    """Train on the inputs and labels of `settings`, in a database of its own."""
    with tempfile.TemporaryDirectory(prefix="silic-") as scratch:
        settings = settings.model_copy(update={"database": f"{scratch}/training.duckdb"})
        report("Reading the survey")
        build(settings, select=["+int_silic__diaries", "+int_silic__labels"])
        with duckdb.connect(settings.database) as connection:
            classes = _labelled_classes(connection)
            model = _fit_prior(connection, name)
            report("Learning purposes")
            purposes, purpose_score = learn_purposes(connection, model.purposes, settings.seed)
            copy_people(connection, settings.seed)

        report("Fitting rewards, with purposes as given, blurred and inferred")
        model.save(Path(scratch, "prior.json"))
        blurred = Settings(
            database=settings.database,
            model=f"{scratch}/prior.json",
            max_iterations=settings.max_iterations,
            trips="training_trips",
            persons="training_persons",
        )
        build(blurred, select=["+int_silic__model_inputs"])
        with duckdb.connect(settings.database) as connection:
            examples, is_weekday, is_inferred = _read_examples(connection, classes)

    if rare := _rare_class(examples.take(is_weekday), classes):
        raise SilicError(
            f"labels: fewer than {MIN_HOUSEHOLDS} households in {settings.labels} have {rare}, "
            "a weekday of trips and a weight above zero. Add labels, or leave that column out."
        )
    parts: dict[str, Any] = {"classes": classes, "purposes": purposes}
    card: dict[str, Any] = {"seed": settings.seed, "purposes": purpose_score}
    for part, (weekday, inferred, groups) in _NETWORKS.items():
        own = examples.take((is_weekday == weekday) & (is_inferred == inferred))
        if _rare_class(own, classes):
            continue
        report(f"Training on {part.replace('_', ' ')}s")
        parts[part], card[part] = fit_network(
            own._replace(features={n: x for n, x in own.features.items() if n.startswith(groups)}),
            classes,
            settings.seed,
            as_evidence=not weekday,
            hidden_shares=HIDDEN_SHARES_IF_INFERRED if inferred else HIDDEN_SHARES,
        )
    shares = {attribute: scores["class_shares"] for attribute, scores in card["weekday"].items()}
    return model.model_copy(update=parts | {"class_shares": shares, "card": card})


def _labelled_classes(connection: duckdb.DuckDBPyConnection) -> Classes:
    facts = json.loads(connection.sql("select facts from stg_silic__settings").fetchall()[0][0])
    return {
        a: names for a, names in facts["classes"].items() if a in facts["own_columns"]["labels"]
    }


def _fit_prior(connection: duckdb.DuckDBPyConnection, name: str) -> Model:
    rows = connection.sql("select activities from int_silic__diaries").to_arrow_table()
    if not len(rows):
        raise SilicError("trips: nobody has a trip on a weekday. Training needs weekdays.")
    days = read_days(rows["activities"].combine_chunks())
    prior = fit_population(Diaries(days, np.array([0, len(days)])))
    return Model(
        name=name,
        reward_mean=prior.mean.round(5).tolist(),
        reward_sigma=prior.sigma,
        transitions=prior.transitions.round(8).tolist(),
    )


def _read_examples(
    connection: duckdb.DuckDBPyConnection, classes: Classes
) -> tuple[Examples, np.typing.NDArray[np.bool_], np.typing.NDArray[np.bool_]]:
    named = (f"persons.{identifier(attribute)} as label_{attribute}" for attribute in classes)
    table = connection.sql(f"""
        select
            inputs.*, persons.person, persons.household, persons.is_original,
            persons.is_inferred,
            coalesce(persons.weight, (select avg(weight) from training_persons), 1) as weight,
            {", ".join(named)}
        from int_silic__model_inputs as inputs
        join training_persons as persons using (person_id)
        order by person_id, day
    """).to_arrow_table()
    days = pa.concat_batches(table.to_batches())

    def column(name: str) -> Any:
        return days[name].to_numpy(zero_copy_only=False)

    labels = {
        attribute: np.select(
            [column(f"label_{attribute}") == n for n in names], range(len(names)), -1
        )
        for attribute, names in classes.items()
    }
    others = map(column, ("person", "household", "weight", "is_original"))
    return (
        Examples(day_features(days), labels, *others),
        column("is_weekday"),
        column("is_inferred"),
    )


def _rare_class(examples: Examples, classes: Classes) -> str | None:
    for attribute, names in classes.items():
        for position, name in enumerate(names):
            chosen = (examples.labels[attribute] == position) & (examples.weight > 0)
            if len(np.unique(examples.household[chosen])) < MIN_HOUSEHOLDS:
                return f"{attribute} = {name}"
    return None
