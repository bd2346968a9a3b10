"""Train a model on a survey, through the SQL and IRL that serve predictions."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from silic.attributes.features import INFERRED_SHARE, IS_AT_HOME, day_features
from silic.attributes.learning import (
    HIDDEN_SHARES,
    HIDDEN_SHARES_IF_INFERRED,
    Examples,
    fit_network,
)
from silic.attributes.model import Classes, Model
from silic.errors import SilicError
from silic.inputs.contract import Contract
from silic.inputs.landing import Reader, land
from silic.inputs.values import is_given
from silic.irl.diaries import Diaries, read_days
from silic.irl.fit import fit_population
from silic.purposes.learning import fit_purposes
from silic.purposes.model import PurposeModel
from silic.settings import Settings
from silic.stages import person_offsets
from silic.warehouse.build import build
from silic.warehouse.prepare import declared_classes

MIN_HOUSEHOLDS = 10
# Each is a way in which users' purposes are poorer than a survey's: SQL for the poorer purpose.
_SOME_UNKNOWN = "if({purpose} in ('home', 'work') or {draw} >= 25, {purpose}, 'other')"
_HOME_AND_WORK = "if({purpose} in ('home', 'work'), {purpose}, 'other')"
_WITH_SCHOOL = "if({purpose} in ('home', 'work', 'school'), {purpose}, 'other')"
_ACTIVITIES = "(select activity from silic_activities where purpose = {purpose})"
BLURS = (_SOME_UNKNOWN, _SOME_UNKNOWN, _SOME_UNKNOWN, _HOME_AND_WORK, _WITH_SCHOOL, _ACTIVITIES)
# Copies with inferred purposes. They differ in the features that training hides.
N_INFERRED_COPIES = 3
_WEEKEND_GROUPS = ("diary.", "hours.", "mode.", "duration.", "distance.")
# Visit 0 is the place before a person's first trip.
_VISITS = """
    with trips as (
        select
            trips.*, given.origin_purpose,
            if(given.lacks_purpose, null, given.dest_purpose) as purpose
        from int_silic__trips as trips
        join stg_silic__trips as given using (person_id, row_digest)
        where given.left_out is null
    ),
    visits as (
        select
            person_id, trip_number as number, row_digest, purpose, travel_seconds, metres,
            departure + coalesce(travel_seconds, 0) as arrival, next_departure as leaving
        from trips
        union all by name
        select person_id, 0 as number, origin_purpose as purpose, departure as leaving
        from trips where trip_number = 1
    )
    select
        visits.*, 0 as place,
        dense_rank() over (order by coalesce('h' || household_id, 'p' || person_id)) as household
    from visits join int_silic__people using (person_id)
    order by person_id, number
