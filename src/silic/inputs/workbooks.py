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
            sheets = {n: _cells(book, n, has_merges) for n in named or book.sheet_names}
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
    # A cell at midnight comes as a bare date.
    is_timed = [any(isinstance(row[n], datetime) for row in rows) for n in range(len(header))]
    texts = (list(map(_text, row, is_timed)) for row in rows)
    names = [_text(cell) for cell in header]
    data = dropwhile(lambda row: is_legend(names, row, wanted), texts)
    return write_clean(workspace, file, names, data)


def _cells(book: Any, name: str, has_merges: bool) -> list[list[Any]]:
    """A cell that is merged down several rows is in each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows = sheet.to_python()
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges if has_merges else []:
        if first >= top and 0 <= column - left < sheet.width:
            merged = rows[first - top : last - top + 1]
            for row in merged:
                row[column - left] = merged[0][column - left]
    return rows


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
