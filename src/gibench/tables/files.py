"""Reading a table from a file of any supported format."""

from __future__ import annotations

import codecs
import re
from collections.abc import Collection
from pathlib import Path

from gibench.errors import InputError, describe
from gibench.lazy import np, pa, pd
from gibench.tables.delimited import read_delimited
from gibench.tables.jsonlines import read_json
from gibench.tables.text import tidy
from gibench.tables.workbooks import read_workbook

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1"
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 874, 932, 949)),
    *("gb18030", "big5hkscs", "mac-roman", "cp850"),
)
_SAMPLE_BYTES = 50_000


def read_table(
    path: Path | str,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    expected: Collection[str] = (),
) -> pd.DataFrame:
    """Read CSV, TSV, Excel, Parquet or JSON Lines, with every cell as stripped text.

    A missing value is "", and no word means missing: Nan and Na are names. `expected` lists the
    headings that the user has asked for, which helps to tell the header from a title above it.
    `attrs["notes"]` of the result holds sentences on the choices made, for the report.
    """
    path = Path(path).expanduser()
    if not path.exists() or path.is_dir():
        raise InputError(f"There is no file {path}.")
    notes: list[str] = []
    try:
        frame = tidy(*_read(path, sheet, encoding, expected, notes), notes)
    except InputError as error:
        raise InputError(f"Cannot read {path.name}: {error}") from error
    except UnicodeError as error:
        raise InputError(
            f"Cannot read {path.name}: it is not all {getattr(error, 'encoding', encoding)} text. "
            "Save it as UTF-8, or name its encoding with --encoding (such as cp1252)."
        ) from error
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path.name}: {describe(error)}") from error
    if frame.empty:
        problem = "has a header but no rows" if len(frame.columns) else "is empty"
        raise InputError(f"{path.name} {problem}.")
    return frame


def _read(
    path: Path, sheet: str | None, encoding: str | None, expected: Collection[str], notes: list[str]
) -> tuple[list[str], list[pa.ChunkedArray]]:
    """The content decides the format, since exports are often given the wrong suffix."""
    data = path.read_bytes()
    if data.startswith(_WORKBOOK):
        return read_workbook(data, sheet, expected, notes)
    if sheet is not None:
        raise InputError("it is not a workbook, so --sheet does not apply.")
    if data.startswith(_PARQUET):
        from pyarrow import parquet

        table = parquet.ParquetFile(pa.BufferReader(data)).read()
        names = [name for name in table.column_names if not name.startswith("__index_level_")]
        return names, table.select(names).columns
    if path.suffix.lower() == ".gz":
        data = pa.input_stream(pa.py_buffer(data), "gzip").read()
    data = _to_utf8(data, encoding, notes)
    if _JSON.match(data) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return read_json(data)
    return read_delimited(data, expected)


def _to_utf8(data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    import chardet

    found = encoding or chardet.detect(_sample(data), include_encodings=_ENCODINGS)["encoding"]
    if not found:
        raise InputError("it is not CSV, TSV, Excel, Parquet or JSON Lines.")
    try:
        codec = codecs.lookup(found).name
    except LookupError:
        raise InputError(f"there is no encoding {found!r}. Try utf-8, utf-16 or cp1252.") from None
    if codec in ("ascii", "utf-8", "utf-8-sig"):
        return data
    text = data.decode(codec)
    if not encoding and not codec.startswith("utf"):
        words = dict.fromkeys(
            w for w in re.findall(r"\w+", _sample(data).decode(codec, "ignore")) if not w.isascii()
        )
        notes.append(
            f"The file does not state its encoding and was read as {codec}, which gives "
            f"{', '.join(list(words)[:3])}. If that is misspelt, set --encoding."
        )
    return text.encode()


def _sample(data: bytes) -> bytes:
    """The part of a file from the first line that is not ASCII, however far down that is."""
    if data.isascii():
        return data[:_SAMPLE_BYTES]
    first = int(np.argmax(np.frombuffer(data, np.int8) < 0))
    start = (
        data.rfind(b"\n", 0, first) + 1
        if first > _SAMPLE_BYTES // 2 and b"\0" not in data[:9]
        else 0
    )
    return data[start : first + _SAMPLE_BYTES]
