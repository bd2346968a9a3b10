"""The Python models that look at everybody: learning from labels, the census, and the estimates."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from silic.arrays import Flags
from silic.attributes.model import Model
from silic.errors import SilicError
from silic.evaluation.rows import EVALUATION
from silic.panel import census, refinement
from silic.panel.people import People
from silic.panel.profiles import profile_people
from silic.planning import estimates
from silic.settings import name_setting
from silic.stages import Chances, as_lists, person_offsets
from silic.warehouse.engine import Relation
from silic.warehouse.labelled import LABELLED, ZoneShares, as_people, household_days, with_profiles
from silic.warehouse.step import Build, step

REFINED = pa.schema(
    {
        "person_id": pa.string(),
        "probabilities": pa.list_(pa.float64()),
        "method": pa.string(),
        "model_version": pa.string(),
    }
)


@step(REFINED)
def refined(build: Build, evidence: Relation, days: Relation, zone_shares: Relation) -> Relation:
    """No rows when there is nothing to refine with."""
    settings, model = build.settings, build.model
    only_scores = settings.preset == "paper" and settings.llm_model
    learns = bool(settings.labels) and not only_scores
    if not (learns or model.panel or settings.zone_shares):
        return build.engine.write([], REFINED)
    rows, zones = build.engine.read(evidence, "position"), ZoneShares(build, zone_shares)
    people = as_people(build, rows, zones)

    weighed: dict[str, refinement.Learned] = {}
    if learns:
        learned, chances = _learn(build, people, rows[LABELLED].to_numpy(), days)
        weighed, model = learned.learned, _keep(build, learned)
    elif model.panel:
        chances = _apply(build, model.panel, people, days)
    else:
        chances = dict(people.probabilities)
        for name in chances.keys() & people.zone_shares.keys():
            base = model.class_shares[name]
            chances[name] = census.apply_prior(chances[name], people.zone_shares[name], base)

    # An LLM's answer stands as given unless this build's labels have weighed it.
    for name, answers in people.llm_probabilities.items():
        if name not in weighed:
            chances[name] = np.where(np.isnan(answers), chances.get(name, answers), answers)
    for name in chances.keys() & zones.shares.keys() if settings.rake else ():
        zone = np.where(people.is_panel, -1, zones.rows_of(rows))
        chances[name] = census.rake(chances[name], zone, people.weight, zones.shares[name])

    was_asked = rows["llm_probabilities"].is_valid().to_numpy()
    counts = any(name not in weighed or weighed[name].llm for name in people.llm_probabilities)
    own, asked = "panel" if model.panel else "survey", "llm_panel" if learns else "llm"
    version = f"{settings.llm_model}+{model.version}" if learns else settings.llm_model
    choice = (was_asked & counts).astype(np.int8)
    columns = [
        rows["person_id"],
        as_lists(chances, build.classes, len(rows)),
        pa.array([own, asked]).take(choice),
        pa.array([model.version, version]).take(choice),
    ]
    return build.engine.write([pa.table(columns, schema=REFINED)], REFINED)


def _learn(
    build: Build, people: People, is_labelled: Flags, days: Relation
) -> tuple[refinement.Refinement, Chances]:
    settings = build.settings
    if not is_labelled.any():
        raise SilicError(
            f"labels: nobody in {settings.labels} has both a label and enough diary days. "
            f"Add labels, or lower {name_setting('min_days')}."
        )
    panel = with_profiles(build, people.take(is_labelled), days.filter(LABELLED))
    learned, unseen = refinement.fit(panel, build.classes, build.model.class_shares, settings.seed)
    others = _apply(build, learned, people.take(~is_labelled), days.filter(f"not {LABELLED}"))
    chances = {name: np.empty((len(is_labelled), len(own))) for name, own in build.classes.items()}
    for name, own in chances.items():
        own[is_labelled], own[~is_labelled] = unseen[name], others[name]
    return learned, chances


def _keep(build: Build, learned: refinement.Refinement) -> Model:
    # The weight that one LLM earned says nothing of another's, so it is not saved.
    alone = {name: own.model_copy(update={"llm": None}) for name, own in learned.learned.items()}
    model = build.model.model_copy(update={"panel": learned.model_copy(update={"learned": alone})})
    if path := build.settings.save_model:
        try:
            model.save(Path(path).expanduser())
        except OSError as error:
            raise SilicError(f"Cannot save the model as {path}: {error.strerror}.") from None
    return model


def _apply(build: Build, learned: refinement.Refinement, people: People, days: Relation) -> Chances:
    n_people, start = len(people.household), 0
    usable = {n: own for n, own in build.classes.items() if learned.classes.get(n) == own}
    chances = {name: np.empty((n_people, len(own))) for name, own in usable.items()}
    for rows in household_days(build, days):
        offsets = person_offsets(rows)
        own = slice(start, start + len(offsets) - 1)
        predicted = learned.predict(
            people.take(own)._replace(profile=profile_people(rows, offsets))
        )
        for name in chances:
            chances[name][own] = predicted[name]
        start = own.stop
    return people.probabilities | chances


@step(estimates.ZONE_DEMOGRAPHICS)
def zone_demographics(build: Build, people: Relation) -> Relation:
    table = estimates.zone_demographics(build.engine.read(people, "position"), build.classes)
    return build.engine.write([table], estimates.ZONE_DEMOGRAPHICS)


@step(estimates.TRAVEL_BY_GROUP)
def travel_by_group(build: Build, people: Relation, travel: Relation) -> Relation:
    rows = build.engine.read(people, "position")
    positions = rows["position"].to_numpy()
    row_at = np.zeros(positions.max(initial=0) + 1, np.int32)
    row_at[positions] = np.arange(len(positions))
    batches = (
        batch.append_column("person", pa.array(row_at[batch["position"].to_numpy()]))
        for batch in build.engine.stream(travel, "")
    )
    table = estimates.travel_by_group(rows, batches, build.classes, _dimensions_read(build))
    return build.engine.write([table], estimates.TRAVEL_BY_GROUP)


def _dimensions_read(build: Build) -> set[str]:
    settings, network = build.settings, build.model.weekday
    groups = {name.partition(".")[0] for name in network.scaling.features} if network else set()
    read = {"purpose", "time"} | (groups & {"mode", "distance"})
    if settings.llm_model and settings.llm_reasoning != "diary":
        # A reward knows neither modes nor distances.
        read -= {"mode"} if settings.llm_reasoning == "features" else {"mode", "distance"}
    return read


@step(EVALUATION)
def evaluation(build: Build, *relations: Relation) -> Relation:
    if not build.settings.evaluate:
        return build.engine.write([], EVALUATION)
    from silic.warehouse.evaluating import evaluation_rows

    return build.engine.write([evaluation_rows(build, *relations)], EVALUATION)
