"""The names that other tools and surveys give our columns, the likeliest first."""

from itertools import product

from silic.inputs.contract import Contract


def _joined(*parts: str) -> str:
    return " ".join(map("_".join, product(*map(str.split, parts))))


_START = "depart departure start dep"
_END = "arrive arrival end arr"
_ORIGIN = "origin o orig start from"
_DEST = "dest destination d end to"
_LAT = "lat latitude"
_LON = "lon lng long longitude"
GEOMETRY = ("geometry", "geom", "wkt", "wkb", "the_geom", "wkb_geometry", "geometry_wkt")

_ALIASES = {
    "person_id": "user_id uid respondent_id participant_id device_id traveler_id traveller_id "
    "caid maid ad_id advertiser_id person user",
    "household_id": "hh_id house_id household",
    "depart_time": f"started_at {_joined(_START, 'timestamp datetime time')} departed_at departure",
    "arrive_time": f"finished_at ended_at {_joined(_END, 'timestamp datetime time')} arrived_at "
    "arrival",
    "tracked_at": "datetime timestamp recorded_at utc_timestamp time ts timestamp_utc "
    "datetime_utc time_utc",
    "depart_date": _joined(_START, "date"),
    "arrive_date": _joined(_END, "date"),
    "depart_ampm": _joined(_START, "ampm time_ampm"),
    "arrive_ampm": _joined(_END, "ampm time_ampm"),
    "date": "travel_date trip_date diary_date survey_date",
    "dest_purpose": f"{_joined('destination d dest to', 'purpose_category purpose activity')} "
    "trip_purpose purpose",
    "origin_purpose": _joined("origin o orig from", "purpose_category purpose activity"),
    "mode": "main_mode travel_mode trip_mode transport_mode mode_type mode_of_travel "
    "mode_of_transport",
    "distance_miles": "distance_mi trip_miles miles",
    "distance_km": "distance_kilometers distance_kilometres trip_km km",
    "origin_lat": _joined(_ORIGIN, _LAT),
    "origin_lon": _joined(_ORIGIN, _LON),
    "dest_lat": _joined(_DEST, _LAT),
    "dest_lon": _joined(_DEST, _LON),
    "home_lat": _joined("home", _LAT),
    "home_lon": _joined("home", _LON),
    "lat": "latitude stop_lat",
    "lon": "lng longitude long stop_lon",
    "accuracy_m": "accuracy horizontal_accuracy",
    "weight": "person_weight expansion_weight expansion_factor survey_weight sample_weight",
    "home_zone": "home_zone_id home_taz home_tract home_geoid",
    "zone_id": "geoid geoid20 geoid10 tract_id taz taz_id zone tract block_group fips",
    "adult_population": "adults adult_pop",
    "category": "fclass basic_category primary_category poi_category",
    "class": "band level",
    "share": "percent percentage pct proportion fraction count estimate",
    "gender": "sex",
    "age_band": "age age_years age_group age_range age_category",
    "income_band": "household_income hh_income income income_group income_range income_bracket",
    "employment": "employment_status work_status labor_force_status labour_force_status",
}


def aliases(contract: Contract, column: str) -> list[str]:
    names = _ALIASES.get(column, "").split()
    # Where a row is a person or a zone, a bare id can be nothing else.
    is_key = [column] == list(contract.required)
    return [*names, "id"] if is_key else names


def attribute_aliases(attribute: str) -> list[str]:
    return _ALIASES.get(attribute, "").split()
