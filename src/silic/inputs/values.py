"""SQL that reads ids, terms, numbers and flags."""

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


def narrowed(column: str) -> str:
    """Full-width characters as ASCII. NFKC would also turn 10² into 102."""
    return f"translate({column}, '{WIDE}', {literal(_ASCII.ljust(len(WIDE)))})"


def is_given(column: str) -> str:
    """Whether a value says anything."""
    return f"lower(trim(cast({column} as varchar))) not in {_MISSING}"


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
    text = f"lower(trim(cast({column} as varchar)))"
    return (
        f"case when {text} in ('1', '1.0', 'true', 't', 'yes', 'y', 'urban') then true "
        f"when {text} in ('0', '0.0', 'false', 'f', 'no', 'n', 'rural') then false end"
    )


def read_number(rows: DuckDBPyRelation, column: str, has_commas: bool) -> str:
    if has_commas:
        return _finite(_without_commas(rows, _tidy(column)))
    return _finite(column, _tidy(column))


def read_share(rows: DuckDBPyRelation, column: str, has_commas: bool) -> str:
    text = f"cast({column} as varchar)"
    number = read_number(rows, f"rtrim({text}, '% ')", has_commas)
    return f"{number} / if(contains({text}, '%'), 100, 1)"


def read_degrees(column: str) -> str:
    # No coordinate has thousands, so a comma can only mark decimals.
    return _finite(column, f"replace({_tidy(column)}, ',', '.')")


def _tidy(column: str) -> str:
    """Without spaces between thousands, or a typographer's minus."""
    text = f"replace(cast({column} as varchar), '\u2212', '-')"
    return rf"regexp_replace({text}, '[\pZ''](\d{{3}})', '\1', 'g')"


def _finite(*spellings: str) -> str:
    """The first spelling that is a number. Those after it cost nothing where it is."""
    number = f"coalesce({', '.join(f'try_cast({one} as double)' for one in spellings)})"
    return f"case when isfinite({number}) then {number} end"


def _without_commas(rows: DuckDBPyRelation, column: str) -> str:
    """Read the marks as most values use them. A value that uses them otherwise is unreadable."""
    numeric = rows.select(f"trim({column}) as text").filter("text similar to '-?[0-9.,]+'")
    example, n_comma, n_point, has_bare_point, has_both = numeric.aggregate(f"""
        min(text) filter (contains(text, ',')),
        count(*) filter (regexp_matches(text, '{_COMMA_IS_DECIMAL}')),
        count(*) filter (regexp_matches(text, '{_POINT_IS_DECIMAL}')),
        bool_or(text similar to '{_in_thousands(".")}'),
        bool_or(text similar to '{_in_thousands(".")},[0-9]+')
    """).fetchall()[0]
    if example is None:
        return column
    if n_comma == n_point or (n_comma > n_point and has_bare_point and not has_both):
        raise SilicError(
            f"holds {example!r}, and the other values do not settle whether a comma marks decimals "
            "or thousands. Save the numbers with a decimal point and no thousands separator."
        )
    decimal, thousands = (",", ".") if n_comma > n_point else (".", ",")
    return f"""case
        when not contains({column}, '{thousands}')
            or trim({column}) similar to '{_in_thousands(thousands)}([{decimal}][0-9]*)?'
        then replace(replace({column}, '{thousands}', ''), '{decimal}', '.')
    end"""


def _in_thousands(mark: str) -> str:
    return f"-?[1-9][0-9]{{0,2}}([{mark}][0-9]{{3}})+"
