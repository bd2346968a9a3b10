"""Copy text that DuckDB cannot read as it stands into clean CSV, or name the line at fault."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from silic.errors import SilicError
from silic.inputs.source import File, Wanted
from silic.inputs.text import (
    FOOTNOTE,
    MAX_LINE_BYTES,
    TOTAL,
    Layout,
    find_layout,
    not_text,
    open_bytes,
)
from silic.inputs.workspace import Workspace

# What Windows and spreadsheets save. Any further code page gets mistaken for one of these.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "cp1253", "cp1256"]
_BLOCK_BYTES = 2**20


def mend(workspace: Workspace, file: File, wanted: Wanted) -> tuple[File, Layout]:
    encoding = _find_encoding(file)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    try:
        with io.TextIOWrapper(open_bytes(file.path), encoding) as lines:
            layout = find_layout(file, lines, wanted)
        with io.TextIOWrapper(open_bytes(file.path), encoding) as lines:
            copy, clean = write_clean(workspace, file, layout.header, _rows(file, lines, layout))
        return copy, clean._replace(given_separator=layout.separator)
    except UnicodeError:
        raise SilicError(f"{file.label} mixes encodings. Save it as CSV in UTF-8.") from None


def write_clean(
    workspace: Workspace, file: File, header: Sequence[str], rows: Iterable[Sequence[str]]
) -> tuple[File, Layout]:
    # The copy keeps the folders that give it columns.
    folders = [part for part in file.path.parent.parts if part.split("=")[0] in file.partitions]
    path = workspace.new_file("").joinpath(*folders, "rows.csv")
    path.parent.mkdir(parents=True)
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(range(len(header)))
        writer.writerows(rows)
    return file._replace(path=path), Layout(",", 1, tuple(header), is_ours=True)


def is_utf8(block: bytes) -> bool:
    try:
        block.decode()
    except UnicodeDecodeError:
        return False
    return not _is_wide(block)


def _is_wide(block: bytes) -> bool:
    """Digits and separators in UTF-16 are half zeros, which would also pass for UTF-8."""
    return 4 * block.count(0) > len(block)


def _find_encoding(file: File) -> str:
    from charset_normalizer import from_bytes

    with open_bytes(file.path) as stream:
        while block := stream.read(_BLOCK_BYTES):
            if not _is_wide(block):
                block += stream.readline(MAX_LINE_BYTES)
            if not is_utf8(block):
                if match := from_bytes(block, cp_isolation=_ENCODINGS).best():
                    return match.encoding
                raise not_text(file)
    return "utf-8-sig"


def _rows(file: File, lines: Iterable[str], layout: Layout) -> Iterator[list[str]]:
    width, number = len(layout.header), layout.lines_above + 1
    record: list[str] = []  # the lines of the row being read

    def fault(what: str) -> SilicError:
        return SilicError(f"Line {number} of {file.label} {what}. Mend or remove that line.")

    def recorded() -> Iterator[str]:
        size = 0
        for line in islice(lines, number - 1, None):
            size = len(line.encode()) + (size if record else 0)
            if size >= MAX_LINE_BYTES:
                raise fault("has an unclosed quote or is over 2 MB long")
            record.append(line)
            yield line

    def is_whole_row(line: str) -> bool:
        quoted = next(csv.reader([line], delimiter=layout.separator))
        return width in (len(quoted), line.count(layout.separator) + 1)

    for row in csv.reader(recorded(), delimiter=layout.separator, skipinitialspace=True):
        filled = [line for line in record if line.strip()]
        if len(filled) > 1 and all(map(is_whole_row, filled)):
            raise fault("has a stray quote, which joins it to the lines after it")
        cells = [cell for cell in row if cell.strip()]
        is_note = bool(cells) and re.match(f"{FOOTNOTE}|{TOTAL[4:]}", cells[0]) is not None
        if len(row) >= width and not any(cell.strip() for cell in row[width:]):
            yield row[:width]
        elif cells and not (is_note and len(row) < width):
            more = "more" if len(row) > width else "fewer"
            quote = ", or an unclosed quote" if '"' in record[0] else ""
            raise fault(f"has {more} fields than the header's {width}{quote}")
        number += len(record)
        record.clear()
