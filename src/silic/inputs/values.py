"""SQL that reads ids, terms, numbers and flags."""

from typing import NamedTuple

from duckdb import DuckDBPyRelation

from silic.errors import SilicError
from silic.inputs.quoting import literal

# How R, pandas, spreadsheets and database dumps write a missing value.
_MISSING = r"('', 'na', 'n/a', '#n/a', 'nan', 'nat', 'null', '\n')"
_COMMA_IS_DECIMAL = r",\d{1,2}$|,\d{4,}$|^-?0,|\d{4},|\.\d{3},"
_POINT_IS_DECIMAL = r"\.\d{1,2}$|\.\d{4,}$|^-?0\.|\d{4}\.|,\d{3}[.,]"
_ASCII = "".join(map(chr, range(ord("!"), ord("~") + 1)))
# ASCII as East Asian keyboards type it, and the spaces that do not break.
WIDE = "".join(chr(ord(one) + 0xFEE0) for one in _ASCII) + "\u3000\u00a0\u202f"


class Marks(NamedTuple):
    """What a column's numbers show."""

    with_comma: str | None
    with_bare_point: str | None  # such as 1.234, whose point could mark thousands
    n_marked: int
    n_comma: int  # numbers that can only have a decimal comma
    n_point: int
    n_both: int  # such as 1.234,5
    has_semicolons: bool  # between its fields, as where a point marks thousands


def narrowed(column: str) -> str:
    """Full-width characters as ASCII. NFKC would also turn 10² into 102."""
    return f"translate({column}, '{WIDE}', {literal(_ASCII.ljust(len(WIDE)))})"


def folded(column: str) -> str:
    return f"lower(trim(cast({column} as varchar)))"


def is_given(column: str) -> str:
    """Whether a value says anything."""
    return f"{folded(column)} not in {_MISSING}"


def read_text(column: str, sql_type: str) -> str:
    if sql_type.startswith(("FLOAT", "DOUBLE", "DECIMAL")):
        # pandas stores whole numbers as floats when one is missing, and 7.0 must join 7.
        whole = f"cast(try_cast({column} as hugeint) as varchar)"
        return (
            f"case when isnan({column}) then null when {column} = round({column}) then {whole} "
            f"else cast({column} as varchar) end"
        )
    text = f"cast({column} as varchar)"
    # Trimming is slow and seldom needed.
    tidy = f"{text} >= '!' and not suffix({text}, ' ')"
    return f"case when {tidy} then {text} else nullif(trim({text}), '') end"


def read_flag(column: str) -> str:
    text = folded(column)
    return (
        f"case when {text} in ('1', '1.0', 'true', 't', 'yes', 'y', 'urban') then true "
        f"when {text} in ('0', '0.0', 'false', 'f', 'no', 'n', 'rural') then false end"
    )


def read_number(column: str, marks: Marks | None) -> str:
    if marks and (with_point := _with_decimal_point(_tidy(column), marks)):
        return _finite(with_point)
    return _finite(column, _tidy(column))


def read_share(column: str, marks: Marks | None) -> str:
    text = f"cast({column} as varchar)"
    number = read_number(f"rtrim({text}, '% ')", marks)
    return f"{number} / if(contains({text}, '%'), 100, 1)"


def read_degrees(column: str) -> str:
    # No coordinate has thousands, so a comma can only mark decimals.
    text = f"replace({_tidy(column)}, ',', '.')"
    south_or_west = rf"regexp_replace({text}, '(?i)^ *-?(.*)[SW] *$', '-\1')"
    return _finite(column, f"rtrim({south_or_west}, '° NEne')")


def _tidy(column: str) -> str:
    """Without spaces between thousands, or a typographer's minus."""
    text = f"replace(cast({column} as varchar), '\u2212', '-')"
    return rf"regexp_replace({text}, '[\pZ''](\d{{3}})', '\1', 'g')"


def _finite(*spellings: str) -> str:
    """The first spelling that is a number. Those after it cost nothing where it is."""
    number = f"coalesce({', '.join(f'try_cast({one} as double)' for one in spellings)})"
    return f"case when isfinite({number}) then {number} end"


def count_marks(rows: DuckDBPyRelation, columns: list[str], separator: str) -> dict[str, Marks]:
    """How each text column uses commas and points. One that cannot tell follows the others."""
    texts = ", ".join(f"trim({_tidy(name)}, '% ')" for name in columns)
    cells = rows.select(f"unnest({columns}) as name, unnest([{texts}]) as text")
    found = cells.filter("regexp_full_match(text, '-?[0-9]*[.,][0-9.,]*')").aggregate(f"""
        name,
        min(text) filter (contains(text, ',')),
        min(text) filter (text similar to '{_in_thousands(".")}'),
        count(*),
        count(*) filter (regexp_matches(text, '{_COMMA_IS_DECIMAL}')),
        count(*) filter (regexp_matches(text, '{_POINT_IS_DECIMAL}')),
        count(*) filter (text similar to '{_in_thousands(".")},[0-9]+'),
        {separator == ";"}
    """)
    counted = {name: Marks(*marks) for name, *marks in found.order("name").fetchall()}
    told = [marks for marks in counted.values() if marks.n_comma or marks.n_point]
    if len({marks.n_comma > marks.n_point for marks in told}) != 1:
        return counted
    best = max(told, key=lambda marks: marks.n_both)
    evidence = sum(marks.n_comma + marks.n_point for marks in told)
    for name, own in counted.items():
        # A stray value elsewhere does not outvote a whole column.
        if own not in told and 2 * evidence > own.n_marked:
            counted[name] = own._replace(
                n_comma=best.n_comma, n_point=best.n_point, n_both=best.n_both
            )
    return counted


def _with_decimal_point(column: str, marks: Marks) -> str | None:
    """Read the marks as most values use them, or give None if the column needs no change.

    A value that uses them otherwise is unreadable.
    """
    is_comma = marks.n_comma > marks.n_point
    doubts_points = is_comma or (marks.has_semicolons and not marks.n_point)
    example = marks.with_comma or (doubts_points and marks.with_bare_point)
    if not example:
        return None
    if marks.n_comma == marks.n_point or (is_comma and marks.with_bare_point and not marks.n_both):
        raise SilicError(
            f"holds {example!r}, and the other values do not settle whether its mark is for "
            "decimals or thousands. Save the file with commas between the fields, decimal points "
            "and no thousands separator."
        )
    decimal, thousands = (",", ".") if is_comma else (".", ",")
    return f"""case
        when not contains({column}, '{thousands}')
            or trim({column}) similar to '{_in_thousands(thousands)}([{decimal}][0-9]*)?'
        then replace(replace({column}, '{thousands}', ''), '{decimal}', '.')
    end"""


def _in_thousands(mark: str) -> str:
    return f"-?[1-9][0-9]{{0,2}}([{mark}][0-9]{{3}})+"
