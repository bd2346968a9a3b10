"""SQL that reads ids, terms, numbers and flags."""

from duckdb import DuckDBPyRelation

from silic.errors import SilicError

# How R, pandas, spreadsheets and database dumps write a missing value.
_MISSING = r"('', 'na', 'n/a', '#n/a', 'nan', 'nat', 'null', '\n')"
_COMMA_IS_DECIMAL = r",\d{1,2}$|,\d{4,}$|^-?0,|\d{4},|\.\d{3},"
_POINT_IS_DECIMAL = r"\.\d{1,2}$|\.\d{4,}$|^-?0\.|\d{4}\.|,\d{3}[.,]"


def is_given(column: str) -> str:
    """Whether a value says anything."""
    return f"lower(trim(cast({column} as varchar))) not in {_MISSING}"


def read_text(column: str, sql_type: str) -> str:
    if sql_type in ("FLOAT", "DOUBLE"):
        # pandas stores whole numbers as floats when one is missing, and 7.0 must join 7.
        whole = f"cast(try_cast({column} as bigint) as varchar)"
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


def read_number(rows: DuckDBPyRelation, column: str, sql_type: str) -> str:
    text = column
    if sql_type == "VARCHAR" and rows.filter(f"contains({column}, ',')").limit(1).fetchall():
        text = _without_commas(rows, column)
    number = f"try_cast({text} as double)"
    return f"case when isfinite({number}) then {number} end"


def _without_commas(rows: DuckDBPyRelation, column: str) -> str:
    numeric = rows.select(f"trim({column}) as text").filter("text similar to '-?[0-9.,]+'")
    example, comma, point = numeric.aggregate(f"""
        min(text) filter (contains(text, ',')),
        bool_or(regexp_matches(text, '{_COMMA_IS_DECIMAL}')),
        bool_or(regexp_matches(text, '{_POINT_IS_DECIMAL}'))
    """).fetchall()[0]
    if example is None:
        return column
    if comma == point:
        raise SilicError(
            f"holds {example!r}, and the other values do not settle whether a comma marks decimals "
            "or thousands. Save the numbers with a decimal point and no thousands separator."
        )
    if comma:
        return f"replace(replace({column}, '.', ''), ',', '.')"
    return f"replace({column}, ',', '')"
