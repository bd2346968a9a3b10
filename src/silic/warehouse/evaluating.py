"""The Python model that scores every method on the labels."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from silic.arrays import Floats
from silic.attributes.features import Features, day_features
from silic.evaluation import rows as tables
from silic.evaluation.experiments import evaluate
from silic.irl.diaries import Diaries, read_days
from silic.irl.guided import fit_paper_reward
from silic.llm.cache import cache_path, open_cache
from silic.llm.meter import Meter
from silic.panel import refinement
from silic.panel.people import People
from silic.stages import Chances, from_lists, person_offsets
from silic.warehouse.engine import Relation
from silic.warehouse.interrupts import watch_for_ctrl_c
from silic.warehouse.labelled import (
    LABELLED,
    ZoneShares,
    as_people,
    evaluation_folds,
    household_days,
    with_profiles,
)
from silic.warehouse.llm_steps import Interview
from silic.warehouse.step import Build

Divergences = dict[str, tuple[Floats, Floats]]


def evaluation_rows(
    build: Build,
    evidence: Relation,
    days: Relation,
    zone_shares: Relation,
    features: Relation,
    llm_inputs: Relation,
    filters: Relation,
) -> pa.Table:
    settings, engine, days = build.settings, build.engine, days.filter(LABELLED)
    rows = engine.read(evidence.filter(LABELLED), "position")
    if not len(rows):
        return tables.lacking_rows(["Nobody has both a label and enough diary days."])
    people = with_profiles(build, as_people(build, rows, ZoneShares(build, zone_shares)), days)
    methods, divergences = _embedded_methods(build, people, days)
    lacking = _lacking_inputs(build)
    if settings.llm_model:
        interview = Interview(build, llm_inputs, evidence)
        lacking += _add_llm_methods(interview, rows["person_id"], methods, divergences)
    table_5 = engine.read(features, "position").drop_columns("position")
    scored = evaluate(
        *(table_5, build.classes, people.labels, people.household, methods, settings.seed),
        paper=settings.preset == "paper",
        folds=evaluation_folds(build, rows),
    )
    steps = engine.read(filters, "position").select(["name", "n_people", "n_trips"]).to_pylist()
    return pa.concat_tables(
        [
            scored.rows,
            tables.reward_rows(divergences, settings.seed),
            tables.context_rows(table_5),
            tables.filter_rows([tuple(step.values()) for step in steps]),
            tables.lacking_rows(lacking + scored.lacking),
        ]
    )


def _embedded_methods(
    build: Build, people: People, days: Relation
) -> tuple[dict[str, Chances], Divergences]:
    def learn(own: People) -> Chances:
        return refinement.fit(own, build.classes, build.model.class_shares, build.settings.seed)[1]

    blind, fits = [], []
    for rows in household_days(build, days):
        is_weekday = rows["is_weekday"].to_numpy(zero_copy_only=False)
        features = _without_reward(day_features(rows))
        blind.append(build.model.predict_proba(features, is_weekday, person_offsets(rows)))
        weekdays = rows.filter(rows["is_weekday"])
        diaries = Diaries(read_days(weekdays["activities"]), person_offsets(weekdays))
        fits.append(fit_paper_reward(diaries, build.settings))
    no_reward = {name: np.vstack([part[name] for part in blind]) for name in people.probabilities}
    alone = people._replace(llm_probabilities={})
    methods = {
        "zone_shares": people.zone_shares,
        "survey": people.probabilities,
        "survey_no_reward": no_reward,
        "panel": learn(alone),
        "panel_no_reward": learn(
            alone._replace(profile=_without_reward(people.profile), probabilities=no_reward)
        ),
    }
    if people.llm_probabilities and build.settings.preset != "paper":
        methods["llm_panel"] = {
            name: np.where(np.isnan(people.llm_probabilities[name]), np.nan, own)
            for name, own in learn(people).items()
        }
    kl, l1 = (np.concatenate([getattr(fit, name) for fit in fits]) for name in ("kl", "l1"))
    return methods, {"no_guidance": (kl, l1)}


def _without_reward(features: Features) -> Features:
    return {
        name: np.full_like(values, np.nan) if name.startswith("reward.") else values
        for name, values in features.items()
    }


def _add_llm_methods(
    interview: Interview, ids: pa.ChunkedArray, methods: dict[str, Chances], rewards: Divergences
) -> list[str]:
    """Returns a sentence for each variant that some people got no answer from."""
    build, parts = interview.build, dict[tuple[str, bool], list[pa.Table]]()
    with watch_for_ctrl_c() as interrupted, open_cache(cache_path(build.settings)) as cache:
        meter = Meter(build.settings, cache, build.started_at)
        meter.carry_on()
        with interview.asking(cache, interrupted, meter) as asker:
            for rows in interview.batches():
                for variant, table in interview.experiment(rows, lambda: asker):
                    parts.setdefault((variant.name, variant.asks_attributes), []).append(table)
    lacking = []
    for (name, asks_attributes), own in parts.items():
        asked = pa.concat_tables(own)
        for status in ("llm_failed", "llm_pending"):
            if count := len(asked.filter(pc.field("status") == status)):
                lacking.append(f"{name} lacks {count:,} of {len(asked):,} people ({status}).")
        answers = asked.take(pc.index_in(ids, asked["person_id"].combine_chunks()))
        if asks_attributes:
            methods[name] = from_lists(answers["probabilities"], build.classes)
        else:
            rewards[name] = answers["kl"].to_numpy(), answers["l1"].to_numpy()
    return lacking


def _lacking_inputs(build: Build) -> list[str]:
    settings, given = build.settings, build.facts["own_columns"]
    checks = {
        "No llm_model: the LLM's rows of tables 1 to 4, 7 and 8 are blank.": settings.llm_model,
        "No zone_shares: there is no baseline of home-zone shares.": settings.zone_shares,
        "No persons.is_primary: the filter for household representatives kept everybody.": (
            "is_primary" in given["persons"] or settings.preset != "paper"
        ),
        "No coordinates: the feature destination_entropy is missing.": (
            "dest_lat" in given["trips"] or settings.points
        ),
    }
    return [sentence for sentence, is_there in checks.items() if not is_there]
