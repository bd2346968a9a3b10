"""The Puget Sound Household Travel Survey, by the codebooks of 2017-2019 and of 2025.

A column holds the codes of the first, or the labels of either.
"""

from collections.abc import Mapping

from silic.inputs.presets.codes import decode, decode_bands, number
from silic.inputs.source import Source

# The portal begins every name with Household_Travel_Survey, so the last such word counts.
FILES = {
    table: rf"(?<![a-z])({words})s?(?![a-z])(?!.*(trip|person|day|vehicle|location|codebook))"
    for table, words in {"trips": "trip", "persons": "person", "households": "household|hh"}.items()
}
HOUSEHOLD = ("household_id", "hhid")
PERSON = ("person_id", "person_dim_id")

# Each meaning has its codes and a pattern for its labels. The first pattern that matches wins.
Meanings = Mapping[str, tuple[tuple[int, ...], str]]
_PURPOSES: Meanings = {
    "home": ((1,), "^(went )?home$"),
    "change_mode": ((60,), "^change|^transferred"),
    "other": ((97,), "^other( purpose| reason| activity only.*)?$|lodging|^overnight"),
    "escort": ((9,), "^escort|^drop|^pick|^both pick|^accompany"),
    "work": ((10, 11, 14), "^work|workplace|work-related"),
    "school": ((6,), "school|^attend "),
    "medical": ((34,), "medical"),
    "personal_business": ((33, 61), "personal business|errand|got gas"),
    "shopping": ((30, 32), "shop"),
    "meal": ((50,), "restaurant|^meal"),
    "recreation": ((51, 53, 55), "exercise|recreation|vacation"),
    "social": ((52, 54, 56, 62), "social|volunteer|family activity|another residence"),
}
_MODES: Meanings = {
    "walk": ((1,), "^walk"),
    "bike": ((2, 11), "^bike"),
    "car": ((3, 10), "^car|^drive"),
    "transit": ((5,), "^transit"),
    "school_bus": ((6,), "^school bus"),
    "other": ((4, 7, 8, 9, 12, 13), "^(other|taxi|shuttle|tnc|scooter|long dist|micro|ride hail)"),
}
_HOUSING: Meanings = {
    "detached": ((1,), "^single-family"),
    "attached": ((2,), "^townhouse"),
    "apartment": ((3, 4), "^building"),
    "other": ((5, 6, 7), "^mobile|^dorm|^other"),
}
_GENDERS: Meanings = {"male": ((1,), "^male|^boy"), "female": ((2,), "^female|^girl")}
# "Not employed (e.g., retired, student)" could be either of two classes, so it is neither.
_EMPLOYMENT: Meanings = {
    "employed": ((1, 2, 3), "^employed|^self-employed"),
    "retired": ((6,), "^retired"),
    "not_employed": ((4, 5, 7), "^unpaid|^homemaker|^not currently|^unemployed"),
}
_AGES = (0, 5, 12, 16, 18, 25, 35, 45, 55, 65, 75, 85)
_INCOMES = [thousands * 1000 for thousands in (0, 10, 25, 35, 50, 75, 100, 150, 200, 250)]
_BROAD_INCOMES = [thousands * 1000 for thousands in (0, 25, 50, 75, 100)]


def is_survey(source: Source) -> bool:
    marks = ("pernum", "survey_year", "depart_time_timestamp", "depart_time_hour")
    return bool(source.find(*HOUSEHOLD) and source.find(*marks))


def person_id(source: Source) -> str:
    return source.text(*PERSON)


def is_child(source: Source) -> str:
    return f"regexp_matches({_age(source)}, '^(0-|Under 5|5-11|12-|16-)')"


def trips(source: Source) -> dict[str, str]:
    def time(stem: str, date: str) -> str:
        if stamp := source.find(f"{stem}_timestamp"):
            return stamp
        source.require(date, f"{stem}_hour", f"{stem}_minute")
        hour, minute, second = (
            f"lpad(cast(try_cast({source.text(f'{stem}_{part}')} as int) as varchar), 2, '0')"
            for part in ("hour", "minute", "second")
        )
        # The portal writes a date as its midnight, at times with +00 after it.
        day = rf"regexp_replace({source.text(date)}, '[T ]\d\d?:\d\d.*', '')"
        return f"{day} || ' ' || {hour} || ':' || {minute} || ':' || coalesce({second}, '00')"

    return {
        "depart_time": time("depart_time", "depart_date"),
        "arrive_time": time("arrival_time", "arrive_date"),
        "origin_purpose": _term(source, _PURPOSES, "origin_purpose", "o_purpose"),
        "dest_purpose": _term(source, _PURPOSES, "dest_purpose", "d_purpose"),
        "mode": _term(source, _MODES, "mode_class", "mode_type"),
        "distance_miles": _answer(source, "distance_miles", "trip_path_distance"),
    }


def persons(source: Source) -> dict[str, str]:
    weights = ("person_weight", "hh_wt_combined", "hh_wt_revised", "hh_wt_2019")
    return {
        "is_primary": f"{number(source.text('pernum'))} = 1",
        "weight": source.text(*weights),
        "home_zone": source.text("home_tract_2020", "final_home_tract"),
        "home_lat": source.text("home_lat", "final_home_lat"),
        "home_lon": source.text("home_lng", "final_home_lng"),
        "housing_type": _term(source, _HOUSING, "res_type"),
    }


def labels(source: Source) -> dict[str, str]:
    questions = {"detailed": _INCOMES, "followup": _BROAD_INCOMES, "broad": _BROAD_INCOMES}
    incomes = []
    for question, lows in questions.items():
        text = source.text(f"hhincome_{question}")
        incomes.append(decode_bands(text, lows, f"if(contains({text}, '$'), {text}, null)"))
    return {
        "gender": _meaning(source.text("gender"), _GENDERS),
        "age_band": _age(source),
        "income_band": f"coalesce({', '.join(incomes)})",
        "employment": _meaning(source.text("employment"), _EMPLOYMENT),
    }


def _age(source: Source) -> str:
    return decode_bands(source.text("age"), _AGES, _answer(source, "age"))


def _answer(source: Source, *names: str) -> str:
    text = source.text(*names)
    missing = r"(?i)^(missing|not imputable|(995|-999[89])(\.0)?$)"
    return f"if(regexp_matches({text}, '{missing}'), null, {text})"


def _term(source: Source, meanings: Meanings, *names: str) -> str:
    """A value that the codebooks lack stays as it is, to be reported or mapped."""
    return _meaning(source.text(*names), meanings, _answer(source, *names))


def _meaning(text: str, meanings: Meanings, otherwise: str = "null") -> str:
    by_label = " ".join(
        f"when regexp_matches({text}, '(?i){pattern}') then '{meaning}'"
        for meaning, (_, pattern) in meanings.items()
    )
    codes = {meaning: codes for meaning, (codes, _) in meanings.items()}
    return decode(text, codes, f"case {by_label} else {otherwise} end")
