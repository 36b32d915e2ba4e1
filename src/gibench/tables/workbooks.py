"""Excel and OpenDocument workbooks."""

from __future__ import annotations

from collections.abc import Collection
from io import BytesIO
from typing import TYPE_CHECKING

from gibench.errors import InputError, describe, unknown
from gibench.lazy import pa
from gibench.tables.columns import HEADER_SEARCH, column_key, familiarity, find_header
from gibench.tables.text import cell_text

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook


def read_workbook(
    data: bytes, sheet: str | None, expected: Collection[str], notes: list[str]
) -> tuple[list[str], list[pa.ChunkedArray]]:
    """The headings and columns of `sheet`, or of the only sheet that looks like the data."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    try:
        with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
            names = [s.name for s in book.sheets_metadata if (s.typ, s.visible) == shown]
            if sheet is not None:
                names = [_named(book.sheet_names, sheet)]
            sheets = {name: _cells(book, name) for name in names}
    except CalamineError as error:
        raise InputError(f"it is not a readable workbook ({describe(error)}).") from error

    sheets = {name: rows for name, rows in sheets.items() if rows}
    if not sheets:
        return [], []
    starts = {name: find_header(rows[:HEADER_SEARCH], expected) for name, rows in sheets.items()}
    # One familiar heading may be a summary or a code book; two make a sheet as good as any.
    fit = {name: min(familiarity(sheets[name][at], expected), 2) for name, at in starts.items()}
    chosen, *rivals = (name for name in sheets if fit[name] == max(fit.values()))
    if rivals:
        listing = ", ".join(map(repr, [chosen, *rivals]))
        raise InputError(f"the sheets {listing} could each be the data. Choose one with --sheet.")
    if len(sheets) > 1:
        notes.append(f"The sheet {chosen!r} was read.")
    header, *rows = sheets[chosen][starts[chosen] :]
    columns = ([row[n] for row in rows] for n in range(len(header)))
    return header, [pa.chunked_array([cells], pa.large_string()) for cells in columns]


def _named(names: list[str], sheet: str) -> str:
    alike = [name for name in names if column_key(name) == column_key(sheet)]
    if sheet not in names and len(alike) != 1:
        raise unknown("sheet", sheet, names)
    return sheet if sheet in names else alike[0]


def _cells(book: CalamineWorkbook, name: str) -> list[list[str]]:
    """A sheet's text. A cell that is merged down several rows holds for each of them."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:  # OpenDocument.
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = [list(map(cell_text, row)) for row in sheet.to_python()]
    first_row, first_column = sheet.start or (0, 0)
    for (top, left), (bottom, _) in merged:
        top, bottom, left = top - first_row, bottom - first_row, left - first_column
        if 0 <= top < len(rows) and 0 <= left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows
