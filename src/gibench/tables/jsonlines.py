"""JSON Lines, and JSON arrays of records."""

from __future__ import annotations

import json
from contextlib import suppress

from gibench.errors import InputError
from gibench.lazy import pa
from gibench.tables.text import cell_text


def read_json(data: bytes) -> tuple[list[str], list[pa.ChunkedArray]]:
    """The keys and columns in UTF-8 `data`. A nested key is written `outer.inner`."""
    from pyarrow import json as arrow_json

    with suppress(pa.ArrowException):  # It refuses arrays, and columns that mix types.
        table = arrow_json.read_json(pa.BufferReader(data))
        while any(map(pa.types.is_struct, table.schema.types)):
            table = table.flatten()
        return table.column_names, table.columns

    records = [_flat(record) for record in _records(data.decode("utf-8-sig"))]
    keys = list(dict.fromkeys(key for record in records for key in record))
    columns = ([cell_text(record.get(key)) for record in records] for key in keys)
    return keys, [pa.chunked_array([cells], pa.large_string()) for cells in columns]


def _records(text: str) -> list[dict[str, object]]:
    is_array = text.lstrip().startswith("[")
    records = []
    for number, line in enumerate([text] if is_array else text.split("\n")):
        try:
            found = json.loads(line) if line.strip() else []
        except json.JSONDecodeError as error:
            where = f"line {number + error.lineno:,}"
            raise InputError(f"{where} is not valid JSON ({error.msg}).") from error
        records += found if isinstance(found, list) else [found]
    if not all(isinstance(record, dict) for record in records):
        raise InputError('each row must be a JSON object, such as {"name": "Ana", "gender": "f"}.')
    return records


def _flat(record: dict[str, object], prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for key, value in record.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
