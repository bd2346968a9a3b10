"""The public files of the 2022 US National Household Travel Survey."""

from silic.inputs.presets.codes import decode, decode_bands, number
from silic.inputs.source import Source

FILES = {"trips": r"^trip(v\d+)?pub", "persons": r"^per(v\d+)?pub", "households": r"^hh(v\d+)?pub"}
HOUSEHOLD = ("houseid",)
PERSON = ("personid",)

# The files give the month and the day of the week, but no date. This stands for every Sunday.
_SUNDAY = "timestamp '2022-10-09'"
_PURPOSES = {
    "home": (1, 2),
    "work": (3, 4, 5),
    "school": (6, 7),
    "change_mode": (9,),
    "escort": (10,),
    "medical": (11,),
    "meal": (12,),
    "shopping": (13,),
    "personal_business": (14,),
    "recreation": (15, 16, 18),
    "social": (8, 17, 19),
    "other": (97,),
}
_MODES = {
    "car": (1, 2, 3, 4, 6, 7),
    "transit": (8, 10, 11, 12, 13, 17),
    "school_bus": (9,),
    "bike": (18,),
    "walk": (20,),
    "other": (14, 15, 16, 19, 21),
}
_HOUSING = {"detached": (1,), "attached": (2,), "apartment": (3,), "other": (4, 5)}
_INCOMES = [thousands * 1000 for thousands in (0, 10, 15, 25, 35, 50, 75, 100, 125, 150, 200)]


def is_survey(source: Source) -> bool:
    return bool(source.find("houseid") and source.find("strttime", "r_age"))


def person_id(source: Source) -> str:
    return f"{source.text('houseid')} || '-' || lpad({source.text('personid')}, 2, '0')"


def is_child(source: Source) -> str:
    return f"{number(source.text('r_age'))} between 0 and 17"


def trips(source: Source) -> dict[str, str]:
    def minutes(name: str) -> str:
        clock = f"try_cast({source.text(name)} as int)"
        return f"if({clock} >= 0, {clock} // 100 * 60 + {clock} % 100, null)"

    source.require("strttime", "endtime", "travday", "whyto")
    start, end = minutes("strttime"), minutes("endtime")
    # The travel day runs from 04:00 to 04:00.
    days = f"try_cast({source.text('travday')} as int) - 1 + if({start} < 240, 1, 0)"
    departure = f"{_SUNDAY} + to_minutes(({days}) * 1440 + {start})"
    return {
        "depart_time": departure,
        "arrive_time": f"{departure} + to_minutes(({end} - ({start}) + 1440) % 1440)",
        "origin_purpose": decode(source.text("whyfrom"), _PURPOSES),
        "dest_purpose": decode(source.text("whyto"), _PURPOSES),
        "mode": decode(source.text("trptrans"), _MODES),
        "distance_miles": f"nullif({number(source.text('trpmiles'))}, -9)",
        "trip_id": f"{person_id(source)} || '-' || {source.text('tripid')}",
    }


def persons(source: Source) -> dict[str, str]:
    return {
        "is_primary": f"{number(source.text('personid'))} = 1",
        "weight": source.text("wtperfin"),
        "urban": decode(source.text("urbrur"), {"urban": (1,), "rural": (2,)}),
        "housing_type": decode(source.text("hometype"), _HOUSING),
    }


def labels(source: Source) -> dict[str, str]:
    """The answers that people gave, not those that the survey imputed."""
    age = number(source.text("r_age"))
    idle = decode(source.text("prmact"), {"retired": (5,), "not_employed": (2, 3, 4, 97)})
    return {
        "gender": decode(source.text("r_sex"), {"male": (1,), "female": (2,)}),
        "age_band": f"if({age} >= 0, {age}, null)",
        "income_band": decode_bands(source.text("hhfaminc"), _INCOMES),
        "employment": decode(source.text("worker"), {"employed": (1,)}, idle),
    }
