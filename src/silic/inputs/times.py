"""SQL that reads a time, however it is spelt, as the clock and the offset that are written."""

from enum import IntFlag, auto
from typing import NamedTuple

from silic.errors import SilicError

# Nearly every file is spelt one of these ways, and needs no splitting into parts.
_PLAIN = "____-__-_____:__:__"
_ISO = r"\d{4}-\d\d-\d\d[T ]([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?"
# Seconds to nanoseconds from 2001 to 2065; other runs of digits are compact dates or filler.
_EPOCH = r"[12]\d{9}(\d{3}){0,3}(\.\d*)?"
# A spreadsheet's days since 1899, from 2001 to 2050.
_SERIAL = r"(3[7-9]|4\d|5[0-4])\d{3}"
# With fewer decimals throughout, they are rounded past the minute, or are seconds since midnight.
_FINE_SERIAL = rf"{_SERIAL}[.,]\d{{4,}}"
_COMPACT = r"^(\d{4})(\d\d)(\d\d)[t ]?(\d\d)(\d\d)(\d\d)?"
_UTC = r"z|utc|gmt|[+-]00(?::?00)?"
# A time that says how it stands to UTC.
ZONED = rf"(?i)(:\d\d(\.\d+)?|\d{{6}}|m\.?) *({_UTC}|[+-]\d\d(:?\d\d)?)$|^{_EPOCH}$"
_PARTS = ["a", "mark", "b", "c", "hour", "minute", "second", "half", "utc", "offset"]
_SPELLING = (
    r"^(\d{1,4}|[a-z]{3,9})([-/. ]+)(\d{1,2}|[a-z]{3,9})[-/., ]+(\d{1,4})[t, ]+"
    r"([0-4]?\d):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? *(?:([ap])\.?m\.?)? *"
    rf"(?:({_UTC})|([+-]\d\d(?::?\d\d)?))?$"
)


class Spelling(IntFlag):
    """What a column's values show."""

    LOCAL = auto()
    UTC = auto()
    OFFSET = auto()
    UNUSUAL = auto()  # anything but the plain spelling
    EITHER_ORDER = auto()
    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    SERIAL = auto()
    # Of dates whose day and month come first.
    DOTS = auto()
    NO_DOTS = auto()
    SHORT_YEAR = auto()


class Written(NamedTuple):
    """SQL for a time as it is written."""

    clock: str
    offset: str  # seconds east of UTC, or null for local time


def spelling_of_type(sql_type: str) -> Spelling:
    """What the type of a column that is not text shows."""
    if sql_type.startswith("TIMESTAMP"):
        return Spelling.UTC if "ZONE" in sql_type else Spelling.LOCAL
    if sql_type in ("INTEGER", "UINTEGER", "BIGINT", "UBIGINT", "DOUBLE") or "DECIMAL" in sql_type:
        return Spelling.UTC
    raise SilicError(f"has the type {sql_type}. Give a date with a time of day.")


def spelling_of_text(column: str) -> str:
    """SQL for the `Spelling` of one value."""
    local, utc, offset, unusual, either, day_first, month_first, serial, *more = map(int, Spelling)
    dots, no_dots, short_year = more
    a, b = "try_cast(_silic.a as int)", "try_cast(_silic.b as int)"
    parts = f"""case
        when _silic.a = '' then 0
        when _silic.utc <> '' then {utc} when _silic."offset" <> '' then {offset} else {local}
    end + case
        when length(_silic.a) > 2 or (length(_silic.c) < 4 and _silic.mark = '-') then 0
        when {a} + {b} is null then 0
        else if(contains(_silic.mark, '.'), {dots}, {no_dots})
            + if(length(_silic.c) = 2, {short_year}, 0)
            + case
                when {a} <= 12 and {b} <= 12 and {a} <> {b} then {either}
                when {a} > 12 and {b} <= 12 then {day_first}
                when {a} <= 12 and {b} > 12 then {month_first}
                else 0
            end
    end"""
    return f"""case
        when {column} is null then 0
        when {_is_plain(column)} then {local}
        when {_is_iso(column)} then {unusual}
            + case sign(abs({_iso_offset(column)})) when 0 then {utc} when 1 then {offset}
                else {local} end
        when regexp_full_match({column}, ' *({_EPOCH}|{_FINE_SERIAL}) *')
            then {unusual} + if({_is_epoch(column)}, {utc}, {local + serial})
        else {unusual} + {with_parts(column, parts)}
    end"""


