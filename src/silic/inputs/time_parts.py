"""Complete a time with what stands elsewhere: its date, its AM or PM, or UTC in its header."""

import re
from collections.abc import Mapping

from silic.inputs.contract import DATES, HALVES, Contract
from silic.inputs.times import ZONED
from silic.inputs.values import is_given

# Marks the arrivals that took the date of their departure.
SHARES_DATE = "silic_shares_date"
# As in utc_time, timeUTC and "Time (GMT)", but not "Time (UTC-5)" or outcome_time.
_SAYS_UTC = re.compile(r"(^(utc|gmt)|(utc|gmt)(?![a-z]))(?!.*[1-9])", re.IGNORECASE)


def whole_times(
    contract: Contract,
    matched: Mapping[str, str],
    types: Mapping[str, str],
    headers: Mapping[str, str],
) -> dict[str, str]:
    """SQL for each time, and for SHARES_DATE where it applies. `headers` are as written."""
    whole = {}
    for name in contract.times:
        time, sql_type = matched[name], types.get(matched[name], "")
        if sql_type in ("VARCHAR", "TIME"):
            own_date = matched.get(DATES[name])
            if date := own_date or matched.get("date") or matched.get("depart_date"):
                if name == "arrive_time" and own_date in (None, matched.get("depart_date")):
                    whole[SHARES_DATE] = _is_bare(time)
                time, sql_type = _with_date(time, date), "VARCHAR"
        if (half := matched.get(HALVES[name])) and (sql_type == "VARCHAR" or _is_clock(sql_type)):
            time, sql_type = _with_half(time, half), "VARCHAR"
        whole[name] = _in_utc(time, sql_type) if _SAYS_UTC.search(headers[name]) else time
    return whole


def _text(column: str) -> str:
    return f"trim(cast({column} as varchar))"


def _is_clock(sql_type: str) -> bool:
    return sql_type.startswith("TIMESTAMP") and "ZONE" not in sql_type


def _is_bare(time: str) -> str:
    return rf"regexp_matches(cast({time} as varchar), '^ *(\d\d?:\d\d|\d{{3,4}} *$)')"


def _with_date(time: str, date: str) -> str:
    # Spreadsheets add midnight to a date, and surveys write 08:05 as 805.
    day = rf"regexp_replace({_text(date)}, '[T ]0?0:00(:00)?$', '')"
    day = rf"regexp_replace({day}, '^(\d{{4}})(\d\d)(\d\d)$', '\1-\2-\3')"
    clock = rf"regexp_replace({_text(time)}, '^(\d\d?)(\d\d)$', '\1:\2')"
    return f"if({_is_bare(time)}, concat_ws(' ', {day}, {clock}), cast({time} as varchar))"


def _with_half(time: str, half: str) -> str:
    """Anything but AM or PM, such as a survey's 1 and 2, makes the time unreadable."""
    is_open = rf"{is_given(half)} and regexp_matches({_text(time)}, ':\d\d(\.\d+)?$')"
    return f"if({is_open}, {_text(time)} || ' ' || {_text(half)}, cast({time} as varchar))"


def _in_utc(time: str, sql_type: str) -> str:
    if sql_type == "VARCHAR":
        is_open = f"{is_given(time)} and not regexp_matches(trim({time}), '{ZONED}')"
        return f"if({is_open}, trim({time}) || 'Z', {time})"
    return f"timezone('UTC', cast({time} as timestamp))" if _is_clock(sql_type) else time