"""


def train(
    settings: Settings, labels: str, name: str, report: Callable[[str], object] = lambda _: None
) -> Model:
    """Train on the inputs of `settings` and the file `labels`, in a database of its own."""
    with tempfile.TemporaryDirectory(prefix="silic-") as scratch:
        settings = settings.model_copy(update={"database": f"{scratch}/training.duckdb"})
        report("Reading the survey")
        build(settings, select=["+int_silic__diaries"])
        with duckdb.connect(settings.database) as connection:
            classes = _land_labels(connection, settings, labels)
            model = _fit_prior(connection, name)
            report("Learning purposes")
            purposes, purpose_score = _learn_purposes(connection, model.purposes, settings.seed)
            _blur_trips(connection, settings.seed)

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

    stated, inferred = (
        [examples.take(copies & days) for days in (is_weekday, ~is_weekday)]
        for copies in (~is_inferred, is_inferred)
    )
    if rare := _rare_class(stated[0], classes):
        raise SilicError(
            f"labels: fewer than {MIN_HOUSEHOLDS} households in {labels} have {rare}, a weekday "
            "of trips and a weight above zero. Add labels, or leave that attribute's column out."
        )
    parts: dict[str, Any] = {"classes": classes, "purposes": purposes}
    card: dict[str, Any] = {"seed": settings.seed, "purposes": purpose_score}
    for kind, (weekdays, weekends) in {"stated": stated, "inferred": inferred}.items():
        prefix, hidden_shares = "", HIDDEN_SHARES
        if kind == "inferred":
            prefix, hidden_shares = "inferred_", HIDDEN_SHARES_IF_INFERRED
            weekdays, weekends = _without_reward(weekdays), _without_reward(weekends)
        report(f"Training on weekdays, with purposes {kind}")
        parts[f"{prefix}weekday"], card[f"{prefix}weekday"] = fit_network(
            weekdays, classes, settings.seed, hidden_shares=hidden_shares
        )
        if not _rare_class(weekends, classes):
            report(f"Training on weekends, with purposes {kind}")
            # The reward and the context have been counted on the weekdays.
            own = {n: x for n, x in weekends.features.items() if n.startswith(_WEEKEND_GROUPS)}
            parts[f"{prefix}weekend"], card[f"{prefix}weekend"] = fit_network(
                weekends._replace(features=own), classes, settings.seed, True, hidden_shares
            )
    shares = {attribute: scores["class_shares"] for attribute, scores in card["weekday"].items()}
    return model.model_copy(update=parts | {"class_shares": shares, "card": card})


def _without_reward(examples: Examples) -> Examples:
    """Rewards fitted to GPS also see days at home, which no surveyed traveller has."""
    kept = {n: x for n, x in examples.features.items() if not n.startswith("reward.")}
    return examples._replace(features=kept)


def _land_labels(connection: duckdb.DuckDBPyConnection, settings: Settings, labels: str) -> Classes:
    declared = declared_classes(connection.table("silic_attributes"))
    contract = Contract("labels", {"person_id": "id"}, dict.fromkeys(declared, "term"))
    given = land(Reader(connection, settings, lambda _: False), contract, labels, "given_labels")
    classes = {attribute: names for attribute, names in declared.items() if attribute in given}
    if not classes:
        raise SilicError(
            f"labels: {labels} needs at least one of the columns {', '.join(declared)}."
        )
    for attribute, names in classes.items():
        connection.execute(
            f"update given_labels set {attribute} = null where not {is_given(attribute)}"
        )
        wrong = f"select min({attribute}) from given_labels where lower({attribute}) not in $names"
        if value := connection.execute(wrong, {"names": names}).fetchall()[0][0]:
            raise SilicError(
                f"labels: column {attribute} of {labels} holds {value!r}. "
                f"Write one of {', '.join(names)}, or leave it blank."
            )
    # A person whose rows disagree has no label.
    agreed = (f"if(count(distinct lower({a})) = 1, min(lower({a})), null) as {a}" for a in classes)
    connection.execute(
        f"create table labels as select person_id, {', '.join(agreed)} from given_labels group by 1"
    )
    return classes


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


def _learn_purposes(
    connection: duckdb.DuckDBPyConnection, default: PurposeModel, seed: int
) -> tuple[PurposeModel, dict[str, Any]]:
    """Also make `inferred_trips`: the survey as it would be with only home stated."""
    visits = pa.concat_batches(connection.sql(_VISITS).to_arrow_table().to_batches())
    household = visits["household"].to_numpy()
    model, inferred, score = fit_purposes(visits, person_offsets(visits), household, seed, default)
    ids = visits.select(["person_id", "number", "row_digest"])
    connection.register("inferred", pa.table(ids.append_column("purpose", inferred)))
    connection.execute("""
        create table inferred_trips as
        select
            person_id, row_digest, purpose as inferred_dest,
            lag(purpose) over (partition by person_id order by number) as inferred_origin
        from inferred
        qualify number > 0
    """)
    return model, score


def _blur_trips(connection: duckdb.DuckDBPyConnection, seed: int) -> None:
    """Make a copy of each labelled person as they are, for each of BLURS, and as inferred."""
    ends = []
    for copy, blur in enumerate(["{purpose}", *BLURS]):
        draw = f"md5_number_lower(concat({seed}, {copy}, person_id, depart_time)) % 100"
        origin, dest = (
            blur.format(purpose=f"{end}_purpose", draw=draw) for end in ("origin", "dest")
        )
        ends.append((f"case when origin_purpose is not null then {origin} end", dest))
    ends += [("inferred_origin", "inferred_dest")] * N_INFERRED_COPIES
    copies = [
        f"""
            select
                '{copy} ' || person_id as person_id, depart_time, arrive_time, mode, distance_miles,
                {origin} as origin_purpose, {dest} as dest_purpose
            from stg_silic__trips
            join inferred_trips using (person_id, row_digest)
            semi join labels using (person_id)
            where left_out is null
        """
        for copy, (origin, dest) in enumerate(ends)
    ]
    connection.execute(f"create table training_trips as {' union all '.join(copies)}")
    connection.execute(f"""
        create table training_persons as
        select
            people.* exclude (person_id, home_zone), labels.* exclude (person_id),
            copy || ' ' || person_id as person_id, copy > {len(BLURS)} as is_inferred,
            copy in (0, {len(BLURS) + 1}) as is_original,
            dense_rank() over (order by person_id) as person,
            dense_rank() over (order by coalesce('h' || household_id, 'p' || person_id))
                as household
        from int_silic__people as people
        join labels using (person_id)
        cross join range({len(copies)}) as copies (copy)
    """)
    if not connection.sql("from training_trips limit 1").fetchall():
        raise SilicError("labels: no person_id is also in trips. Give both the same ids.")


def _read_examples(
    connection: duckdb.DuckDBPyConnection, classes: Classes
) -> tuple[Examples, np.typing.NDArray[np.bool_], np.typing.NDArray[np.bool_]]:
    table = connection.sql(f"""
        select
            inputs.*, persons.person, persons.household, persons.is_original,
            persons.is_inferred,
            coalesce(persons.weight, (select avg(weight) from training_persons), 1) as weight,
            {", ".join(f"persons.{attribute} as label_{attribute}" for attribute in classes)}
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
    features = {
        n: x for n, x in day_features(days).items() if n not in (IS_AT_HOME, INFERRED_SHARE)
    }
    return Examples(features, labels, *others), column("is_weekday"), column("is_inferred")


def _rare_class(examples: Examples, classes: Classes) -> str | None:
    for attribute, names in classes.items():
        for position, name in enumerate(names):
            chosen = (examples.labels[attribute] == position) & (examples.weight > 0)
            if len(np.unique(examples.household[chosen])) < MIN_HOUSEHOLDS:
                return f"{attribute} = {name}"
    return None