def read_time(column: str, sql_type: str, spelling: Spelling, order: str) -> Written:
    plain = f"try_cast({column} as timestamp)"
    if sql_type.startswith("TIMESTAMP"):
        is_utc = Spelling.UTC in spelling
        clock = f"make_timestamp(epoch_us({column}))" if is_utc else plain
        return Written(f"if(isfinite({column}), {clock}, null)", "0" if is_utc else "null::int")
    if sql_type != "VARCHAR":
        return Written(_from_epoch(column), "0")
    if Spelling.UNUSUAL not in spelling:
        return Written(plain, "null::int")

    iso = f"if({_has_iso_offset(column)}, {column}[:-7], rtrim({column}, 'Z'))"
    is_serial = rf"regexp_full_match({column}, ' *{_SERIAL}([.,]\d+)? *')"
    clock = f"""case
        {f"when {is_serial} then {_from_serial(column)}" if Spelling.SERIAL in spelling else ""}
        when {_is_plain(column)} then {plain}
        when {_is_iso(column)} then try_cast({iso} as timestamp)
        when {_is_epoch(column)} then {_from_epoch(column)}
        else {with_parts(column, _clock(order))}
    end"""
    if not spelling & (Spelling.UTC | Spelling.OFFSET):
        return Written(clock, "null::int")
    spelt = _seconds("""replace(_silic."offset", ':', '')""", minutes_at=4)
    offset = f"""case
        when {_is_iso(column)} then {_iso_offset(column)}
        when {_is_epoch(column)} then 0
        else {with_parts(column, f"if(_silic.utc <> '', 0, {spelt})")}
    end"""
    return Written(clock, offset)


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


def _is_iso(column: str) -> str:
    return f"regexp_full_match({column}, '{_ISO}')"


def _is_epoch(column: str) -> str:
    return f"regexp_full_match({column}, ' *{_EPOCH} *')"


def _has_iso_offset(column: str) -> str:
    return f"({column}[-6] in ('+', '-'))"


def _iso_offset(column: str) -> str:
    seconds = _seconds(f"{column}[-6:]", minutes_at=5)
    return (
        f"case when suffix({column}, 'Z') then 0 when {_has_iso_offset(column)} then {seconds} end"
    )


def _seconds(offset: str, minutes_at: int) -> str:
    """SQL for an offset such as -08, -0330 or -03:30, in seconds."""
    hours = f"try_cast({offset}[2:3] as int)"
    minutes = f"coalesce(try_cast({offset}[{minutes_at}:] as int), 0)"
    return f"if(prefix({offset}, '-'), -60, 60) * ({hours} * 60 + {minutes})"


def with_parts(column: str, sql: str) -> str:
    """`sql` may read a time's parts from the struct `_silic`."""
    # The one-item list names the parts, so that the regular expression runs once.
    return f"list_transform([{_split(column)}], lambda _silic: {sql})[1]"


def _split(column: str) -> str:
    text = f"lower(trim({column}))"
    spaced = rf"regexp_replace({text}, '{_COMPACT}', '\1-\2-\3 \4:\5:\6')"
    spaced = f"rtrim(replace({spaced}, ':z', 'z'), ':')"
    return f"regexp_extract({spaced}, '{_SPELLING}', {_PARTS})"


def _from_epoch(column: str) -> str:
    number = f"try_cast({column} as double)"
    units = " ".join(
        f"when {number} between 1e{power} and 3e{power} then {number} * 1e{15 - power}"
        for power in (9, 12, 15, 18)
    )
    return f"make_timestamp(cast(case {units} end as bigint))"


def _from_serial(column: str) -> str:
    days = f"try_cast(replace({column}, ',', '.') as double)"
    minutes = f"round({days} * 1440)"
    # At four decimals, a whole minute is written up to four seconds off.
    seconds = f"if(round({minutes} / 1440, 4) = {days}, {minutes} * 60, round({days} * 86400))"
    return f"timestamp '1899-12-30' + to_seconds({seconds})"
