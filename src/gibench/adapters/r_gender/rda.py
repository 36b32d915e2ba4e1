"""Reading `genderdata`'s tables without R."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from gibench.adapters.r_gender.counts import index_counts
from gibench.errors import Unavailable, describe
from gibench.lazy import pa, pd

_CHARACTER = 9


def read_counts(path: Path, countries: tuple[str, ...]) -> pa.Table:
    """A table's counts, for these countries or for all, as `Counts` takes them."""
    frame = _read_frame(path)
    if countries:
        frame = frame[frame["country"].isin(countries)]
    return index_counts(frame)


def _read_frame(path: Path) -> pd.DataFrame:
    from rdata.conversion import SimpleConverter, convert_attrs

    try:
        frame = _parse(path).object.value[0]
        convert = SimpleConverter(default_encoding="utf-8").convert
        names = convert_attrs(frame, convert)["names"]
        columns = [_column(column, convert) for column in frame.value]
        return pd.DataFrame(dict(zip(map(str, names), columns, strict=True)))
    except Exception as error:  # A damaged file can fail anywhere in the parser.
        raise Unavailable(
            f"{path} is not an R data frame ({describe(error)})",
            "remove it and run: gibench fetch genderdata",
        ) from error


def _column(column: Any, convert: Any) -> Any:
    if column.info.type.name != "STR":
        return convert(column)
    distinct = {string.value: string for string in column.value}
    text = {raw: convert(string) for raw, string in distinct.items()}
    return [text[string.value] for string in column.value]


def _parse(path: Path) -> Any:
    """`rdata.parser.parse_file`, except that a string that repeats is parsed once.

    rdata 1.1 builds two objects for each of the 1.6 million names, which takes half a minute.
    """
    from unittest.mock import patch

    from rdata.parser import _xdr, parse_file

    class Parser(_xdr.ParserXDR):
        def _parse_vector_value(self, *references: Any) -> list[Any]:  # type: ignore[override]
            read, seen, items = self.file.read, {}, []
            for _ in range(self.parse_int()):
                raw = read(8)  # The flags, which end with the type, and a string's length.
                is_string = raw[3] == _CHARACTER
                if is_string:
                    raw += read(max(0, int.from_bytes(raw[4:], signed=True)))
                if not is_string or raw not in seen:
                    self.file.seek(-len(raw), 1)
                    seen[raw] = self.parse_R_object(*references)
                items.append(seen[raw])
            return items

    with patch.object(_xdr, "ParserXDR", Parser):
        return parse_file(path)
