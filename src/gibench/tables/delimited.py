"""CSV and its relatives, with any usual separator."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from gibench.errors import InputError
from gibench.lazy import pa
from gibench.tables.columns import HEADER_SEARCH, familiarity, find_header
from gibench.tables.text import SPACES

_SEPARATORS = ",;\t|"
_HINT = re.compile(rb'"?sep=([ -~\t])"?[,;]*\r?\n', re.IGNORECASE)
_COMMENT = re.compile(r"#[#\s]|#$|```")
_SPACE_AFTER_QUOTE = re.compile(r'(?<=[^",;\t|])" +(?=\r?$)')
_CHUNK_ROWS = 100_000


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    header_end: int
    """The number of the header's last line."""
    merit: tuple[float, ...]


def read_delimited(
    data: bytes, expected: Collection[str]
) -> tuple[list[str], list[pa.ChunkedArray]]:
    """The headings and columns in UTF-8 `data`."""
    csv.field_size_limit(2**31 - 1)
    hint = _HINT.match(data)
    separators = hint[1].decode() if hint else _SEPARATORS
    layouts = [_layout(data, separator, expected, bool(hint)) for separator in separators]
    layout = max(layouts, key=lambda layout: layout.merit)
    table = _read_regular(data, layout)
    return layout.header, (_read_carefully(data, layout) if table is None else table).columns


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")


def _layout(data: bytes, separator: str, expected: Collection[str], hinted: bool) -> _Layout:
    reader = csv.reader(
        islice(_lines(data), HEADER_SEARCH), delimiter=separator, skipinitialspace=True
    )
    numbered = [(row, reader.line_num) for row in reader][hinted:] or [([], 0)]
    rows = [row for row, _ in numbered]
    at = find_header(rows, expected)
    header, end = numbered[at]
    body = [row for row in rows[at:] if row]
    regular = sum(len(row) == len(header) for row in body) / max(len(body), 1)
    merit = (
        familiarity(header, expected),
        len(header) > 1 and regular >= 0.5,
        regular,
        len(header),
    )
    return _Layout(separator, header, end, merit)


def _read_regular(data: bytes, layout: _Layout) -> pa.Table | None:
    """Arrow's quick reading, or None if the file has something that Arrow refuses or misreads."""
    from pyarrow import csv as arrow_csv

    quoted = b'"' in data
    if quoted and f'{layout.separator} "'.encode() in data:
        return None
    names = [str(n) for n in range(len(layout.header))]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, skip_rows=layout.header_end),
            arrow_csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    # Arrow lets a quotation mark that is never closed swallow the rows below it.
    if quoted:
        lines = (data.count(b"\n") or data.count(b"\r")) + (not data.endswith((b"\n", b"\r")))
        if lines != layout.header_end + table.num_rows:
            return None
    return table


def _read_carefully(data: bytes, layout: _Layout) -> pa.Table:
    rows, text = _checked_rows(data, layout), pa.large_string()
    columns: list[list[pa.Array]] = [[] for _ in layout.header]
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        for column, cells in zip(columns, zip(*chunk, strict=True), strict=True):
            column.append(pa.array(cells, text))
    return pa.table({str(n): pa.chunked_array(parts, text) for n, parts in enumerate(columns)})


def _checked_rows(data: bytes, layout: _Layout) -> Iterator[list[str]]:
    """The rows at the header's width. Only empty cells at the end may be added or dropped."""
    width = len(layout.header)
    needed = max((n for n, cell in enumerate(layout.header, 1) if cell.strip(SPACES)), default=0)
    lines = islice(_lines(data), layout.header_end, None)
    trimmed = (_SPACE_AFTER_QUOTE.sub('"', line) for line in lines)
    reader = csv.reader(trimmed, delimiter=layout.separator, skipinitialspace=True, strict=True)
    line = layout.header_end + 1
    try:
        for row in reader:
            if len(row) == width:
                yield row
            elif "".join(row).strip(SPACES) and not _COMMENT.match(row[0]):
                if len(row) < needed or "".join(row[width:]).strip(SPACES):
                    raise _ragged(line, row, layout)
                yield (row + [""] * width)[:width]
            line = layout.header_end + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"a quotation mark on line {line:,} is not closed at the end of its cell. "
            'Remove it, or quote the whole cell and double the marks inside ("""Bo"" Li").'
        ) from error


def _ragged(line: int, row: list[str], layout: _Layout) -> InputError:
    fix = (
        f"Put quotation marks around a value that holds {layout.separator!r}."
        if len(row) > len(layout.header)
        else f"Keep the {layout.separator!r} of an empty cell, and remove lines that are not data."
    )
    return InputError(
        f"line {line:,} has {len(row)} cell{'s' * (len(row) != 1)} but the header has "
        f"{len(layout.header)}: {layout.separator.join(row)[:80]!r}. {fix}"
    )
