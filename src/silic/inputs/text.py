"""Separated text, read by DuckDB as it stands."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from silic.errors import SilicError
from silic.inputs.contract import plain_name
from silic.inputs.legends import is_legend
from silic.inputs.quoting import literal, path_list
from silic.inputs.source import File, Source, Wanted

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 50
MAX_LINE_BYTES = 2_000_000
FOOTNOTE = r"(?i)^\s*((data )?sources?\b|(foot)?notes?\b|generated |exported |[*#©†]|\(?\d+ rows)"
TOTAL = r"(?i)^\s*(grand |sub-?)?totals?:?\s*$"
_HEAD_BYTES = 2**18
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5": "zstd"}


class Layout(NamedTuple):
    separator: str
    lines_above: int  # titles, the header, and its units or descriptions
    header: tuple[str, ...]
    compression: str | None = None
    is_ours: bool = False  # written by this package, so its quotes are sound
    given_separator: str = ""  # that of the user's own file


def find_compression(path: Path) -> str | None:
    with path.open("rb") as stream:
        return _COMPRESSIONS.get(stream.read(2))


def open_bytes(path: Path) -> io.BufferedReader:
    return io.BufferedReader(pa.input_stream(str(path), compression=find_compression(path)))


def read_head(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(_HEAD_BYTES)


def find_layout(file: File, lines: Iterable[str], wanted: Wanted) -> Layout:
    head = list(islice(lines, MAX_TITLE_ROWS + 1))
    rows = [
        Layout(separator, number, _cells(line, separator), given_separator=separator)
        for number, line in enumerate(head, start=1)
        for separator in SEPARATORS
        if line.strip()
    ]
    if not rows:
        raise SilicError(f"{file.label} is empty. Give a file with a header and at least one row.")
    best = max(rows, key=lambda row: rank_header(row.header, wanted))
    if "\0" in "".join(best.header):
        raise not_text(file)
    below = (_cells(line, best.separator) for line in head[best.lines_above :])
    legends = list(takewhile(lambda row: is_legend(best.header, row, wanted), below))
    return best._replace(lines_above=best.lines_above + len(legends))


def _cells(line: str, separator: str) -> tuple[str, ...]:
    return tuple(next(csv.reader([line[:100_000]], delimiter=separator)))


def not_text(file: File) -> SilicError:
    return SilicError(
        f"{file.label} is not text in an encoding that can be told, nor Parquet, a workbook or "
        "geodata. Save it as CSV in UTF-8."
    )


def rank_header(cells: Sequence[str], wanted: Wanted) -> tuple[int, int]:
    """With no known name anywhere, the fullest row serves for the message that says so."""
    return len({plain_name(cell) for cell in cells} & {*wanted.columns}), sum(map(bool, cells))


def text_source(files: list[File], layout: Layout) -> Source:
    # Everything is read as text: DuckDB's guesses turn 007 into 7 and swap days with months.
    names = [f"c{number}" for number in range(len(layout.header))]
    columns = list(zip(names, map(str.strip, layout.header), strict=True))
    in_header = {plain_name(name) for name in (*layout.header, *names)}
    keys = [key for key in files[0].partitions if plain_name(key) not in in_header]
    hive = "true, hive_types_autocast = false" if keys else "false"
    sql = f"""(
        from read_csv(
            {path_list(file.path for file in files)}, auto_detect = false, header = true,
            skip = {layout.lines_above - 1}, delim = {literal(layout.separator)},
            quote = '"', escape = '"', columns = {{{", ".join(f"{n}: 'varchar'" for n in names)}}},
            compression = '{layout.compression or "none"}', hive_partitioning = {hive}
        )
        where {_is_data(names, layout)}
    )"""
    columns += [(key, key) for key in keys]
    return Source(files[0].label, sql, columns, separator=layout.given_separator)


def _is_data(names: list[str], layout: Layout) -> str:
    """SQL that is false for an empty row, a total, a footnote or the header again."""
    first, second = names[0], names[:2][-1]
    filled = f"list_filter([{', '.join(names)}], lambda cell: trim(cell) <> '')"
    # A person may be called Total, but then has no row of bare numbers with gaps in it.
    is_total = f"""regexp_matches({filled}[1], '{TOTAL}')
        and not regexp_matches(array_to_string({filled}[2:], ''), '[^0-9., %$-]')
        and (len({filled}) < {len(names)} or {len(names)} <= 3)"""
    is_header = " and ".join(
        f"coalesce(trim({name}, ' \ufeff'), '') = {literal(written.strip())}"
        for name, written in zip(names, layout.header, strict=True)
    )
    # Such a row fails here, and `mending` then looks at its lines.
    broken = " or ".join(f"contains({n}, chr(10)) or contains({n}, chr(13))" for n in names)
    joins_rows = f"len(string_split(concat({', '.join(names)}), {literal(layout.separator)}))"
    stray = f"when {broken} then {joins_rows} < {len(names)} or error('CSV quote across lines')"
    return f"""case
        {"" if layout.is_ours or len(names) == 1 else stray}
        when {first} >= '!' and {second} <> {literal(layout.header[:2][-1])} and {second} >= '!'
            and not contains({first}, 'otal') and not contains({first}, 'OTAL')
            and {len(names) > 1} then true
        when len({filled}) = 0 or ({is_total}) or ({is_header}) then false
        else len({filled}) > 1
            or not (contains(trim({filled}[1]), ' ') and regexp_matches({filled}[1], '{FOOTNOTE}'))
    end"""
