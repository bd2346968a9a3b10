"""Copy a workbook's sheet into clean CSV, so that it is read as any other text."""

from datetime import date, datetime, time, timedelta
from itertools import dropwhile
from typing import Any

from silic.errors import SilicError
from silic.inputs.contract import plain_name
from silic.inputs.legends import is_legend
from silic.inputs.mending import write_clean
from silic.inputs.source import File, Wanted
from silic.inputs.text import MAX_TITLE_ROWS, Layout, rank_header
from silic.inputs.workspace import Workspace


def read_workbook(workspace: Workspace, file: File, wanted: Wanted) -> tuple[File, Layout]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(file.path) as book:
            named = [
                name for name in book.sheet_names if plain_name(name) == plain_name(wanted.name)
            ]
            # Calamine sees no merged cells in that format.
            has_merges = file.path.suffix.lower() != ".ods"
            opened = {
                name: book.get_sheet_by_name(name, load_merged_cells=has_merges)
                for name in named or book.sheet_names
            }
            sheets = {name: sheet.to_python() for name, sheet in opened.items()}
    except CalamineError as error:
        raise SilicError(f"cannot read {file.label}: {error}. Save it again, or as CSV.") from None

    ranks = {
        (name, number): rank_header([_text(cell) for cell in row], wanted)
        for name, rows in sheets.items()
        for number, row in enumerate(rows[: MAX_TITLE_ROWS + 1])
    }
    if not ranks:
        raise SilicError(f"{file.label} is empty. Give a sheet with a header and at least one row.")
    best = max(ranks, key=ranks.__getitem__)
    rivals = sorted({name for (name, _), rank in ranks.items() if rank[0] == ranks[best][0] > 0})
    if len(rivals) > 1:
        raise SilicError(
            f"the sheets {', '.join(rivals)} of {file.label} could each be the {wanted.name}. "
            f"Name the right one {wanted.name}."
        )
    header, *rows = sheets[best[0]][best[1] :]
    names = [_text(cell) for cell in header]
    if has_merges:
        # A merged number may be the total of its rows.
        fills = [wanted.columns.get(plain_name(name)) not in ("number", "share") for name in names]
        _fill_merged(rows, opened[best[0]], best[1] + 1, fills)
    # A cell at midnight comes as a bare date.
    is_timed = [any(isinstance(row[n], datetime) for row in rows) for n in range(len(header))]
    texts = (list(map(_text, row, is_timed)) for row in rows)
    data = dropwhile(lambda row: is_legend(names, row, wanted), texts)
    return write_clean(workspace, file, names, data)


def _fill_merged(rows: list[list[Any]], sheet: Any, n_above: int, fills: list[bool]) -> None:
    """Put a cell that is merged down several rows in each of them."""
    top, left = sheet.start[0] + n_above, sheet.start[1]
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        at = column - left
        if first >= top and 0 <= at < len(fills) and fills[at]:
            for row in rows[first - top + 1 : last - top + 1]:
                row[at] = rows[first - top][at]


def _text(cell: object, is_timed: bool = False) -> str:
    match cell:
        case float() if cell.is_integer():
            return str(int(cell))
        case date() if is_timed and not isinstance(cell, datetime):
            return str(datetime.combine(cell, time()))
        case timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
