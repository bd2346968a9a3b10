"""Fill the page's template."""

from collections import defaultdict
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from silic.planning.population import MIN_HOUSEHOLDS
from silic.privacy import MIN_PEOPLE
from silic.report import maps
from silic.report.facts import Facts, Row
from silic.report.verdicts import judge

_WORDS = {
    "ok": "Has a prediction",
    "mean_trip_miles": "Trip distance",
    "transit_distance_m": "Distance to transit",
    "survey": "a survey model",
    "panel": "a model refined on labels",
    "llm": "an LLM",
    "llm_panel": "an LLM weighed on labels",
}


def render(facts: Facts) -> str:
    environment = Environment(
        loader=PackageLoader("silic.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"words": _words, "number": "{:,}".format, "percent": _percent}
    overall: dict[str, dict[str, Row]] = defaultdict(dict)
    by_zone: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in facts.shares:
        if row["zone_id"] is None:
            overall[row["attribute"]][row["class"]] = row
        else:
            by_zone[row["attribute"], row["class"]].append(row)
    zones = {row["zone_id"] for row in facts.shares} - {None}
    outlines = maps.outlines(facts.shapes, zones)
    return environment.get_template("page.html").render(
        facts=facts,
        verdicts={attribute: judge(facts, attribute) for attribute in facts.classes},
        overall={name: overall[name] for name in facts.classes if name in overall},
        n_zones=len(zones),
        n_hidden_zones=len({row["zone_id"] for row in facts.shares if row["suppressed"]} & zones),
        outlines=outlines,
        shadings={key: maps.shade(outlines, own) for key, own in by_zone.items() if outlines},
        map_colours=maps.COLOURS,
        travel=_travel(facts.travel),
        min_people=MIN_PEOPLE,
        min_households=MIN_HOUSEHOLDS,
    )


def _travel(rows: list[Row]) -> dict[str, Any]:
    """The table's columns, each a measure and a category, and its cells by attribute and class."""
    cells = {
        (row["attribute"], row["class"], row["measure"], row["category"]): row
        for row in rows
        if (row["dimension"] == "all" and row["measure"] != "trips")
        or (row["dimension"], row["measure"]) == ("mode", "trip_share")
    }
    shown = {key[2:] for key, row in cells.items() if not row["suppressed"]}
    order = ("trips_per_person", "miles_per_person", "trip_share")
    return {"cells": cells, "columns": sorted(shown, key=lambda c: (order.index(c[0]), c[1]))}


def _words(name: str) -> str:
    return _WORDS.get(name) or name[:1].upper() + name[1:].replace("_", " ")


def _percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"
