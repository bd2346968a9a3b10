"""SQL that reads a time, however it is spelt, as local clock time."""

from typing import NamedTuple

from duckdb import DuckDBPyRelation

from silic.errors import SilicError
from silic.inputs.quoting import literal
from silic.settings import Settings, name_setting

# Nearly every file is spelt like this, and needs no regular expression.
_PLAIN = "____-__-_____:__:__"
# Seconds or milliseconds from 2001 to 2065; other runs of digits are compact dates or filler.
_EPOCH = r"[12]\d{9}(\d{3})?(\.\d*)?"
_COMPACT = r"^(\d{4})(\d\d)(\d\d)[t ]?(\d\d)(\d\d)(\d\d)?"
_UTC = r"z|utc|gmt|[+-]00(?::?00)?"
_PARTS = ["a", "mark", "b", "c", "hour", "minute", "second", "half", "utc", "offset"]
_SPELLING = (
    r"^(\d{1,4}|[a-z]{3,9})([-/. ]+)(\d{1,2}|[a-z]{3,9})[-/., ]+(\d{1,4})[t, ]+"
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
    parsed = values.select(f"text, {_split('text')} as _silic").select(
        "*, try_cast(_silic.a as int) as a, try_cast(_silic.b as int) as b, "
        "length(_silic.a) < 3 and (length(_silic.c) = 4 or _silic.mark <> '-') as year_last"
    )
    examples = parsed.aggregate(f"""
        min(text),
        min(text) filter (_silic.utc <> '' or regexp_full_match(trim(text), '{_EPOCH}')),
        min(text) filter (_silic."offset" <> ''),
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

    clock = _clock(_date_order(spelling, settings))
    epoch = ""
    if spelling.utc is not None:
        what = f"UTC times such as {spelling.utc!r}"
        as_instant = f"timezone('UTC', {clock})"
        clock = (
            f"case when _silic.utc = '' then {clock} else {_local(as_instant, settings, what)} end"
        )
        local = _local(_from_epoch(f"try_cast({column} as double)"), settings, what)
        epoch = f"when regexp_full_match(trim({column}), '{_EPOCH}') then {local}"
    # The one-item list names the parts, so that the regular expression runs once.
    spelt = f"list_transform([{_split(column)}], lambda _silic: {clock})[1]"
    return f"case when {_is_plain(column)} then {plain} {epoch} else {spelt} end"


def _clock(order: str) -> str:
    """SQL for the time in `_silic`, a struct of the parts that `_split` finds."""
    a, mark, b, c, hour, minute, second, half = (f"_silic.{part}" for part in _PARTS[:8])
    day, month = (a, b) if order == "dmy" else (b, a)
    year = f"case length({c}) when 4 then {c} when 2 then if({c} < '69', '20', '19') || {c} end"
    # 24-03-04 could begin or end with its year, so it is not read.
    date = f"""case
        when {a} >= 'a' then {year} || ' ' || {a} || ' ' || {b}
        when length({a}) = 4 then {a} || ' ' || {b} || ' ' || {c}
        when {b} >= 'a' then {year} || ' ' || {b} || ' ' || {a}
        when length({c}) = 4 or {mark} <> '-' then {year} || ' ' || {month} || ' ' || {day}
    end"""
    hours = f"try_cast({hour} as int)"
    hours = f"if({half} = '', {hours}, {hours} % 12 + if({half} = 'p', 12, 0))"
    return f"""try_strptime({date}, ['%Y %m %d', '%Y %b %d', '%Y %B %d'])
        + to_minutes({hours} * 60 + try_cast({minute} as int))
        + to_seconds(coalesce(try_cast({second} as double), 0))"""


def _is_plain(column: str) -> str:
    return f"{column} like '{_PLAIN}' and try_cast({column} as timestamp) is not null"


def _split(column: str) -> str:
    text = f"lower(trim({column}))"
    spaced = rf"rtrim(regexp_replace({text}, '{_COMPACT}', '\1-\2-\3 \4:\5:\6'), ':')"
    return f"regexp_extract({spaced}, '{_SPELLING}', {_PARTS})"


def _from_epoch(number: str) -> str:
    return (
        f"to_timestamp(case when {number} between 1e9 and 3e9 then {number} "
        f"when {number} between 1e12 and 3e12 then {number} / 1000 end)"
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
