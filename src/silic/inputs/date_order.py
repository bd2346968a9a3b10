"""Whether an input's dates put the day or the month first."""

from duckdb import DuckDBPyRelation

from silic.errors import SilicError
from silic.inputs.times import Spelling, spelling_of_text, with_parts
from silic.settings import name_setting


def find_example(rows: DuckDBPyRelation, columns: list[str], spelling: Spelling) -> str:
    """A value of these text columns that shows the spelling, for a message."""
    values = rows.select(f"unnest([{', '.join(columns)}]) as text")
    shown = values.filter(f"({spelling_of_text('text')}) & {int(spelling)} > 0")
    return repr(shown.aggregate("min(text)").fetchall()[0][0])


def choose_date_order(
    rows: DuckDBPyRelation, columns: list[str], spelling: Spelling, chosen: str | None
) -> str:
    def example(shown: Spelling) -> str:
        return find_example(rows, columns, shown)

    shown = {"dmy": Spelling.DAY_FIRST, "mdy": Spelling.MONTH_FIRST}
    orders = [order for order in shown if shown[order] in spelling]
    setting = name_setting("date_order")
    if chosen:
        if orders and chosen not in orders:
            raise SilicError(f"holds {example(shown[orders[0]])}. Set {setting} to {orders[0]}.")
        return chosen
    if not orders and Spelling.EITHER_ORDER in spelling:
        raise SilicError(
            f"holds {example(Spelling.EITHER_ORDER)}, where the day and the month could be either "
            f"way round. Set {setting} to dmy or mdy."
        )
    # 03/13/2024 says nothing of 05.03.2024, which somebody else wrote.
    for one, other, harm in (
        (Spelling.DAY_FIRST, Spelling.MONTH_FIRST, Spelling.DAY_FIRST),
        (Spelling.DOTS, Spelling.NO_DOTS, Spelling.EITHER_ORDER),
    ):
        if one | other | harm in spelling:
            raise SilicError(
                f"holds both {example(one)} and {example(other)}. "
                f"Spell the dates one way, or set {setting} to the order that most of them have."
            )
    if Spelling.DAY_FIRST | Spelling.SHORT_YEAR in spelling and _starts_with_year(rows, columns[0]):
        raise SilicError(
            f"holds dates such as {example(Spelling.SHORT_YEAR)}, which seem to start with the "
            "year. Write the years with four digits."
        )
    return orders[0] if orders else "dmy"


def _starts_with_year(rows: DuckDBPyRelation, column: str) -> bool:
    """Travel falls on more days of the month than years."""
    parts = rows.select(f"{with_parts(column, '_silic')} as part").filter("length(part.c) = 2")
    is_so = "count(distinct part.c) > count(distinct part.a) + 1"
    return parts.aggregate(is_so).fetchall()[0][0]
