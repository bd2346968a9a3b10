"""Open data about places, known by its header."""

from pathlib import Path

from silic.inputs.source import Source
from silic.inputs.values import read_degrees

_ACRES_A_SQUARE_MILE = 640
_KM_A_MILE = 1.609344
_FIPS_WIDTHS = {"statefp": 2, "countyfp": 3, "tractce": 6, "blkgrpce": 1}
# The first of these tags that an OpenStreetMap object has says what it is.
_TAGS = ("amenity", "shop", "leisure", "tourism", "healthcare", "office", "craft", "building")


def pick_stops(paths: list[Path]) -> list[Path]:
    """A GTFS feed's stops, or else every file."""
    return [path for path in paths if path.name.lower() == "stops.txt"] or paths


def with_smart_locations(source: Source) -> Source:
    """EPA's Smart Location Database, in our units."""
    if not (all(map(source.find, _FIPS_WIDTHS)) and source.find("d1a", "d1b", "d3a", "d4a")):
        return source

    def measure(name: str) -> str:
        return f"nullif({read_degrees(source.text(name))}, -99999)"

    # The published CSV rounds its GEOIDs to the likes of 4.8113E+11.
    parts = (
        f"lpad(cast(try_cast({source.text(name)} as int) as varchar), {width}, '0')"
        for name, width in _FIPS_WIDTHS.items()
    )
    derived = {
        "zone_id": " || ".join(parts),
        "housing_density": f"{measure('d1a')} * {_ACRES_A_SQUARE_MILE}",
        "population_density": f"{measure('d1b')} * {_ACRES_A_SQUARE_MILE}",
        "network_density": f"{measure('d3a')} / {_KM_A_MILE}",
        "transit_distance_m": measure("d4a"),
    }
    return source.deriving({n: sql for n, sql in derived.items() if not source.find(n)})


def with_categories(source: Source) -> Source:
    """The category in an extract of Overture or OpenStreetMap."""
    if source.find("category", "fclass"):
        return source

    def inside(column: str, key: str) -> str:
        # Structs, maps, JSON and hstore all spell a pair much alike as text.
        pattern = rf"""(?:^|[{{,]\s*)["'']?{key}["'']?\s*(?::\s|:["'']|=>?)\s*["'']?([\w -]+)"""
        found = f"regexp_extract({source.text(column)}, '{pattern}', 1)"
        return f"nullif(nullif(nullif({found}, ''), 'NULL'), 'null')"

    choices = [source.text(n) for n in ("categories.primary", "taxonomy.primary") if source.find(n)]
    choices += [inside(n, "primary") for n in ("categories", "taxonomy") if source.find(n)]
    for tag in _TAGS:
        values = [source.text(tag)] * bool(source.find(tag))
        values += [inside(name, tag) for name in ("tags", "other_tags") if source.find(name)]
        choices += [f"nullif(if({value} = 'yes', '{tag}', {value}), 'no')" for value in values]
    return source.deriving({"category": f"coalesce({', '.join(choices)})"}) if choices else source
