"""SQL that reads a time, however it is spelt, as local clock time."""

from typing import NamedTuple

from duckdb import DuckDBPyRelation

from silic.errors import SilicError
from silic.inputs.quoting import literal
from silic.settings import Settings, name_setting

# Nearly every file is spelt like this, and needs no regular expression.
_PLAIN = "____-__-_____:__:__"
_EPOCH = r"\d{9,13}(\.\d*)?"
_UTC = r"z|utc|gmt|[+-]00(?::?00)?"
_PARTS = ["a", "b", "c", "hour", "minute", "second", "half", "utc", "offset"]
_SPELLING = (
    r"^(\d{1,4}|[a-z]{3,9})[-/. ]+(\d{1,2}|[a-z]{3,9})[-/., ]+(\d{1,4})[t, ]+"
    r"([0-4]?\d):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? *(?:([ap])\.?m\.?)? *"
    rf"(?:({_UTC})|([+-]\d\d(?::?\d\d)?))?$"
)


class Spelling(NamedTuple):
    """What a set of time values shows. Each field is an example, or None."""

    unusual: str | None = None  # anything but the plain spelling
    utc: str | None = None
    offset: str | None = None
    either_order: str | None = None
    day_first: str | None = None
    month_first: str | None = None


def survey_times(rows: DuckDBPyRelation, columns: list[str]) -> Spelling:
    """Look through text columns for what decides how to read them."""
    if not columns:
        return Spelling()
    unusual = rows.filter(" or ".join(f"{c} is not null and not ({_is_plain(c)})" for c in columns))
    values = unusual.select(f"unnest([{', '.join(columns)}]) as text")
    parsed = values.select(f"text, {_split('text')} as p").select(
        "*, try_cast(p.a as int) as a, try_cast(p.b as int) as b, length(p.a) < 3 as year_last"
    )
    examples = parsed.aggregate(f"""
        min(text),
        min(text) filter (p.utc <> '' or regexp_full_match(trim(text), '{_EPOCH}')),
        min(text) filter (p."offset" <> ''),
        min(text) filter (year_last and a <= 12 and b <= 12 and a <> b),
        min(text) filter (year_last and a > 12 and b <= 12),
        min(text) filter (year_last and a <= 12 and b > 12)
    """)
    return Spelling(*examples.fetchall()[0])


def read_time(column: str, sql_type: str, spelling: Spelling, settings: Settings) -> str:
    if sql_type == "TIMESTAMP WITH TIME ZONE":
        return _local(column, settings, "UTC instants")
    if sql_type.startswith("TIMESTAMP"):
        return f"try_cast({column} as timestamp)"
    if sql_type in ("INTEGER", "UINTEGER", "BIGINT", "UBIGINT", "DOUBLE") or "DECIMAL" in sql_type:
        return _local(_from_epoch(column), settings, "epoch times, which are UTC")
    if sql_type != "VARCHAR":
        raise SilicError(f"has the type {sql_type}. Give a date with a time of day.")
    plain = f"try_cast({column} as timestamp)"
    if spelling.unusual is None:
        return plain

    day, month = ("p.a", "p.b") if _date_order(spelling, settings) == "dmy" else ("p.b", "p.a")
    year = "case length(p.c) when 4 then p.c when 2 then '20' || p.c end"
    date = f"""try_strptime(
        case
            when p.a >= 'a' then {year} || ' ' || p.a || ' ' || p.b
            when length(p.a) = 4 then p.a || ' ' || p.b || ' ' || p.c
            when p.b >= 'a' then {year} || ' ' || p.b || ' ' || p.a
            else {year} || ' ' || {month} || ' ' || {day}
        end,
        ['%Y %m %d', '%Y %b %d', '%Y %B %d']
    )"""
    hour = """case p.half when 'a' then try_cast(p.hour as int) % 12
        when 'p' then try_cast(p.hour as int) % 12 + 12 else try_cast(p.hour as int) end"""
    clock = f"""{date} + to_minutes(({hour}) * 60 + try_cast(p.minute as int))
        + to_seconds(coalesce(try_cast(p.second as double), 0))"""
    epoch = ""
    if spelling.utc is not None:
        what = f"UTC times such as {spelling.utc!r}"
        as_instant = f"timezone('UTC', {clock})"
        clock = f"case when p.utc = '' then {clock} else {_local(as_instant, settings, what)} end"
        local = _local(_from_epoch(f"try_cast({column} as double)"), settings, what)
        epoch = f"when regexp_full_match(trim({column}), '{_EPOCH}') then {local}"
    # The one-item list names the parts, so that the regular expression runs once.
    spelt = f"list_transform([{_split(column)}], lambda p: {clock})[1]"
    return f"case when {_is_plain(column)} then {plain} {epoch} else {spelt} end"


def _is_plain(column: str) -> str:
    return f"{column} like '{_PLAIN}' and try_cast({column} as timestamp) is not null"


def _split(column: str) -> str:
    return f"regexp_extract(lower(trim({column})), '{_SPELLING}', {_PARTS})"


def _from_epoch(number: str) -> str:
    # No count of seconds reaches 1e11 before the year 5000, and milliseconds passed it in 1973.
    return (
        f"to_timestamp(case when {number} between 1e8 and 1e11 then {number} "
        f"when {number} between 1e11 and 1e14 then {number} / 1000 end)"
    )


def _local(instant: str, settings: Settings, what: str) -> str:
    if settings.timezone is None:
        raise SilicError(
            f"holds {what}, and activities follow the local clock. "
            f"Set {name_setting('timezone')} to the travellers' zone, such as America/Chicago."
        )
    return f"timezone({literal(settings.timezone)}, {instant})"


def _date_order(spelling: Spelling, settings: Settings) -> str:
    shown = {"dmy": spelling.day_first, "mdy": spelling.month_first}
    orders = [order for order, example in shown.items() if example]
    setting = name_setting("date_order")
    if settings.date_order:
        if orders and settings.date_order not in orders:
            raise SilicError(f"holds {shown[orders[0]]!r}. Set {setting} to {orders[0]}.")
        return settings.date_order
    if len(orders) == 2:
        raise SilicError(
            f"holds both {spelling.day_first!r} and {spelling.month_first!r}. "
            f"Spell the dates one way, or set {setting} to the order that most of them have."
        )
    if not orders and spelling.either_order:
        raise SilicError(
            f"holds {spelling.either_order!r}, where the day and the month could be either way "
            f"round. Set {setting} to dmy or mdy."
        )
    return orders[0] if orders else "dmy"
